"""Spherical k-means over sparse TF-IDF vectors, in NumPy alone, since every build runs it.

Plain k-means gives clusters of like size, and so hides a small topic. Here later seeds are the documents that fit
worst, and clusters that end up alike are merged.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Numbers = NDArray[np.float64]

_FIRST_SEEDS, _LATER_SEEDS, _ROUNDS = 10, 3, 3
_ALIKE, _LEAST_SIZE, _LEAST_TERMS = 0.45, 3, 5


@dataclass(frozen=True)
class Vectors:
    """Unit vectors, as their entries in order of row. No row is empty."""

    row: Codes
    term: Codes
    weight: Numbers
    starts: Codes
    width: int

    @classmethod
    def weighted(cls, row: Codes, term: Codes) -> "Vectors":
        uses, sizes = np.bincount(term), np.bincount(row)
        weight = np.log(1 + len(sizes) / uses)[term]
        return cls(row, term, weight / np.sqrt(np.bincount(row, weight**2))[row], np.cumsum(sizes) - sizes, len(uses))

    def likeness(self, centres: Numbers) -> Numbers:
        """Centres by rows. Rounded, so that the last bit of a machine's arithmetic decides nothing."""
        return np.array([np.add.reduceat(centre[self.term] * self.weight, self.starts) for centre in centres]).round(9)

    def centres(self, member: Codes) -> Numbers:
        sums = np.bincount(member[self.row] * self.width + self.term, self.weight, (member.max() + 1) * self.width)
        table = sums.reshape(-1, self.width)
        table = table[table.any(axis=1)]
        return np.asarray(table / np.linalg.norm(table, axis=1, keepdims=True))

    def one(self, row: int) -> Numbers:
        vector = np.zeros((1, self.width))
        vector[0, self.term[self.row == row]] = self.weight[self.row == row]
        return vector


@dataclass(frozen=True)
class Topic:
    size: int
    terms: Codes
    """The most telling first."""
    typical: int


def cluster(vectors: Vectors) -> list[Topic]:
    """The rows must come in random order."""
    count = len(vectors.starts)
    seeds = min(_FIRST_SEEDS, 1 + count // 15)
    centres = _refined(vectors, np.concatenate([vectors.one(row) for row in range(seeds)]), 2)
    telling = np.bincount(vectors.row) >= _LEAST_TERMS
    for _ in range(_ROUNDS):
        fit = np.where(telling, vectors.likeness(centres).max(axis=0), np.inf)
        for _ in range(min(_LATER_SEEDS, seeds)):
            centres = np.concatenate([centres, vectors.one(int(fit.argmin()))])
            fit = np.maximum(fit, vectors.likeness(centres[-1:])[0])
        centres = _refined(vectors, centres, 1)
    member = _numbered(vectors.likeness(centres).argmax(axis=0))
    while member.max():
        centres = vectors.centres(member)
        alike = np.triu(centres @ centres.T, 1).round(9)
        if alike.max() < _ALIKE:
            break
        kept, merged = np.unravel_index(alike.argmax(), alike.shape)
        member = _numbered(np.where(member == merged, kept, member))
    centres = vectors.centres(member)
    fits = vectors.likeness(centres[np.bincount(member) >= min(_LEAST_SIZE, np.bincount(member).max())])
    member, fit = _numbered(fits.argmax(axis=0)), fits.max(axis=0)
    topics = []
    for number, centre in enumerate(vectors.centres(member).round(9)):
        terms = np.argsort(-centre, kind="stable")[: np.count_nonzero(centre)]
        topics.append(Topic(int((member == number).sum()), terms, int(np.where(member == number, fit, -1).argmax())))
    return sorted(topics, key=lambda topic: -topic.size)


def _refined(vectors: Vectors, centres: Numbers, rounds: int) -> Numbers:
    for _ in range(rounds):
        centres = vectors.centres(vectors.likeness(centres).argmax(axis=0))
    return centres


def _numbered(member: Codes) -> Codes:
    return np.unique(member, return_inverse=True)[1]
