"""Conversations and preference pairs, in any of the usual shapes, as turns with one set of roles."""

import json
import re
from typing import Any

from corpus_assets.intake.fields import Layout
from corpus_assets.intake.records import Record

Turn = tuple[str, str]
"""A role and what it said."""

_SPEAKERS = {
    "system": ("system", "developer"),
    "user": ("user", "human", "prompter", "用户"),
    "assistant": ("assistant", "gpt", "chatgpt", "bot", "model", "ai", "bard", "bing", "助手"),
    "tool_call": ("tool_call", "function_call"),
    "tool": ("tool", "function", "observation", "tool_response", "function_response", "ipython"),
}
_ROLES = {speaker: role for role, speakers in _SPEAKERS.items() for speaker in speakers}
_TRANSCRIPT = re.compile(r"(?:^\s*|\n\n)(Human|Assistant): ?")


class Misshapen(ValueError):
    """The fields hold no conversation. The message quotes nothing of them."""


def take_turns(record: Record, layout: Layout) -> list[Turn]:
    """Removes a conversation's fields from a record. Empty turns are left out, so the roles show what is missing."""

    def take(part: str) -> Any:
        return record.pop(layout[part], None) if part in layout else None

    system, tools, history = take("system"), _parsed(take("tools")), _parsed(take("history"))
    messages, question, about, answer = _parsed(take("messages")), take("question"), take("input"), take("answer")
    chosen, rejected = take("chosen"), take("rejected")
    if messages:
        turns = _messages(messages)
    elif isinstance(question, list):
        turns = _messages(question)
    else:
        turns = _messages(history or [])
        turns += _transcript(question) or [("user", "\n\n".join(filter(str.strip, map(_text, (question, about)))))]
    turns = _spoken(turns)
    if chosen is not None or rejected is not None:
        turns = _with_pair(turns, _reply(chosen), _reply(rejected))
    elif not turns or turns[-1][0] != "assistant":
        turns += _reply(answer)
    if not turns or turns[0][0] != "system":
        turns.insert(0, ("system", _text(system)))
    if tools:
        listed = tools if isinstance(tools, list) else [tools]
        turns.insert(1, ("tools", tools if isinstance(tools, str) else _json([*map(_function, listed)])))
    return _spoken(turns)


def is_complete(roles: list[str]) -> bool:
    """It opens with a question, every answer has one, and it ends with an answer or with both of a pair."""
    said = [role for role in roles if role not in ("system", "tools")]
    if said[-2:] == ["chosen", "rejected"]:
        said[-2:] = ["assistant"]
    return (
        said[:1] == ["user"]
        and said[-1] in ("assistant", "tool_call")
        and not {"chosen", "rejected"} & {*said}
        and ("assistant", "assistant") not in zip(said, said[1:], strict=False)  # noqa: RUF007
    )


def _spoken(turns: list[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn[1].strip()]


def _with_pair(prompt: list[Turn], chosen: list[Turn], rejected: list[Turn]) -> list[Turn]:
    """Each answer may come with the whole conversation before it."""
    if chosen and rejected and chosen[:-1] != rejected[:-1]:
        raise Misshapen("the chosen and the rejected conversation differ before their last turn")
    if before := (chosen or rejected)[:-1]:
        # Where the prompt is there too, it is either repeated or a conversation that ends in these answers.
        prompt = before if any(role == "user" for role, _ in before) else prompt + before
    elif prompt and prompt[-1][0] == "assistant":
        prompt = prompt[:-1]
    ends = (("chosen", chosen), ("rejected", rejected))
    return prompt + [(role, turns[-1][1]) for role, turns in ends if turns and turns[-1][0] != "user"]


def _reply(value: Any) -> list[Turn]:
    parsed = _parsed(value)
    items = parsed if isinstance(parsed, list) else [parsed]
    if items and all(isinstance(item, dict) and item.keys() & {"role", "from"} for item in items):
        return _spoken(_messages(items))
    return _spoken(_transcript(value) or [("assistant", _text(value))])


def _transcript(value: Any) -> list[Turn]:
    """Turns written into one string, each after `Human:` or `Assistant:`."""
    if not isinstance(value, str) or not value.lstrip().startswith("Human:"):
        return []
    parts = _TRANSCRIPT.split(value)
    return [(_ROLES[speaker.lower()], said) for speaker, said in zip(parts[1::2], parts[2::2], strict=True)]


def _messages(messages: Any) -> list[Turn]:
    if not isinstance(messages, list):
        raise Misshapen("the conversation is not a list of turns")
    turns: list[Turn] = []
    for place, message in enumerate(messages):
        if isinstance(message, str):
            turns.append((("user", "assistant")[place % 2], message))
        elif isinstance(message, list) and len(message) == 2:
            turns += [("user", _text(message[0])), ("assistant", _text(message[1]))]
        elif isinstance(message, dict):
            turns += _message(message)
        else:
            raise Misshapen("a turn is not an object")
    return turns


def _message(message: Record) -> list[Turn]:
    speaker = message.get("role") or message.get("from") or message.get("speaker")
    if speaker is None and (pairs := [(_ROLES[key], _text(said)) for key, said in message.items() if key in _ROLES]):
        return pairs
    role = _ROLES.get(str(speaker).strip().lower())
    if role is None:
        raise Misshapen("a turn has no known role")
    content = next((message[key] for key in ("content", "value", "text") if message.get(key) is not None), None)
    said = _text(content)
    if isinstance(thought := message.get("reasoning_content"), str) and thought.strip():
        said = f"<think>\n{thought}\n</think>\n\n{said}"
    calls = _parsed(message.get("tool_calls") or message.get("function_call")) or []
    return [(role, said), *(("tool_call", _call(call)) for call in (calls if isinstance(calls, list) else [calls]))]


def _call(call: Any) -> str:
    function = _function(call)
    if not isinstance(function, dict):
        raise Misshapen("a tool call is not an object")
    return _json({"name": function.get("name"), "arguments": _parsed(function.get("arguments")) or {}})


def _function(tool: Any) -> Any:
    """OpenAI wraps in `{"type": "function", "function": ...}` what the other shapes give bare."""
    return tool["function"] if isinstance(tool, dict) and isinstance(tool.get("function"), dict) else tool


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        if not all(isinstance(part.get("text"), str) for part in content):
            raise Misshapen("a turn holds something other than text, such as an image")
        return "\n".join(part["text"] for part in content)
    return "" if content != content else _json(content)  # pandas writes NaN for an empty cell


def _parsed(value: Any) -> Any:
    """A table's cell holds a list as JSON."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            parsed = json.loads(value)
            _json(parsed).encode()
        except (ValueError, RecursionError):
            return value
        return parsed
    return value


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
