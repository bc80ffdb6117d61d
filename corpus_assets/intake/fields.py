"""Which field of a record holds what: the source says, or the field has one of the usual names."""

import functools
import unicodedata
from collections.abc import Iterable
from typing import Any

from corpus_assets.errors import listed
from corpus_assets.recipe.reading import Fields

# For each part of a document, its usual names, the likeliest first.
USUAL = {
    "text": ("text", "content", "正文", "body", "内容", "文本", "raw_content", "article", "document", "code", "內容"),
    "id": ("id", "_id", "doc_id", "uid", "uuid", "编号"),
    "timestamp": (
        *("timestamp", "date", "datetime", "time", "published", "published_at", "publish_time", "publish_date"),
        *("pub_date", "created_at", "created", "发布时间", "发布日期", "日期", "时间"),
    ),
    "url": ("url", "uri", "link", "source_url", "链接", "网址"),
    "title": ("title", "headline", "标题", "標題"),
    "label": ("label", "category", "标签", "类别", "分类"),
    "messages": ("messages", "conversations", "conversation", "dialog", "dialogue", "turns", "对话"),
    "system": ("system", "system_prompt"),
    "tools": ("tools", "functions"),
    "history": ("history",),
    "question": ("instruction", "question", "prompt", "query", "problem", "问题", "指令", "提问"),
    "input": ("input", "context", "输入"),
    "answer": ("output", "answer", "response", "completion", "solution", "回答", "答案", "输出"),
    "chosen": ("chosen", "chosen_response", "response_chosen"),
    "rejected": ("rejected", "rejected_response", "response_rejected"),
}
CONVERSATION = ("messages", "question", "answer", "chosen", "rejected")
# These hold the text only in a record that offers nothing better.
_LAST_RESORT = ("article", "document", "code")
_HOLDERS = {name for part in ("text", *CONVERSATION) for name in USUAL[part]}
BLANKS = " \0\t\r\n\xa0\u3000\u200b\ufeff"

Layout = dict[str, str]
"""The field that holds each part. It has `text`, or parts of a conversation, or neither; never both."""


@functools.lru_cache(4096)
def folded(name: str) -> str:
    """A field's name without regard to case, width, or the spaces around it."""
    return unicodedata.normalize("NFKC", name).strip(" \t\r\n\ufeff\u200b").lower().replace(" ", "_").replace("-", "_")


def cell_text(value: Any) -> str:
    """A value as it was typed, whatever type its file gave it: a sheet keeps 7 as 7.0, and pandas a blank as NaN."""
    if value is None or value != value:
        return ""
    if isinstance(value, list):  # several choices at once are one label
        return " + ".join(sorted(filter(None, map(cell_text, value))))
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip(BLANKS)


def holds_document(names: Iterable[str]) -> bool:
    return any(folded(name) in _HOLDERS for name in names)


def known_names(fields: Fields) -> set[str]:
    return {name for names in USUAL.values() for name in names} | {folded(name) for _, name in fields if name}


@functools.lru_cache(1024)
def layout_of(names: tuple[str, ...], fields: Fields, chat: bool) -> Layout:
    """A record with both a text and a conversation is read as a conversation only where `chat` asks for that."""
    present = {folded(name): name for name in reversed(names)} | {name: name for name in names}
    given = {part: name for part, name in fields if name}
    taken = {folded(name) for name in given.values()}
    layout = {}
    for part, usual in USUAL.items():
        wanted = (given[part], folded(given[part])) if part in given else [n for n in usual if n not in taken]
        found = [present[name] for name in wanted if name in present]
        if part == "text" and part not in given and "text" not in present:
            found = [name for name in found if folded(name) not in _LAST_RESORT] or found
            found = found if len(found) == 1 else []  # `content` beside `body` is for the user to settle
        if found:
            layout[part] = found[0]
    if "question" not in layout and "input" in layout and layout.keys() & {"answer", "chosen"}:
        layout["question"] = layout.pop("input")
    whole = "messages" in layout or "chosen" in layout or layout.keys() >= {"question", "answer"}
    weak = folded(layout.get("text", "")) in _LAST_RESORT
    if "text" not in given and (given.keys() & {*CONVERSATION} or (whole and (chat or weak))):
        layout.pop("text", None)
    if "text" in layout or "text" in given:
        return {part: name for part, name in layout.items() if part not in CONVERSATION}
    return layout


def shown_names(names: Iterable[str]) -> str:
    """For a message. In a table with no header the names are somebody's text, so they are masked."""
    import pyarrow as pa

    from corpus_assets.privacy.masking import mask_texts

    masked = mask_texts(pa.array([name[:500] for name in names], pa.large_string())).to_pylist()
    return listed((f"`{name[:40]}`" for name in masked), most=20)
