"""One trial: the samples that a small model trains on, and the sets that it is scored on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, float]
"""Shares of tokens by domain."""
Losses = dict[str, float]
"""By validation set, which is named `domain/language`."""
Half = Literal["select", "report"]
"""A search sees only the first half of the validation data, and its result is reported on the second."""
Size = Literal["tiny", "small", "medium", "large"]
Tokens = NDArray[Any]


@dataclass(frozen=True)
class Trial:
    train: Tokens
    """A row for each sample, in training order."""
    validation: Mapping[str, Tokens]
    counts: NDArray[np.float64]
    """How common each token id is, with all domains weighed alike. The same in every trial of an experiment."""
    weights: Weights
    size: Size
    seed: int


Trainer = Callable[[Trial], Losses]


@dataclass(frozen=True)
class Pool:
    """The samples that the trials of an experiment draw on."""

    train: Mapping[str, Tokens]
    """By domain."""
    validation: Mapping[Half, Mapping[str, Tokens]]
    counts: NDArray[np.float64]
    samples: int
    """In one trial."""

    def trial(self, weights: Weights, size: Size, seed: int, half: Half) -> Trial:
        """The seed alone orders each domain, so trials with one seed differ only by as much as their weights do."""
        names = sorted(name for name in weights if weights[name] > 0)
        shares = np.array([weights[name] for name in names])
        counts = np.diff(np.round(np.cumsum(shares) / shares.sum() * self.samples), prepend=0).astype(int)
        rows, times = [], []
        for name, count in zip(names, counts, strict=True):
            order = np.random.default_rng([seed, *name.encode()]).permutation(len(self.train[name]))
            rows.append(self.train[name][np.resize(order, count)])
            times.append((np.arange(count) + 0.5) / max(count, 1))
        train = np.concatenate(rows)[np.argsort(np.concatenate(times), kind="stable")]
        return Trial(train, self.validation[half], self.counts, weights, size, seed)
