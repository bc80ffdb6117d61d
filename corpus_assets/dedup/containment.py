"""Finds where a document holds much of a target, and measures how much.

A unit counts as held if it is there beside one of its neighbours, so a changed word costs only itself.
"""

import numpy as np
from numpy.typing import NDArray

from corpus_assets.dedup.grams import all_digits, find, split_units
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, inlined, kernel, longest
from corpus_assets.text.words import ngram

GRAM = 5
COLUMNS = ("row", "target", "size", "missing", "in_order", "ends", "options", "options_found", "answer_found")
"""`size` and `missing` count the question's units, and `in_order` its n-grams that are there and are not all digits.
`ends` is whether both its start and its end are there."""
_END = 8
_SLACK = 6
_SEEN_BITS = 18
Window = NDArray[np.int32]


@kernel
def contained(
    data: Bytes,
    offsets: Offsets,
    grams: Hashes,
    bits: Bytes,
    postings: NDArray[np.int32],
    probes: Offsets,
    units: Hashes,
    bounds: Offsets,
    parts: Offsets,
) -> list[tuple[int, int, int, int, int, int, int, int, int]]:
    """A row of `COLUMNS` for each place at which a text holds half of a target's question."""
    found = []
    text, starts = np.empty(longest(offsets) + 1, np.uint64), np.empty(longest(offsets) + 1, np.int64)
    hits, last = np.zeros(len(probes), np.int64), np.zeros(len(probes), np.int64)
    seen, stamp, base = np.zeros(1 << _SEEN_BITS, np.int32), 0, 0
    for row in range(len(offsets) - 1):
        count = split_units(data, offsets[row], offsets[row + 1], text, starts)
        base += 1 << 32  # puts every text far from the one before
        for at in range(count - GRAM + 1):
            gram = ngram(text, at, GRAM)
            for entry in range(find(grams, bits, gram), len(grams)):
                if grams[entry] != gram:
                    break
                probe = postings[entry, 0]
                target, reach = probes[probe, 0], probes[probe, 1]
                part, end_part = parts[target], parts[target + 1]
                first, end = bounds[part], bounds[part + 1]
                size = end - first
                hits[probe] = hits[probe] + 1 if base + at - last[probe] <= max(size, reach) else 1
                last[probe] = base + at
                if hits[probe] < probes[probe, 2]:
                    continue
                hits[probe], stamp = 0, stamp + 1
                start = at - (reach * 5 // 4 if reach else postings[entry, 1] + size // 4) - _SLACK
                stop = at + (reach if reach else size * 3 // 2 - postings[entry, 1]) + _SLACK
                _mark(text, max(start, 0), min(stop, count), seen, stamp)
                missing = _missing(units, first, end, first, end, seen, stamp)
                if 2 * missing > size:
                    continue
                in_order = 0
                for place in range(first, end - GRAM + 1):
                    in_order += seen[_slot(units, place, GRAM)] == stamp and not all_digits(units, place, GRAM)
                edge = min(_END, size // 2)
                head = _missing(units, first, end, first, first + edge, seen, stamp)
                tail = _missing(units, first, end, end - edge, end, seen, stamp)
                _mark(
                    text, min(stop, count), min(stop + (bounds[end_part] - end) * 3 // 2 + _SLACK, count), seen, stamp
                )
                answer = options = offered = 0
                for other in range(part + 1, end_part):
                    low, high = bounds[other], bounds[other + 1]
                    there = high > low and 10 * _missing(units, low, high, low, high, seen, stamp) <= 3 * (high - low)
                    answer += there and other == part + 1
                    options += there and other > part + 1
                    offered += high > low and other > part + 1
                ends = int(2 * max(head, tail) <= edge)
                found.append((row, target, size, missing, in_order, ends, offered, options, answer))
    return found


@inlined
def _slot(units: Hashes, at: int, size: int) -> np.uint64:
    return ngram(units, at, size) >> np.uint64(64 - _SEEN_BITS)


@kernel
def _mark(text: Hashes, start: int, stop: int, seen: Window, stamp: int) -> None:
    """Notes the units of a stretch, alone, in pairs and in n-grams."""
    for at in range(start, stop):
        seen[_slot(text, at, 1)] = stamp
        if at:
            seen[_slot(text, at - 1, 2)] = stamp
        if at >= GRAM - 1:
            seen[_slot(text, at - GRAM + 1, GRAM)] = stamp


@kernel
def _missing(units: Hashes, first: int, end: int, start: int, stop: int, seen: Window, stamp: int) -> int:
    """How many of `units[start:stop]`, in the text `units[first:end]`, were not noted beside either neighbour."""
    missing = 0
    for at in range(start, stop):
        before = at > first and seen[_slot(units, at - 1, 2)] == stamp
        after = at + 1 < end and seen[_slot(units, at, 2)] == stamp
        missing += not (before or after or (end - first == 1 and seen[_slot(units, at, 1)] == stamp))
    return missing
