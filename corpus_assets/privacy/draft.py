"""One document while it is being masked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from corpus_assets.privacy.detection import Hit, disjoint, identity
from corpus_assets.privacy.recognisers.declare import HAN
from corpus_assets.privacy.substitutes import LookAlikes, generalised, placeholder

# An e-mail address is found wherever it stands, and an age or a date may recur as any other number.
_NOT_REPEATED = ("EMAIL", "AGE", "BIRTH_DATE")
# Each costs a pass over the document.
_MOST_REPEATED = 200
_LINE_BYTES = 200


class Draft:
    def __init__(self, text: bytes, doc_id: str, strategy: str, code: bool) -> None:
        self.text = text
        self.kinds: list[str] = []
        self.values: set[str] = set()
        """The different identifiers that were masked, names aside."""
        self.removed_bytes = 0
        self.placeholders = 0
        self.ours: list[Hit] = []
        """Where the substitutes stand in `text`."""
        self._words: Counter[str] = Counter()
        self._strategy = strategy
        self._code = code
        self._look_alike = LookAlikes(doc_id)

    @property
    def words_moved(self) -> int:
        """The words that masking took out or put in, whichever are more."""
        return max((+self._words).total(), (-self._words).total())

    def with_repeats(self, hits: Sequence[Hit]) -> list[Hit]:
        """A value that a cue gave away in one place is the same value wherever else the document has it."""
        values = {self.text[hit.start : hit.end]: hit for hit in hits if hit.kind not in _NOT_REPEATED}
        if self._strategy == "synthesize":
            names = [hit for hit in values.values() if hit.kind == "NAME" and " " in hit.value]
            values |= {
                word.encode(): hit._replace(value=word)
                for hit in names
                for word in hit.value.split()
                if word[1:].isalpha()
            }
        repeats = [
            hit._replace(start=start, end=start + len(spelled))
            for spelled, hit in list(values.items())[:_MOST_REPEATED]
            if self._is_distinct(hit)
            for start in _occurrences(self.text, spelled)
        ]
        return sorted([*hits, *disjoint(repeats, [*hits, *self.ours])])

    def mask(self, hits: Sequence[Hit]) -> None:
        """`hits` are in order, and overlap neither each other nor a substitute."""
        parts, ours, at, shift = [], [], 0, 0
        fresh = set(hits)
        for hit in sorted([*hits, *self.ours]):
            new = self.text[hit.start : hit.end]
            if hit in fresh:
                new = self._substitute(hit).encode()
                self.kinds.append(hit.kind)
                self.removed_bytes += hit.end - hit.start
                if hit.kind not in ("NAME", "AGE", "BIRTH_DATE"):
                    self.values.add(identity(hit.value))
            parts += [self.text[at : hit.start], new]
            ours.append(Hit(hit.start + shift, hit.start + shift + len(new), hit.kind, ""))
            at, shift = hit.end, shift + len(new) - (hit.end - hit.start)
        self.text, self.ours = b"".join([*parts, self.text[at:]]), ours

    def _is_distinct(self, hit: Hit) -> bool:
        if hit.kind != "NAME":
            return len(hit.value) >= 6
        return " " in hit.value or not hit.value.isascii() or (len(hit.value) > 2 and not self._code)

    def _substitute(self, hit: Hit) -> str:
        if hit.kind in ("AGE", "BIRTH_DATE"):
            new = generalised(hit)
        elif self._strategy == "synthesize" or (self._code and self._is_bare(hit)):
            new = self._look_alike(hit)
        else:
            new = generalised(hit) if self._strategy == "generalize" else placeholder(hit)
            self.placeholders += new.startswith("[")
            if hit.value.isdigit() and (quote := self._json_quote(hit)):
                new = f"{quote}{new}{quote}"
        self._words.subtract(re.findall(rf"{HAN}|[A-Za-z\d]+", hit.value))
        self._words.update(re.findall(rf"{HAN}|[A-Za-z\d]+", new))
        return new

    def _line_before(self, hit: Hit) -> bytes:
        return self.text[max(hit.start - _LINE_BYTES, 0) : hit.start].rpartition(b"\n")[2]

    def _is_bare(self, hit: Hit) -> bool:
        """Whether it may be a literal or a name in code, where only something of the same shape would parse."""
        if hit.kind == "EMAIL" or not hit.value.isascii() or (hit.kind in ("NAME", "ADDRESS") and " " in hit.value):
            return False
        line = re.sub(rb"\"(?:\\.|[^\"\\])*\"|'(?:\\.|[^'\\])*'", b"", self._line_before(hit))
        cut_short = len(self._line_before(hit)) == _LINE_BYTES
        return cut_short or not re.search(rb"[\"'`]|(?:^|\s)(?:#|//) |^\s*/?\* ", line)

    def _json_quote(self, hit: Hit) -> str:
        """For a number in JSON, the quote that makes its placeholder a value."""
        key = re.search(rb'(\\*")\s*:\s*(?:\[[\d\s,]*)?\Z', self._line_before(hit))
        return key[1].decode() if key and re.match(rb"\s*[,}\]]", self.text[hit.end : hit.end + 80]) else ""


def _occurrences(text: bytes, value: bytes) -> Iterator[int]:
    """Of a value that is not part of a longer word or number."""
    at = text.find(value)
    while at >= 0:
        end = at + len(value)
        joined = value[:1].isalnum() and text[at - 1 : at].isalnum() and text[at - 2 : at - 1] != b"\\"
        if not joined and not (value[-1:].isalnum() and text[end : end + 1].isalnum()):
            yield at
        at = text.find(value, end)
