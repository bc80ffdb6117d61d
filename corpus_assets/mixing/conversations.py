"""A stored conversation as the messages that chat templates and trainers take."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corpus_assets.stage.shard import TURN_BREAK

Message = dict[str, Any]


@dataclass(frozen=True)
class Conversation:
    messages: list[Message]
    """In OpenAI's form. For a pair, the prompt."""
    tools: list[Any]
    chosen: Message | None = None
    rejected: Message | None = None

    @classmethod
    def parse(cls, text: str, roles: Sequence[str], *, native_calls: bool = True) -> "Conversation":
        """Without `native_calls`, a tool call is the assistant's text."""
        messages: list[Message] = []
        tools, sides = [], {}
        for role, turn in zip(roles, text.split(TURN_BREAK), strict=True):
            if role in ("chosen", "rejected"):
                sides[role] = {"role": "assistant", "content": turn}
            elif role == "tools":
                listed = _parsed(turn)
                tools += [
                    {"type": "function", "function": tool} for tool in (listed if isinstance(listed, list) else [turn])
                ]
            elif role == "tool_call":
                if not messages or messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": ""})
                if native_calls and isinstance(call := _parsed(turn), dict):
                    messages[-1].setdefault("tool_calls", []).append({"type": "function", "function": call})
                else:
                    messages[-1]["content"] = f"{messages[-1]['content']}\n{turn}".lstrip("\n")
            else:
                messages.append({"role": role, "content": turn})
        return cls(messages, tools, **sides)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None
