"""The text beside a cue or an identifier, where its owner's name may stand."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpus_assets.privacy.detection import Hit
from corpus_assets.privacy.recognisers.people import CUE

_PERSONAL = frozenset(
    ("PHONE", "EMAIL", "ID_CARD", "BANK_CARD", "ADDRESS", "HANDLE", "PASSPORT", "PLATE", "SSN", "IBAN")
)
_REACH_BYTES = 78
_LONGEST_NAME_BYTES = 48
# Where the reach ends inside a Latin name, these take in the rest of it. The second reads backwards.
_LETTER = rb"[-A-Za-z'.\x80-\xbf\xc3-\xc8]"
_ONWARD = re.compile(rb"%b*(?: [A-Z\xc3-\xc5]%b*)*" % (_LETTER, _LETTER))
_BACK = re.compile(rb"(?: ?%b*[A-Z\xc3-\xc5](?![a-z]))*+" % _LETTER)
_BREAK_BEFORE = re.compile(r"[。！？\x1e]|\n\n|\\n\\n")
_BREAK_AFTER = re.compile(r"[。！？\n\x1e]|\\n|\. (?<!\b[A-Zv]\. )(?<!\b[DM][rs]\. )(?<!\bMrs\. )")


class Side(NamedTuple):
    """It goes as far as the sentence and the next hit allow."""

    row: int
    start: int
    text: str
    anchor: Hit

    @property
    def leads(self) -> bool:
        return self.start < self.anchor.start

    def name(self, start: int, end: int) -> tuple[int, Hit]:
        """The row and the hit for some characters of `text`."""
        first, value = self.start + len(self.text[:start].encode()), self.text[start:end]
        return self.row, Hit(first, first + len(value.encode()), "NAME", value)


def sides(row: int, text: bytes, hits: Sequence[Hit]) -> Iterator[Side]:
    """`hits` are in order and do not overlap."""
    hits = [hit for hit in hits if hit.kind != "NAME"]  # a cue may have found only part of the name
    for place, hit in enumerate(hits):
        if hit.kind in _PERSONAL:
            limit = hits[place - 1].end if place else 0
            low = max(hit.start - _REACH_BYTES, limit)
            low -= _length(_BACK, text[max(low - _LONGEST_NAME_BYTES, limit) : low][::-1])
            before = _BREAK_BEFORE.split(text[low : hit.start].decode(errors="ignore"))[-1]
            if len(before) > 1:
                yield Side(row, hit.start - len(before.encode()), before, hit)
        if hit.kind in _PERSONAL or hit.kind == CUE:
            limit = hits[place + 1].start if place + 1 < len(hits) else len(text)
            high = min(hit.end + _REACH_BYTES // 2, limit)
            high += _length(_ONWARD, text[high : min(high + _LONGEST_NAME_BYTES, limit)])
            after = _BREAK_AFTER.split(text[hit.end : high].decode(errors="ignore"), 1)[0]
            if len(after) > 1:
                yield Side(row, hit.end, after, hit)


def _length(pattern: re.Pattern[bytes], text: bytes) -> int:
    found = pattern.match(text)
    return found.end() if found else 0
