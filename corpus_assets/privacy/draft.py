"""One document while it is being masked."""

import re
from collections import Counter
from collections.abc import Sequence

from corpus_assets.privacy.detection import Hit, disjoint, identity
from corpus_assets.privacy.look_alikes import LookAlikes
from corpus_assets.privacy.recognisers.declare import HAN
from corpus_assets.privacy.repeats import repeats
from corpus_assets.privacy.substitutes import generalised, placeholder

_WORD = re.compile(rf"{HAN}|[A-Za-z\d]+")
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
        self._taken: list[str] = []
        self._put: list[str] = []
        self._strategy = strategy
        self._code = code
        self._look_alike = LookAlikes(doc_id)

    @property
    def words_moved(self) -> int:
        """The words that masking took out or put in, whichever are more."""
        return max(len(self._taken), len(self._put)) - (Counter(self._taken) & Counter(self._put)).total()

    def with_repeats(self, hits: Sequence[Hit]) -> list[Hit]:
        """Where a name gets a look-alike, a part of it left as it was would be a second person."""
        found = repeats(self.text, hits, name_parts=self._strategy == "synthesize", code=self._code)
        return sorted([*hits, *disjoint(found, [*hits, *self.ours])])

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
        self._taken += _WORD.findall(hit.value)
        self._put += _WORD.findall(new)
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
