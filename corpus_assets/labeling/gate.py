"""The gate on each batch: stop, stay in pilot, or go. Undefined agreement is no pass."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.labeling.schemas import ALPHA, COHEN, FLEISS
from corpus_assets.recipe.labels import LabelSet

_NO_PAIRS = {"metric": ALPHA, "band": "undefined", "items": 0} | dict.fromkeys(("value", "low", "high", "raw"))


def judge_batches(
    votes: pl.DataFrame, agreement: pl.DataFrame, given: LabelSet, current: str | None
) -> list[dict[str, Any]]:
    """Oldest first. Two annotators are judged by Cohen's kappa, equally voted items by Fleiss', the rest by alpha."""
    found = {(row["subject"], row["metric"]): row for row in agreement.filter(scope="batch").iter_rows(named=True)}
    versions = pl.col("guideline").drop_nulls().unique().sort()
    batches = votes.group_by("batch", maintain_order=True).agg(
        versions, votes=pl.len(), annotators=pl.col("annotator").n_unique()
    )
    units = votes.group_by("batch", "item").len()
    even = dict(units.filter(pl.col("len") > 1).group_by("batch").agg(pl.col("len").n_unique() == 1).rows())
    items = dict(units.group_by("batch").len().rows())
    if unknown := min(given.followed.keys() - items.keys(), default=None):
        raise CorpusError(f"`followed` names the batch `{unknown}`, which has no votes. {nearest(unknown, items)}")
    rows = []
    for batch in batches.iter_rows(named=True):
        name = batch["batch"]
        row: Mapping[str, Any] = found.get((name, COHEN)) or found.get(
            (name, FLEISS if even.get(name) else ALPHA), _NO_PAIRS
        )
        followed = batch["guideline"] or ([given.followed[name]] if name in given.followed else [])
        stale = any(_plain(version) != _plain(current) for version in followed) if current and followed else None
        batch |= {"guideline": ", ".join(followed) or None, "stale": stale, "verdict": _verdict(row["value"], given)}
        rows.append(batch | {key: row[key] for key in _NO_PAIRS} | {"items": items[name], "compared": row["items"]})
    passed = units.filter(pl.col("batch").is_in([row["batch"] for row in rows if row["verdict"] == "go"]))
    withheld = dict(units.join(passed, on="item", how="anti").group_by("batch").len().rows())
    return [row | {"withheld": withheld.get(row["batch"], 0)} for row in rows]


def _verdict(value: float | None, given: LabelSet) -> str:
    if value is None:
        return "undefined"
    return "go" if value >= given.go else "pilot" if value >= given.pilot else "stop"


def _plain(version: str) -> str:
    """`v2`, `2` and, as a spreadsheet has it, `2.0` are one version."""
    return version.lower().removeprefix("v").strip().removesuffix(".0")
