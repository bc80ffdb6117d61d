"""A fast text classifier: logistic regression over hashed character n-grams and words.

Each feature is first scaled by how much likelier it is in one class than in the other (Wang and Manning, 2012), which
gets more from few labels than plain counts do.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.cleaning.symbols import LETTERLIKE, Symbols, symbols
from corpus_assets.text.buffers import Offsets, inlined, kernel
from corpus_assets.text.words import EMPTY_HASH, absorb

Numbers = NDArray[np.float64]

_BITS, _READ_BYTES, _BATCH = 18, 4000, 2048
# Han n-grams stop sooner, since one character says as much as a few letters.
_FIRST_WIDE, _BUDGET, _WIDE_COST, _NARROW_COST = 0x2E80, 12, 4, 3
_PENALTY, _SMOOTHING = 0.1, 1.0


@dataclass(frozen=True)
class LinearModel:
    weights: NDArray[np.float16]
    """One for each hash, and then the bias."""

    @classmethod
    def fit(cls, texts: pa.ChunkedArray, targets: Numbers) -> LinearModel:
        from scipy.optimize import minimize
        from scipy.sparse import csr_array

        found, ends = _features(texts)
        sizes = np.diff(ends)
        present = csr_array((np.ones(len(found)), found, ends), (len(texts), 1 << _BITS))
        ones, zeros = present.T @ targets, present.T @ (1 - targets)
        used = np.flatnonzero(ones + zeros > 1.5)
        ones, zeros = ones[used] + _SMOOTHING, zeros[used] + _SMOOTHING
        leaning = np.log(ones / ones.sum()) - np.log(zeros / zeros.sum())
        matrix = (present[:, used] * leaning * _scale(sizes)[:, None]).tocsr()

        def cost(weights: Numbers) -> tuple[float, Numbers]:
            odds = matrix @ weights[:-1] + weights[-1]
            errors = _probability(odds) - targets
            loss = (np.logaddexp(0, odds) - targets * odds).sum() + _PENALTY * np.square(weights[:-1]).sum() / 2
            return loss, np.append(matrix.T @ errors + _PENALTY * weights[:-1], errors.sum())

        best = minimize(cost, np.zeros(len(used) + 1), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
        weights = np.zeros((1 << _BITS) + 1, np.float16)
        weights[used], weights[-1] = best[:-1] * leaning, best[-1]
        return cls(weights)

    def score(self, texts: pa.ChunkedArray) -> Numbers:
        weights, odds = self.weights.astype(np.float64), np.empty(len(texts))
        for first in range(0, len(texts), _BATCH):
            found, ends = _features(texts[first : first + _BATCH])
            # Sums of half-precision numbers are exact here, so a text's neighbours cannot move its score.
            sums = np.diff(np.append(0, np.cumsum(weights[found]))[ends])
            odds[first : first + _BATCH] = sums * _scale(np.diff(ends)) + weights[-1]
        return _probability(odds)


def _scale(sizes: Offsets) -> Numbers:
    return 1 / np.sqrt(np.maximum(sizes, 1))


def _probability(odds: Numbers) -> Numbers:
    return np.exp(-np.logaddexp(0, -odds))


def _features(texts: pa.ChunkedArray) -> tuple[NDArray[np.int32], Offsets]:
    """The distinct features of each text, one text after another, and where each text's start."""
    stream, bounds = symbols(texts, _READ_BYTES)
    found, ends = np.empty(6 * len(stream) + 8, np.int32), np.zeros(len(bounds), np.int64)
    _find(stream, bounds, np.full(1 << _BITS, -1, np.int32), found, ends)
    return found[: ends[-1]], ends


@kernel
def _find(stream: Symbols, bounds: Offsets, seen: NDArray[np.int32], found: NDArray[np.int32], ends: Offsets) -> None:
    count, shift = 0, np.uint64(64 - _BITS)
    for row in range(len(ends) - 1):
        end = bounds[row + 1]
        word = before = EMPTY_HASH
        for at in range(bounds[row], end):
            gram, spent, last = np.uint64(1), 0, at
            while last < end:
                spent += _WIDE_COST if stream[last] & ~LETTERLIKE >= _FIRST_WIDE else _NARROW_COST
                if spent > _BUDGET:
                    break
                gram, last = absorb(gram, stream[last]), last + 1
                count = _add(gram >> shift, row, seen, found, count)
            if LETTERLIKE <= stream[at] < LETTERLIKE + _FIRST_WIDE:
                word = absorb(word, stream[at])
                if at + 1 == end or not LETTERLIKE <= stream[at + 1] < LETTERLIKE + _FIRST_WIDE:
                    count = _add(word >> shift, row, seen, found, count)
                    count = _add(absorb(before, word) >> shift, row, seen, found, count)
                    word, before = EMPTY_HASH, word
        ends[row + 1] = count


@inlined
def _add(feature: np.uint64, row: int, seen: NDArray[np.int32], found: NDArray[np.int32], count: int) -> int:
    found[count] = feature
    count += 1 if seen[feature] != row else 0
    seen[feature] = row
    return count
