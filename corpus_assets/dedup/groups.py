"""Array steps on groups of equal keys, which exact copies, band buckets and shared paragraphs all are."""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Keys = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Scores = NDArray[np.float64]

# How many keys one task sorts. This bounds a worker's memory.
KEYS_PER_TASK = 1 << 23


def repeated(keys: Keys) -> tuple[Numbers, Numbers]:
    """The places of the keys that occur more than once, group by group, and the number of each one's group."""
    packed, low = _packed(keys)
    places = _settled(keys, (packed[_paired((packed[1:] ^ packed[:-1]) <= low)[: len(keys)]] & low).view(np.int64))
    whole = keys[places]
    shared = _paired(whole[1:] == whole[:-1])[: len(places)]
    return places[shared], firsts(whole[shared]).cumsum() - 1


def stable_order(keys: Keys) -> Numbers:
    packed, low = _packed(keys)
    return _settled(keys, (packed & low).view(np.int64))


def _packed(keys: Keys) -> tuple[Keys, np.uint64]:
    """Sorted, each with its place in its low bits: `sort` is several times quicker than `argsort`."""
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    packed = keys & ~low
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    return packed, low


def _settled(keys: Keys, places: Numbers) -> Numbers:
    """Orders the few keys that differ in their low bits alone."""
    whole = keys[places]
    return places[whole.argsort(kind="stable")] if (whole[1:] < whole[:-1]).any() else places


def _paired(equals_next: Flags) -> Flags:
    paired: Flags = np.append(equals_next, False) | np.append(False, equals_next)
    return paired


def firsts(groups: Numbers | Keys) -> Flags:
    """Where each run of equal values begins."""
    return np.append(True, groups[1:] != groups[:-1])[: len(groups)]


def runs(groups: Numbers) -> tuple[Numbers, Numbers]:
    """For each value, where its run begins and how long that is."""
    starts = np.flatnonzero(firsts(groups))
    sizes = np.diff(starts, append=len(groups))
    return starts.repeat(sizes), sizes.repeat(sizes)


def ranges(starts: Numbers, sizes: Numbers) -> Numbers:
    """Each `range(start, start + size)`, back to back."""
    places: Numbers = np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)
    return places


def distinct(values: Numbers) -> Numbers:
    """Sorted. `np.unique` hashes, which is slower on millions."""
    values = np.sort(values)
    return values[firsts(values)]


def look_up(ordered: Numbers | Keys, values: Numbers | Keys) -> tuple[Numbers, Flags]:
    """Where each value stands in a sorted array, and whether it is there."""
    if not len(ordered):
        return np.zeros(len(values), np.int64), np.zeros(len(values), bool)
    places = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return places, ordered[places] == values


def pair_up(groups: Numbers, members: Numbers, budget: int, fewest: int) -> Numbers:
    """Pairs each member with the first few of its group, as `earlier << 32 | later`.

    A group gets about `budget` pairs, so a small one is compared in full, and a huge one with its `fewest` leaders.
    """
    starts, sizes = runs(groups)
    rivals = np.minimum(np.arange(len(groups)) - starts, np.maximum(budget // sizes, fewest))
    return members[ranges(starts, rivals)] << 32 | members.repeat(rivals)


def unpair(pairs: Numbers) -> tuple[Numbers, Numbers]:
    return pairs >> 32, pairs & 0xFFFFFFFF
