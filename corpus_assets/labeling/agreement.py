"""Agreement of a label set: as a whole, and by batch, week, label, annotator and pair of annotators."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from corpus_assets.labeling.cells import last_of_each
from corpus_assets.labeling.coefficients import Codes, Estimates, against_the_rest, coded, cohen, pooled, tally
from corpus_assets.labeling.schemas import ALPHA, COHEN, FLEISS

# Pairs grow with the square of the annotators, so only this many of the busiest are paired.
MOST_PAIRED = 1000
Z = 1.959963984540054
_BANDS = {0.2: "slight", 0.4: "fair", 0.6: "moderate", 0.8: "substantial"}


@dataclass(frozen=True)
class Panel:
    """The votes on items that have two or more, as numbers. An item of two batches is two items."""

    votes: pl.DataFrame
    labels: pl.Series
    label: Codes
    item: Codes

    @classmethod
    def of(cls, votes: pl.DataFrame, *unit: str) -> "Panel":
        votes = votes.select("batch", "item", "annotator", "label", "time").with_row_index("row")
        votes = votes.with_columns(first=pl.col("row").min().over(unit))
        firsts = votes["first"].to_numpy()
        shared = np.bincount(firsts, minlength=len(votes)) > 1
        votes = votes.filter(shared[firsts])
        label, labels = coded(votes["label"])
        return cls(votes, labels, label, (np.cumsum(shared) - 1)[votes["first"].to_numpy()])

    @cached_property
    def counts(self) -> csr_array:
        return tally(self.item, self.label, (self.item.max(initial=-1) + 1, len(self.labels)))

    @cached_property
    def annotators(self) -> tuple[Codes, pl.Series]:
        return coded(self.votes["annotator"])

    @cached_property
    def ballots(self) -> csr_array:
        """Items against every annotator's every label."""
        (who, names), size = self.annotators, len(self.labels)
        return tally(self.item, who * size + self.label, (self.counts.shape[0], len(names) * size))

    @cached_property
    def against_others(self) -> tuple[Codes, Codes, Codes, Any]:
        """Annotator, own label, others' label and count. The other votes on an item count as one between them."""
        weight = 1 / (self.counts.sum(axis=1) - 1)
        cells = (self.ballots.T @ (diags_array(weight) @ self.counts)).tocoo()
        who, own = np.divmod(cells.row.astype(np.int64), max(len(self.labels), 1))
        count = cells.data - (own == cells.col) * (self.ballots.T @ weight)[cells.row]
        return who, own, cells.col.astype(np.int64), np.maximum(count, 0)


def measure(votes: pl.DataFrame) -> pl.DataFrame:
    """The set as a whole is judged by each annotator's latest vote on an item."""
    batched = Panel.of(votes, "batch", "item")
    whole = batched
    if votes["batch"].n_unique() > 1 and votes.select("item", "batch").n_unique() > votes["item"].n_unique():
        whole = Panel.of(votes.filter(last_of_each(votes, ("item", "annotator"))), "item")
    parts = [*_whole(whole), *_by(batched, "batch", batched.votes["batch"]), *_two_in_a_batch(batched)]
    if batched.votes["time"].count():
        days = batched.votes.select(pl.col("time").max().over("first").dt.date()).to_series()
        weeks = days.replace_strict(days.unique().sort(), days.unique().sort().dt.strftime("%G-W%V"))
        parts += _by(batched, "week", weeks.fill_null("undated"))
    value = pl.col("value")
    band = pl.coalesce(
        pl.when(value < 0).then(pl.lit("poor")),
        *(pl.when(value <= top).then(pl.lit(name)) for top, name in _BANDS.items()),
        pl.when(value > 0.8).then(pl.lit("almost perfect")),
        pl.lit("undefined"),
    )
    return pl.concat(parts).with_columns(band=band)


def confusion(votes: pl.DataFrame) -> pl.DataFrame:
    """For each label, what the other votes on the same items said. `share` adds up to 1 for a label."""
    panel = Panel.of(votes, "batch", "item")
    _, own, other, count = panel.against_others
    cells = csr_array((count, (own, other)), shape=(len(panel.labels),) * 2)
    found = cells.tocoo()
    table = {
        "label": panel.labels.gather(found.row),
        "other": panel.labels.gather(found.col),
        "votes": found.data.round(6),
        "share": (found.data / cells.sum(axis=1)[found.row]).round(6),
    }
    return pl.DataFrame(table).filter(pl.col("votes") > 0).sort("label", "other")


def _whole(panel: Panel) -> list[pl.DataFrame]:
    names, together = panel.annotators[1], np.zeros(panel.counts.shape[0], np.int64)
    pairs, first, second = _pairs(panel)
    nobody = pl.Series([None], dtype=pl.String)
    defined = ~np.isnan(pairs.value)
    # With more than two annotators it is the mean of the pairs, which overlap, and so has no interval.
    value, raw = (np.array([part[defined].mean() if defined.any() else np.nan]) for part in (pairs.value, pairs.raw))
    mean = pairs if len(first) == 1 else Estimates(value, np.array([np.nan]), raw, np.array([len(together)], float))
    return [
        _rows("task", COHEN, nobody, mean),
        _rows("task", FLEISS, nobody, pooled(panel.counts, together, 1, alpha=False)),
        _rows("task", ALPHA, nobody, pooled(panel.counts, together, 1, alpha=True)),
        _rows("label", ALPHA, panel.labels, against_the_rest(panel.counts)),
        _rows("annotator", COHEN, names, cohen(*panel.against_others, len(names))),
        _rows("pair", COHEN, names.gather(first), pairs, names.gather(second)),
    ]


def _pairs(panel: Panel) -> tuple[Estimates, Codes, Codes]:
    (who, names), size = panel.annotators, max(len(panel.labels), 1)
    busiest = np.isin(np.arange(len(names)), np.argsort(-np.bincount(who), kind="stable")[:MOST_PAIRED])
    ballots = panel.ballots @ diags_array(np.repeat(busiest, size).astype(float))
    cells = (ballots.T @ ballots).tocoo()
    (first, said), (second, heard) = (np.divmod(side.astype(np.int64), size) for side in (cells.row, cells.col))
    once = (first < second) & (cells.data > 0)
    pairs, group = np.unique(first[once] * len(names) + second[once], return_inverse=True)
    return cohen(group, said[once], heard[once], cells.data[once], len(pairs)), *np.divmod(pairs, max(len(names), 1))


def _by(panel: Panel, scope: str, column: pl.Series) -> list[pl.DataFrame]:
    codes, names = coded(column)
    group = np.zeros(panel.counts.shape[0], np.int64)
    group[panel.item] = codes
    return [
        _rows(scope, name, names, pooled(panel.counts, group, len(names), alpha=name == ALPHA))
        for name in (FLEISS, ALPHA)
    ]


def _two_in_a_batch(panel: Panel) -> list[pl.DataFrame]:
    votes = panel.votes.with_columns(code=panel.label, who=panel.annotators[0], unit=panel.item)
    votes = votes.filter(pl.col("who").n_unique().over("batch") == 2).sort("unit", "who")
    group, names = coded(votes["batch"][::2])
    first, second = votes["code"].to_numpy().reshape(-1, 2).T
    return [_rows("batch", COHEN, names, cohen(group, first, second, np.ones(len(group)), len(names)))]


def _rows(
    scope: str, metric: str, subjects: pl.Series, found: Estimates, others: pl.Series | None = None
) -> pl.DataFrame:
    """Rounded, so that a value of exactly 0.8 is not a hair under it, and the last bit cannot vary by machine."""
    low, high = (np.clip(found.value + side * Z * found.error, -1, 1) for side in (-1, 1))
    numbers = {"value": found.value, "low": low, "high": high, "error": found.error, "raw": found.raw}
    return pl.DataFrame({"subject": subjects.cast(pl.String)}).with_columns(
        scope=pl.lit(scope),
        metric=pl.lit(metric),
        other=pl.lit(None, pl.String) if others is None else others,
        items=pl.Series(found.items.round().astype(np.int64)),
        **{name: pl.Series(column.round(12) + 0.0, nan_to_null=True) for name, column in numbers.items()},
    )
