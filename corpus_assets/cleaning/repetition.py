"""How much of a document repeats itself, measured over all its words."""

import numpy as np
from numpy.typing import NDArray

from corpus_assets.text.buffers import Bytes, Hashes, inlined, lean
from corpus_assets.text.words import absorb

Places = NDArray[np.int32]

# What is known of a word.
CONTENT, IN_HAN, LOOSE = 1, 2, 4
_SEED, _LONG_RUN, _RECENT = 6, 10, 150


@inlined
def cleared(table: Places, entries: int) -> np.uint64:
    """Empties enough of a table for this many entries, and returns the shift that takes a hash to its slot."""
    bits = 8
    while 1 << bits < 4 * entries and 2 << bits <= len(table):
        bits += 1
    table[: 1 << bits] = 0
    return np.uint64(64 - bits)


@lean
def copied_words(words: Hashes, count: int, table: Places) -> tuple[int, int]:
    """The words in long runs that came earlier, and the words in a phrase that has just come twice.

    As in LZ77, the last place of six words proposes a match, which is then followed word by word.
    """
    shift = cleared(table, count)
    copied = looped = period = run = 0
    recent = np.uint64(0)
    for place in range(count):
        word = words[np.uint64(place)]
        recent = (recent << np.uint64(11)) + (word >> np.uint64(32))  # the seventh word back has been shifted out
        slot = absorb(recent, 0) >> shift
        last = np.int64(table[slot])
        table[slot] = place
        if period and word == words[np.uint64(place - period)]:
            run += 1
            copied += _LONG_RUN if run == _LONG_RUN else run > _LONG_RUN
            looped += run > period
        else:
            same = (last > 0) & (words[np.uint64(last)] == word)
            period, run = (place - last) * same, _SEED
    return min(copied, count), looped


@lean
def keyword_words(words: Hashes, count: int, kinds: Bytes, table: Places) -> tuple[int, int]:
    """The loose words that repeat a recent one, and the words taken by the commonest. Han counts by pairs."""
    shift = cleared(table, min(count, 2048))
    slots = np.uint64(1) << np.uint64(64) - shift
    table[slots : slots + slots] = 0
    repeats = top = 0
    for place in range(1, count):
        here, before = np.uint64(place), np.uint64(place - 1)
        kind = kinds[here]
        paired = kind & IN_HAN != 0
        if kind & CONTENT == 0 or (paired and (kinds[before] & CONTENT == 0 or words[before] == words[here])):
            continue
        word = words[here]
        slot = (absorb(words[before], word) if paired else word) >> shift
        last = np.int64(table[slot])
        same = (last > 0) & (words[np.uint64(last)] == word)
        times = table[slots + slot] * same + 1
        table[slot], table[slots + slot] = place, times
        repeats += same & (place - last < _RECENT) & (kind & LOOSE != 0)
        top = max(top, times * (1 + paired) * (times >= 12))
    return repeats, top
