"""Audits: which votes to check, what the checks found, and what that says of each annotator."""

from collections.abc import Sequence

import polars as pl
import xxhash

from corpus_assets.errors import CorpusError
from corpus_assets.intake.fields import shown_names
from corpus_assets.labeling.cells import LINE, among, cells_of, column_named, records_of, refuse, respelled, retyped
from corpus_assets.labeling.schemas import REMEDIES, STATUSES
from corpus_assets.labeling.votes import KEY
from corpus_assets.recipe.base import RecipeFile

VERDICTS = ("ok", *REMEDIES)
_CONFIDENT, _OTHERS, _AT_LEAST = 5, 15, 10  # per cent
_NEEDED = (*KEY, "vote", "verdict")
_COLUMNS = (*_NEEDED, "correct_label", "status")
_ALSO = {
    "verdict": {"guideline gap": "guideline_gap", "gap": "guideline_gap", "honest disagreement": "disagreement"}
    | dict(zip(("正确", "理解错误", "粗心", "规范缺失", "合理分歧"), VERDICTS, strict=True)),
    "status": dict(zip(("发现", "退回", "已修正", "已确认"), STATUSES, strict=True)),
}


def with_confidence(votes: pl.DataFrame, least: float) -> pl.DataFrame:
    """A vote that states no confidence is confident if others voted too, and all alike."""
    unanimous = (pl.len() > 1) & (pl.col("label").n_unique() == 1)
    return votes.with_columns(confident=pl.coalesce(pl.col("confidence") >= least, unanimous.over("batch", "item")))


def draw(votes: pl.DataFrame, seed: int) -> pl.DataFrame:
    """For each annotator and day; a batch stands in for the day of votes that have none. Shares are rounded up."""
    keys = votes.select(pl.concat_str(KEY, separator="\x1f")).to_series().to_list()
    lots = pl.Series([xxhash.xxh3_64_intdigest(key.encode(), seed) for key in keys], dtype=pl.UInt64)
    votes = votes.with_columns(lot=lots, shift=pl.coalesce(pl.col("time").dt.date().cast(pl.String), "batch")).sort(
        "lot"
    )
    group, place = ["annotator", "shift"], pl.int_range(pl.len())
    share = pl.when("confident").then(_CONFIDENT).otherwise(_OTHERS)
    votes = votes.with_columns(drawn=(100 * place < share * pl.len()).over(*group, "confident"))
    votes = votes.sort(~pl.col("drawn"), "confident", "lot")
    return votes.filter(pl.col("drawn") | (100 * place < _AT_LEAST * pl.len()).over(group)).sort(
        *group, "item", "batch"
    )


def read_audits(files: Sequence[RecipeFile], votes: pl.DataFrame, labels: Sequence[str]) -> pl.DataFrame:
    """One row for each vote that was checked. Where sheets differ, the one that got furthest counts, then the last."""
    parts = [pl.DataFrame(schema=dict.fromkeys((*_COLUMNS, "file"), pl.String) | {"line": pl.Int64})]
    for file in files:
        cells = cells_of(records_of(file, _COLUMNS))
        names = {part: column_named(cells, [part]) for part in _COLUMNS}
        if cells.height and (missing := [part for part in _NEEDED if not names[part]]):
            raise CorpusError(
                f"{file.path} has no column `{missing[0]}`; it has {shown_names(cells.columns[1:])}. "
                "`corpus labels audit` writes a sheet to fill in."
            )
        columns = {part: pl.col(name) if name else pl.lit(None, pl.String) for part, name in names.items()}
        parts.append(cells.with_columns(**columns, file=pl.lit(file.path), line=LINE).select(parts[0].columns))
    rows = pl.concat(parts).filter(pl.any_horizontal(pl.col("verdict", "correct_label", "status").is_not_null()))
    if rows.is_empty():
        return rows.with_columns(remedy=pl.col("verdict"))
    for column, known in (("verdict", VERDICTS), ("status", STATUSES)):
        rows = among(rows.with_columns(pl.col(column).str.to_lowercase().replace(_ALSO[column])), column, known)
    # Any `vote` goes: a label that only a mistaken vote had is gone from the votes once that is mended.
    rows = rows.with_columns(respelled(rows["vote"], labels)[0])
    rows = among(rows, "correct_label", labels, "A new label belongs in `choices`.")
    rows = rows.with_columns(respelled(rows[name], votes[name].unique())[0] for name in ("annotator", "batch"))
    rows = rows.with_columns(pl.col("item").replace(retyped(rows["item"], votes["item"])))
    error, right = pl.col("verdict") != "ok", pl.col("correct_label")
    refuse(rows.filter(pl.col("verdict").is_null()), f"give a `verdict`: {', '.join(VERDICTS)}.")
    refuse(rows.filter(pl.col("vote").is_null()), "its `vote` is gone. Put back the label that was audited.")
    refuse(rows.filter(~error & (right != pl.col("vote"))), "the verdict is `ok`, yet `correct_label` differs.")
    refuse(
        rows.filter(error & right.is_null() & pl.col("status").is_in(STATUSES[2:])),
        "a vote that has been corrected needs its `correct_label`.",
    )
    refuse(
        rows.join(votes.select(KEY), on=KEY, how="anti", maintain_order="left"),
        "no vote has this batch, item and annotator. Mend the row, or remove it.",
    )
    rows = rows.with_columns(
        status=pl.when(error).then(pl.col("status").fill_null(STATUSES[0])),
        remedy=pl.col("verdict").replace_strict(REMEDIES, default=None, return_dtype=pl.String),
    )
    return rows.sort(pl.col("status").cast(pl.Enum(STATUSES)), maintain_order=True).unique(KEY, keep="last").sort(KEY)


def before_rework(votes: pl.DataFrame, audits: pl.DataFrame) -> pl.DataFrame:
    """The votes as the auditor saw them. Mending the sample would lift agreement, and say nothing of the rest."""
    if audits.is_empty():
        return votes
    seen = votes.join(audits.select(*KEY, "vote"), on=KEY, how="left", maintain_order="left")
    return seen.with_columns(label=pl.coalesce("vote", "label")).drop("vote")


def annotator_records(votes: pl.DataFrame, audits: pl.DataFrame, agreement: pl.DataFrame) -> pl.DataFrame:
    """Rework is a vote that was cast again differently, or that an audit found wrong. Honest disagreement is none."""
    verdict = pl.col("verdict")
    wrong = verdict.is_in([kind for kind in REMEDIES if kind != "disagreement"]).fill_null(False)
    records = (
        votes.join(audits.select(*KEY, "verdict", "status"), on=KEY, how="left")
        .group_by("annotator")
        .agg(
            votes=pl.len(),
            audited=verdict.count(),
            errors=wrong.sum(),
            rework=(wrong | pl.col("revised")).sum(),
            open=(pl.col("status") != "confirmed").sum(),
            **{kind: (verdict == kind).sum() for kind in REMEDIES},
        )
    )
    kappas = agreement.filter(scope="annotator").select(annotator="subject", kappa="value")
    return (
        records.join(kappas, on="annotator", how="left")
        .with_columns(
            valid=pl.col("votes") - pl.col("rework"),
            rework_rate=pl.col("rework") / pl.col("votes"),
            error_rate=(pl.col("errors") / pl.col("audited")).fill_nan(None),
        )
        .sort("annotator")
    )


def commonest_errors(audits: pl.DataFrame, batches: Sequence[str]) -> pl.DataFrame:
    """The ten of the last batch in which an audit found any, each with one item as an example."""
    errors = audits.filter(pl.col("verdict") != "ok")
    last = [batch for batch in batches if batch in errors["batch"]][-1:]
    kind = ["batch", "vote", "correct_label", "verdict", "remedy"]
    counted = errors.filter(pl.col("batch").is_in(last)).group_by(kind).agg(pl.min("item"), times=pl.len())
    return counted.sort(-pl.col("times").cast(pl.Int64), *kind).head(10)
