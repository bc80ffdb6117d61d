"""The few rows of each table that people read: in the UI, in checks, in the report and in `corpus labels`."""

from typing import Any

import polars as pl

from corpus_assets.labeling import guidelines
from corpus_assets.labeling.schemas import ALPHA, REMEDIES, STATUSES
from corpus_assets.labeling.task import Task

Rows = list[dict[str, Any]]
_MOST = 50
_FIGURES = ("value", "low", "high", "raw", "band", "items")


def summary(task: Task, name: str) -> dict[str, Rows]:
    """Rows by title. Where there are too many, those that need attention."""
    table = task.table(name)
    match name:
        case "votes":
            counts = table.select(votes=pl.len(), items=pl.n_unique("item"), annotators=pl.n_unique("annotator"))
            return {"read": counts.to_dicts(), "notes": [{"note": note} for note in task.read.notes[:_MOST]]}
        case "audits":
            steps = {status: (pl.col("status") == status).sum() for status in STATUSES}
            kinds = table.filter(pl.col("verdict").is_in(list(REMEDIES))).group_by(error="verdict", remedy="remedy")
            return {"errors": kinds.agg(times=pl.len(), **steps).sort("error").to_dicts()}
        case "agreement_by":
            return _breakdown(table)
        case "agreement":
            return {"agreement": table.select("metric", *_FIGURES).reverse().to_dicts()}
        case "confusion":
            overlaps = table.filter(pl.col("label") != pl.col("other")).sort(-pl.col("share"), "label", "other")
            return {"overlaps": overlaps.head(10).to_dicts()}
        case "annotators":
            shown = table.select("annotator", "kappa", "votes", "valid", "rework_rate", "audited", "errors", "open")
            return {"annotators": shown.sort("kappa", "annotator", nulls_last=True).head(_MOST).to_dicts()}
        case "batches":
            recent = pl.int_range(pl.len()) >= pl.len().cast(pl.Int64) - _MOST
            shown = table.filter(recent | (pl.col("withheld") > 0)).tail(4 * _MOST).drop("votes", "annotators")
            return {"batches": shown.to_dicts(), "guideline": _guideline(task)}
    return {"labels": _labels(table)}


def _breakdown(table: pl.DataFrame) -> dict[str, Rows]:
    found = {}
    for scope in ("week", "label", "pair"):
        rows = table.filter(scope=scope)
        if scope == "week":
            rows = rows.filter(pl.col("metric") == ALPHA, pl.col("subject") != "undated")
        rows = (
            rows.tail(_MOST) if scope == "week" else rows.sort("value", "subject", "other", nulls_last=True).head(_MOST)
        )
        name = pl.concat_str("subject", "other", separator=" and ", ignore_nulls=True)
        found[f"by {scope}"] = rows.select(name.alias(scope), *_FIGURES, "error").to_dicts()
    return found | {"by pair": found["by pair"][:10]}


def _guideline(task: Task) -> Rows:
    if not (task.guideline and task.given.guideline):
        return []
    facts = {"path": task.given.guideline.path, "version": guidelines.version_of(task.guideline)}
    return [facts | {"sha256": task.given.guideline.sha256[:12], "lacks": ", ".join(guidelines.gaps(task.guideline))}]


def _labels(table: pl.DataFrame) -> Rows:
    copies = table.drop_nulls("text_md5").group_by("text_md5").agg(pl.n_unique("label"))
    counts = table.select(items=pl.len(), passed=pl.sum("passed"), disputed=pl.sum("disputed")).row(0, named=True)
    counts |= {f"withheld by {why}": int((table["withheld"] == why).sum()) for why in ("batch", "audit", "tie")}
    entropy = abs(round(table["label"].unique_counts().entropy(2) or 0.0, 4))
    return [counts | {"entropy": entropy, "conflicts": int((copies["label"] > 1).sum())}]
