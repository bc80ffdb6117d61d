"""Finds the identifiers in texts: the prefilter picks windows, Presidio matches in them, and each match is judged."""

import bisect
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from corpus_assets.privacy.prefilter import Ranges, Trigger, find_windows
from corpus_assets.privacy.presidio import matches
from corpus_assets.privacy.recognisers import addresses, documents, online, people, phones, quasi, secrets
from corpus_assets.privacy.recognisers.declare import UNSURE, Match, Recogniser
from corpus_assets.privacy.stages import MaskSettings
from corpus_assets.privacy.windows import BREAK, cut_windows
from corpus_assets.stage.shard import TURN_BREAK
from corpus_assets.text.buffers import Bytes, Offsets

# Of two matches of the same length, the earlier recogniser's wins.
_BUILT_IN = (
    *documents.RECOGNISERS,
    *secrets.RECOGNISERS,
    *phones.RECOGNISERS,
    *online.RECOGNISERS,
    *addresses.RECOGNISERS,
    *people.RECOGNISERS,
)
_EVERYWHERE = Trigger("", 0, 0)
_STRIDE, _OVERLAP = 1 << 16, 1 << 10


class Hit(NamedTuple):
    """Bytes of one text, counted from its start."""

    start: int
    end: int
    kind: str
    value: str


@dataclass
class Findings:
    """By row."""

    hits: dict[int, list[Hit]] = field(default_factory=lambda: defaultdict(list))
    doubts: dict[int, list[tuple[str, int]]] = field(default_factory=lambda: defaultdict(list))
    """The reason and the byte of each thing for a person to review."""


def detect(data: Bytes, offsets: Offsets, settings: MaskSettings) -> Findings:
    """Hits may overlap. Those on the allow list are left out."""
    generalised = quasi.GENERALISED if settings.strategy == "generalize" and not settings.code else ()
    own = [
        Recogniser(kind, _EVERYWHERE, given.pattern, functools.partial(_in_context, given.context))
        for kind, given in settings.recognizers.items()
    ]
    built_in = (*_BUILT_IN, *generalised, *quasi.REVIEWED)
    windows = find_windows(data, offsets, tuple(dict.fromkeys(recogniser.trigger for recogniser in built_in)))
    if own:
        windows[_EVERYWHERE] = _whole_texts(offsets)
    found, view, bounds = Findings(), data.data, offsets.tolist()
    cut = functools.cache(lambda trigger: list(cut_windows(data, offsets, windows[trigger])))
    for recogniser in (*own, *built_in):
        for batch in cut(recogniser.trigger) if recogniser.trigger in windows else ():
            text = batch.text
            for start, end in matches(recogniser.kind, recogniser.pattern, text):
                start, end = recogniser.fit(text, start, end) if recogniser.fit else (start, end)
                value = text[start:end].partition(BREAK)[0]
                value = value if recogniser.kind == people.CUE else value.partition(TURN_BREAK)[0]
                row, first, last = batch.place(start, start + len(value))
                low, high = bounds[row], bounds[row + 1]
                # A match at the cut edge of a window may be part of something else. If not, it has a window of its own.
                cut_off = (first > low and (not start or text[start - 1] == BREAK)) or (
                    last < high and text[start + len(value)] == BREAK and len(value) < 200
                )
                if not value or cut_off:
                    continue
                judgement = recogniser.judge(Match(value, view[low:high], first - low, last - low))
                if not judgement or is_allowed(value, settings.allow):
                    continue
                if judgement is UNSURE or recogniser in quasi.REVIEWED:
                    reason = f"possible_{recogniser.kind.lower()}" if judgement is UNSURE else recogniser.kind
                    found.doubts[row].append((reason, first - low))
                else:
                    found.hits[row].append(Hit(first - low, last - low, recogniser.kind, value))
    return found


def compile_patterns() -> None:
    """Ahead of their first use, for a process that workers are forked from."""
    for recogniser in (*_BUILT_IN, *quasi.REVIEWED):
        matches(recogniser.kind, recogniser.pattern, "")


def disjoint(hits: Iterable[Hit], beside: Iterable[Hit] = ()) -> list[Hit]:
    """In order, the hits that overlap neither a longer one nor any of `beside`."""
    taken, chosen = sorted((hit.start, hit.end) for hit in beside), []
    for hit in sorted(hits, key=lambda hit: hit.start - hit.end):
        place = bisect.bisect_left(taken, (hit.end,))
        if not place or taken[place - 1][1] <= hit.start:
            taken.insert(place, (hit.start, hit.end))
            chosen.append(hit)
    return sorted(chosen)


def identity(value: str) -> str:
    """One form for the spellings of a value: in any case and width, and for a number in any grouping."""
    value = (value if value.isascii() else unicodedata.normalize("NFKC", value)).casefold()
    if re.fullmatch(r"[-+\d ().·x]+", value) and not re.fullmatch(r"(?:\d+\.){3}\d+", value):
        return re.sub(r"^(?:0{0,2}86(?=1\d{10}$)|1(?=\d{10}$)(?![3-9]))", "", re.sub(r"[^\dx]", "", value))
    return value


def is_allowed(value: str, allow: tuple[str, ...]) -> bool:
    if not allow:
        return False
    allowed, value = _identities(allow), identity(value)
    return value in allowed or ("@" in value and value[value.index("@") :] in allowed)


@functools.cache
def _identities(values: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(identity, values))


def _in_context(words: tuple[str, ...], match: Match) -> bool:
    return not words or any(word.casefold() in match.before.casefold() for word in words)


def _whole_texts(offsets: Offsets) -> Ranges:
    def strides() -> Iterator[tuple[int, int, int]]:
        for row, (start, end) in enumerate(zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True)):
            yield from ((row, at, min(at + _STRIDE + _OVERLAP, end)) for at in range(start, end, _STRIDE))

    return np.array(list(strides()), np.int64).reshape(-1, 3)
