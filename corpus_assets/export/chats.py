"""Conversations and preference pairs, for fine-tuning libraries that apply the chat template themselves."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from corpus_assets.errors import CorpusError
from corpus_assets.export.drawn import Drawn, Written
from corpus_assets.export.texts import write_lines
from corpus_assets.mixing.chat import as_json
from corpus_assets.mixing.conversations import Conversation, Message

_SPEAKERS = {"user": "human", "assistant": "gpt", "tool": "observation"}


def write_trl(drawn: Drawn, folder: Path) -> list[Written]:
    """`messages`, or `prompt`, `chosen` and `rejected`; `tools` is JSON text."""

    def record(talk: Conversation) -> dict[str, Any]:
        sides = {"prompt": talk.messages, "chosen": [talk.chosen], "rejected": [talk.rejected]}
        return (sides if talk.rejected else {"messages": talk.messages}) | {"tools": as_json(talk.tools)}

    return _write(drawn, folder, record)


def write_llamafactory(drawn: Drawn, folder: Path) -> list[Written]:
    """ShareGPT records, and the `dataset_info.json` that names them."""

    def record(talk: Conversation) -> dict[str, Any]:
        system = "\n\n".join(message["content"] for message in talk.messages if message["role"] == "system")
        turns: list[dict[str, str]] = []
        for turn in (_turn(message) for message in talk.messages if message["role"] != "system"):
            if turns and turns[-1]["from"] == turn["from"]:  # the two sides must take turns
                turns[-1]["value"] += "\n" + turn["value"]
            else:
                turns.append(turn)
        tools = as_json([tool["function"] for tool in talk.tools]) if talk.tools else ""
        sides = (
            {"chosen": _turn(talk.chosen), "rejected": _turn(talk.rejected)} if talk.chosen and talk.rejected else {}
        )
        return {"conversations": turns, "system": system, "tools": tools} | sides

    written = _write(drawn, folder, record)
    paired = drawn.mixture.stats["kind"] == "preference"
    columns = {"messages": "conversations", "system": "system", "tools": "tools"}
    columns |= {"chosen": "chosen", "rejected": "rejected"} if paired else {}
    entry = {"formatting": "sharegpt", "ranking": paired, "columns": columns}
    info = {f"{file.domain}_{file.split}": {"file_name": file.path} | entry for file in written}
    (folder / "dataset_info.json").write_text(json.dumps(info, ensure_ascii=False, indent=2), encoding="utf-8")
    return written


def _write(drawn: Drawn, folder: Path, record: Callable[[Conversation], dict[str, Any]]) -> list[Written]:
    kind = drawn.mixture.stats["kind"]
    if kind == "pretrain":
        raise CorpusError(f"This format needs a mixture of `kind: sft` or `preference`; `{drawn.name}` is `pretrain`.")

    def records(table: pa.Table) -> Iterator[dict[str, Any]]:
        for row in table.to_pylist():
            if roles := row.pop("roles"):
                talk = Conversation.parse(row.pop("text"), roles)
                if talk.chosen and kind == "sft":
                    talk = Conversation([*talk.messages, talk.chosen], talk.tools)
                yield record(talk) | {name: value for name, value in row.items() if name not in ("label", "parent")}

    return write_lines(drawn, folder, records)


def _turn(message: Message) -> dict[str, str]:
    if calls := [call["function"] for call in message.get("tool_calls", [])]:
        return {"from": "function_call", "value": as_json(calls if len(calls) > 1 else calls[0])}
    return {"from": _SPEAKERS[message["role"]], "value": message["content"]}
