"""A character trigram model, small enough to pin.

It keeps only the n-grams that several documents share. So no document of the sample can vouch for itself, and what
the model gives away is common to the domain. Each context passes the counts of what it lost on to the shorter one.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.cleaning.symbols import LETTERLIKE, Symbols, symbols
from corpus_assets.text.buffers import Hashes, Offsets, inlined, kernel

_BITS = 18  # of a key, for each symbol
_MASK = (1 << _BITS) - 1
_ODD = np.uint64(0x9E3779B97F4A7C15)
_LEAST_DOCUMENTS, _MOST_NGRAMS = 3, 30_000
_DISCOUNT, _PRIOR = 0.75, 4.0
_COLUMNS = ("probability", "backoff")
_ALPHABET, _STRIDE = 20_000, 11
_SCORED_BYTES, _FITTED_BYTES, _LEAST_LETTERS = 1200, 8000, 60


@dataclass(frozen=True)
class NgramModel:
    keys: Hashes
    """Sorted. An n-gram's symbols side by side, the last one lowest; 0 stands for a symbol never seen."""
    bits: NDArray[np.float32]
    """For each key, the log2 probability of its last symbol, and the log2 weight left when it is a context."""

    @classmethod
    def fit(cls, texts: pa.ChunkedArray) -> NgramModel:
        stream, ends = symbols(texts, _FITTED_BYTES)
        tally = np.zeros((1 << max(12, min(len(stream).bit_length() + 1, 21)), 2), np.int64)
        _tally(stream, ends, tally)
        tally = tally[tally[:, 0] > 0]
        keys, counts, documents = tally[:, 0], tally[:, 1] >> 32, tally[:, 1] >> 24 & 0xFF
        least = _LEAST_DOCUMENTS
        while np.count_nonzero(documents >= least) > _MOST_NGRAMS and least < 0xFF:
            least += 1
        kept = np.flatnonzero((documents >= least) | ((keys <= _MASK) & (documents > 1)))
        kept = kept[np.argsort(keys[kept])]
        keys, counts = np.append(0, keys[kept]), np.append(len(stream), counts[kept]).astype(np.float64)
        context = np.searchsorted(keys, keys >> _BITS)
        own = (counts - _DISCOUNT) / (counts[context] + _PRIOR)
        own[0] = 0
        left = np.maximum(1 - np.bincount(context, own, len(keys)), 1e-4)
        probability = np.full(len(keys), left[0] / _ALPHABET)
        for order in range(3):
            rows = np.flatnonzero((keys >> _BITS * order > 0) & (keys >> _BITS * (order + 1) == 0))
            shorter = probability[np.searchsorted(keys, keys[rows] & (1 << _BITS * order) - 1)]
            probability[rows] = own[rows] + (left[context[rows]] if order else 1) * shorter
        bits = np.log2(np.stack([probability, left], axis=1)).astype(np.float16).astype(np.float32)
        return cls(keys.astype(np.uint64), bits)

    @classmethod
    def from_table(cls, table: pa.Table) -> NgramModel:
        bits = np.stack([table[name].to_numpy() for name in _COLUMNS], axis=1).astype(np.float32)
        return cls(table["ngram_id"].to_numpy(), bits)

    def to_table(self) -> pa.Table:
        return pa.table([self.keys, *self.bits.T.astype(np.float16, order="C")], ["ngram_id", *_COLUMNS])

    def score(self, texts: pa.ChunkedArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Bits per letter as written, and scrambled; NaN for a text with too few letters to tell.

        A text on a subject new to the model is costly either way, so only the difference shows a lack of order.
        """
        stream, ends = symbols(texts, _SCORED_BYTES)
        written, scrambled = (_bits(stream, ends, stride, *self._table, self.bits[0, 0]) for stride in (1, _STRIDE))
        return written, scrambled

    @cached_property
    def _table(self) -> tuple[Hashes, NDArray[np.float32]]:
        keys, bits = np.zeros(1 << 17, np.uint64), np.zeros((1 << 17, 2), np.float32)
        bits[_spread(self.keys[1:].copy(), keys)] = self.bits[1:]
        return keys, bits


@kernel
def _tally(stream: Symbols, ends: Offsets, tally: NDArray[np.int64]) -> None:
    """Fills a hash table with each n-gram's key, and its count, documents (up to 255) and last document, packed."""
    mask, free = len(tally) - 1, len(tally) * 3 // 4
    for row in range(len(ends) - 1):
        history = 0
        for at in range(ends[row], ends[row + 1]):
            history = (history << _BITS | int(stream[at]) & _MASK) & (1 << 3 * _BITS) - 1
            for order in range(1, min(at - ends[row] + 1, 3) + 1):
                key = history & (1 << _BITS * order) - 1
                slot = np.int64(np.uint64(key) * _ODD >> np.uint64(40)) & mask
                while tally[slot, 0] != key and tally[slot, 0]:
                    slot = slot + 1 & mask
                if not tally[slot, 0]:
                    if not free:
                        break
                    tally[slot, 0], free = key, free - 1
                packed = tally[slot, 1]
                new = packed & 0xFFFFFF != row + 1 and packed >> 24 & 0xFF < 0xFF
                tally[slot, 1] = (packed & ~0xFFFFFF | row + 1) + (1 << 32) + (np.int64(new) << 24)


@inlined
def _slot(keys: Hashes, key: int) -> np.uint64:
    """Where a key is, or the empty slot where it would go."""
    slot = np.uint64(key) * _ODD >> np.uint64(47)
    while keys[slot] != np.uint64(key) and keys[slot]:
        slot = slot + np.uint64(1) & np.uint64(len(keys) - 1)
    return slot


@kernel
def _spread(keys: Hashes, table: Hashes) -> Hashes:
    slots = np.empty_like(keys)
    for place, key in enumerate(keys):
        slots[place] = _slot(table, key)
        table[slots[place]] = key
    return slots


@kernel
def _bits(
    stream: Symbols, ends: Offsets, stride: int, keys: Hashes, bits: NDArray[np.float32], unseen: float
) -> NDArray[np.float64]:
    """Each text's bits per letter, reading every `stride`th symbol until all are read."""
    means = np.empty(len(ends) - 1)
    for row in range(len(means)):
        history = letters = 0
        total = after_one = after_two = 0.0
        for lane in range(stride):
            for at in range(ends[row] + lane, ends[row + 1], stride):
                symbol = int(stream[np.uint64(at)])
                if symbol == history & _MASK and symbol < LETTERLIKE and symbol != 0x30:
                    continue
                history = (history << _BITS | symbol & _MASK) & (1 << 3 * _BITS) - 1
                one = _slot(keys, history & _MASK)
                two = _slot(keys, history & (1 << 2 * _BITS) - 1)
                if symbol & LETTERLIKE:
                    best = after_two + after_one + (bits[one, 0] if keys[one] else unseen)
                    if keys[two]:
                        three = _slot(keys, history)
                        best = bits[three, 0] if keys[three] else after_two + bits[two, 0]
                    total, letters = total - best, letters + 1
                after_one, after_two = bits[one, 1], bits[two, 1]
        means[row] = total / letters if letters >= _LEAST_LETTERS else np.nan
    return means
