"""Chance-corrected agreement, for many groups at once, in time linear in the votes.

A standard error is that of the coefficient's linear approximation over items. For Cohen's kappa this is the usual
large-sample formula. A coefficient is NaN where chance alone would agree fully, or nothing was voted on twice.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

Codes = NDArray[np.int64]
Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Estimates:
    """One entry a group."""

    value: Numbers
    error: Numbers
    raw: Numbers
    items: Numbers


def coded(column: pl.Series) -> tuple[Codes, pl.Series]:
    """Each value's place among the distinct ones, and those in order."""
    names = column.unique().sort()
    return column.cast(pl.Enum(names)).to_physical().cast(pl.Int64).to_numpy(), names


def tally(rows: Codes, columns: Codes, shape: tuple[int, int]) -> csr_array:
    return coo_array((np.ones(len(rows)), (rows, columns)), shape=shape).tocsr()


@np.errstate(all="ignore")
def cohen(group: Codes, first: Codes, second: Codes, count: Numbers, groups: int) -> Estimates:
    """From the cells of each group's table of one side's labels against the other's."""
    size = int(max(first.max(initial=0), second.max(initial=0))) + 1
    sides, places = np.unique(np.concatenate([group * size + first, group * size + second]), return_inverse=True)
    left, right = np.split(places, 2)
    items = np.bincount(group, count, groups).astype(np.float64)
    share = count / items[group]
    rows, columns = np.bincount(left, share, len(sides)), np.bincount(right, share, len(sides))
    raw = np.bincount(group, count * (first == second), groups) / items
    chance = np.bincount(sides // size, rows * columns, groups)
    kappa = _corrected(raw, chance)
    pull = (first == second) - raw[group] - (1 - kappa[group]) * (columns[left] + rows[right] - 2 * chance[group])
    return Estimates(kappa, np.sqrt(np.bincount(group, share * pull**2, groups) / items) / (1 - chance), raw, items)


@np.errstate(all="ignore")
def pooled(counts: csr_array, group: Codes, groups: int, *, alpha: bool) -> Estimates:
    """Fleiss' kappa or Krippendorff's alpha, from each item's count of each label. Every item has two votes or more.

    Kappa weighs items alike, which extends it to uneven numbers of votes; alpha weighs votes alike.
    """
    cells, votes = counts.tocoo(), counts.sum(axis=1)
    weight = votes if alpha else np.ones(len(votes))
    whole = np.bincount(group, weight, groups).astype(np.float64)
    part, within = weight / whole[group], cells.data / votes[cells.row]
    agreed = np.bincount(cells.row, within * (cells.data - 1), len(votes)) / (votes - 1)
    place = np.unique(group[cells.row] * counts.shape[1] + cells.col, return_inverse=True)[1]
    expected = np.bincount(cells.row, within * np.bincount(place, within * part[cells.row])[place], len(votes))
    raw, chance = np.bincount(group, weight * agreed, groups) / whole, np.bincount(group, part * expected, groups)
    kappa = _corrected(raw, chance)
    pull = agreed - raw[group] - 2 * (1 - kappa[group]) * (expected - chance[group])
    error = np.sqrt(np.bincount(group, (part * pull) ** 2, groups)) / (1 - chance)
    value = 1 - (1 - kappa) * (whole - 1) / whole if alpha else kappa
    return Estimates(value, error, raw, np.bincount(group, minlength=groups).astype(np.float64))


@np.errstate(all="ignore")
def against_the_rest(counts: csr_array) -> Estimates:
    """Alpha of each label against all others as one. `raw` is how often another vote joins a vote for that label."""
    cells, votes, labels = counts.tocoo(), counts.sum(axis=1), counts.shape[1]
    label, size, whole = cells.col, votes[cells.row], votes.sum()
    split = 2 * cells.data * (size - cells.data) / (size * (size - 1))
    share, apart = counts.sum(axis=0) / whole, np.bincount(label, size * split, labels) / whole
    chance = share**2 + (1 - share) ** 2
    kappa = _corrected(1 - apart, chance)
    expected = 1 - share[label] + cells.data / size * (2 * share[label] - 1)
    pull = apart[label] - split - 2 * (1 - kappa[label]) * (expected - chance[label])
    # The items without the label all pull alike, so they need no cell.
    absent = (apart - 2 * (1 - kappa) * (1 - share - chance)) ** 2
    spread = np.bincount(label, size**2 * (pull**2 - absent[label]), labels) + absent * (votes**2).sum()
    error = np.sqrt(np.maximum(spread, 0)) / whole / (1 - chance)
    items = np.bincount(label, minlength=labels).astype(np.float64)
    return Estimates(1 - (1 - kappa) * (whole - 1) / whole, error, 1 - apart / (2 * share), items)


def _corrected(raw: Numbers, chance: NDArray[Any]) -> Numbers:
    return np.where(chance < 1 - 1e-10, (raw - chance) / (1 - chance), np.nan)
