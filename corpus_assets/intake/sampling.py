"""Reads the start of a few of a source's files, and guesses the keys that it needs and the kind of text it holds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import mean
from typing import Any

from corpus_assets.intake.conversations import is_complete
from corpus_assets.intake.deliveries import Found
from corpus_assets.intake.documents import NO_FIELD, document_of
from corpus_assets.intake.fields import layout_of
from corpus_assets.intake.grouping import is_source_tree
from corpus_assets.intake.readers import read_batches
from corpus_assets.intake.records import Record, Skipped, Unreadable
from corpus_assets.intake.splitting import split_of
from corpus_assets.recipe.reading import Reading
from corpus_assets.recipe.rules import Profile

_FILES = 30
_RECORDS = 300
# A profile is proposed when this share of the sample has its marks, at least so many times in a document.
_MARKS: dict[Profile, tuple[str, int, float]] = {
    "code": (
        r"(?m)^\s*(?:(?:def|class|func|import|return|if|for) .*[:{)\]\w]$|[\w.]+(?: = |\()|#inc|[})];?$|//|.*[{;]$)",
        0,
        0.6,
    ),
    "legal": (r"(?m)^\W*第[一二三四五六七八九十百千零\d]+条|^\s*(?:Article|Section|§) ?\d+|[Pp]ursuant to", 3, 0.4),
    "math": (r"\$[^$\n]*[\\^_=][^$\n]*\$|\\(?:frac|begin\{|sum|mathbb)|\d ?[-+*/×] ?\$?[\d.]+ ?= ?", 2, 0.7),
    "technical": (r"(?m)^\s*```|`[^`\n]+`|::$|^\.\. \w|^={4,}$", 2, 0.3),
}


@dataclass
class Guess:
    """What a sample showed."""

    keys: dict[str, Any] = field(default_factory=dict)
    """The reading keys that the source needs."""
    doubt: str = ""
    """Set when the text's field had no usual name."""
    cut: str = ""
    """What was taken for a document of plain text, where that is in doubt."""
    fields: Counter[str] = field(default_factory=Counter)
    parts: dict[str, str] = field(default_factory=dict)
    """The field that holds each part of a document."""
    texts: list[str] = field(default_factory=list)
    roles: list[list[str]] = field(default_factory=list)
    latest: str | None = None
    """The last day among the records' timestamps."""
    skipped: list[Skipped] = field(default_factory=list)
    profile: Profile = "prose"

    @property
    def holds(self) -> str:
        if 2 * len(self.roles) <= len(self.texts):
            return "documents"
        return "preference pairs" if any("chosen" in roles for roles in self.roles) else "conversations"


def guess_source(files: Sequence[Found], keys: dict[str, Any], *, chat: bool) -> Guess:
    guess = Guess(dict(keys))
    if tree := is_source_tree(files):
        guess.keys["format"] = "text"
    else:
        split, guess.cut = split_of(files)
        guess.keys |= {"split": split} if split != "file" else {}
    records = _sample(files, Reading(**guess.keys), guess.skipped)
    _read(guess, records, chat)
    whole = len(guess.texts) > len(guess.roles) or any(map(is_complete, guess.roles))
    if not whole and (fields := _longest(records, pair=chat)):
        guess.keys["fields"] = fields
        guess.doubt = "a guess, from the length of the values"
        _read(guess, records, chat)
    if order := _date_order(records, guess.parts.get("timestamp", "")):
        guess.keys["date_order"] = order
    guess.profile = "code" if tree else _profile(guess)
    return guess


def _sample(files: Sequence[Found], reading: Reading, skipped: list[Skipped]) -> list[Record]:
    chosen = files[:: -(-len(files) // _FILES)]
    quota = _RECORDS // len(chosen)
    records: list[Record] = []
    for file in chosen:
        taken = len(records)
        with open(file.location, "rb") as content:
            for batch in islice(read_batches(content, file.path, file.size, reading), 2 * _FILES):
                if isinstance(batch, Skipped):
                    skipped.append(batch)
                    continue
                records += [record for _, record in islice(batch.records(), quota) if isinstance(record, dict)]
                if len(records) - taken >= quota:
                    break
    return records


def _read(guess: Guess, records: Sequence[Record], chat: bool) -> None:
    fields = Reading(**guess.keys).fields
    guess.texts, guess.roles, guess.parts = [], [], {}
    guess.fields = Counter(name for record in records for name in record)
    for record in records:
        layout = layout_of(tuple(record), fields, chat)
        row = document_of(dict(record), layout, None)
        if row is not NO_FIELD:
            guess.parts |= layout
        if not isinstance(row, Unreadable):
            _, written, *_, roles, _, text = row
            guess.texts.append(text[:5000])
            guess.roles += [roles] if roles else []
            guess.latest = max(guess.latest or "", written.date().isoformat()) if written else guess.latest


def _longest(records: Sequence[Record], *, pair: bool) -> dict[str, str]:
    """The field with the most text; for conversations, the two with the most, as question and answer."""
    sizes: Counter[str] = Counter()
    for record in records:
        sizes.update({name: len(value) for name, value in record.items() if isinstance(value, str)})
    best = [name for name, size in sizes.most_common(2 if pair else 1) if size >= 8 * len(records)]
    if len(records) < 2 or not best:
        return {}
    if len(best) == 2:
        return dict(zip(("question", "answer"), (name for name in sizes if name in best), strict=True))
    return {"text": best[0]}


def _date_order(records: Sequence[Record], name: str) -> str | None:
    dates = (re.match(r"(\d\d?)[-/.](\d\d?)[-/.]\d", str(record.get(name))) for record in records)
    orders = {order for date in dates if date for order, day in (("dmy", date[1]), ("mdy", date[2])) if int(day) > 12}
    return orders.pop() if len(orders) == 1 else None


def _profile(guess: Guess) -> Profile:
    if guess.holds != "documents":
        return "chat"
    for profile, (pattern, least, share) in _MARKS.items():
        # Code is told by the share of its lines, since manuals hold some too.
        marked = (len(re.findall(pattern, text)) >= (least or 1 + text.count("\n") // 6) for text in guess.texts)
        if guess.texts and mean(marked) >= share:
            return profile
    return "prose"
