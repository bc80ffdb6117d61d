"""One label for each item, and whether it may be released. Arbitration overrules an audit, and an audit the votes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from corpus_assets.errors import CorpusError
from corpus_assets.intake.fields import shown_names
from corpus_assets.labeling.cells import LINE, among, cells_of, column_named, last_of_each, records_of, refuse, retyped
from corpus_assets.labeling.coefficients import coded, tally
from corpus_assets.labeling.dawid_skene import posterior
from corpus_assets.labeling.layouts import USUAL
from corpus_assets.labeling.votes import KEY
from corpus_assets.recipe.base import RecipeFile

_RULINGS = {"item": pl.String, "label": pl.String, "file": pl.String, "line": pl.Int64}


def read_arbitration(files: Sequence[RecipeFile], items: pl.Series, labels: Sequence[str]) -> pl.DataFrame:
    """The last ruling on each item. A row with no label is yet to be decided."""
    parts = [pl.DataFrame(schema=_RULINGS)]
    for file in files:
        cells = cells_of(records_of(file, ["item", "votes", "suggested"]))
        item, label = (column_named(cells, USUAL[part].split()) for part in ("item", "label"))
        if item and label:
            parts.append(cells.select(item=pl.col(item), label=pl.col(label), file=pl.lit(file.path), line=LINE))
        elif cells.height:
            raise CorpusError(
                f"{file.path} needs the columns `item` and `label`. It has {shown_names(cells.columns[1:])}."
            )
    rulings = among(pl.concat(parts).drop_nulls("label"), "label", labels, "A new label belongs in `choices`.")
    rulings = rulings.with_columns(pl.col("item").replace(retyped(rulings["item"], items)))
    if rulings.height:
        unknown = rulings.filter(~pl.col("item").is_in(items.implode()).fill_null(False))
        refuse(unknown, "nobody voted on this item. Mend its name, or remove the row.")
    return rulings.unique("item", keep="last", maintain_order=True).select("item", ruling="label")


def settle(
    votes: pl.DataFrame, batches: pl.DataFrame, audits: pl.DataFrame, rulings: pl.DataFrame, method: str
) -> pl.DataFrame:
    """An item that a passing batch holds is decided by passing batches alone."""
    good = pl.col("batch").is_in(batches.filter(pl.col("verdict") == "go")["batch"].to_list())
    votes = votes.with_columns(good=good)
    if 0 < votes["good"].sum() < len(votes):
        votes = votes.filter(pl.col("good") | ~pl.col("good").any().over("item"))
    votes = votes.filter(last_of_each(votes, ("item", "annotator")))
    errors = audits.filter(pl.col("status").is_not_null())
    doubted = votes.filter(pl.col("item").is_in(errors["item"].implode()))
    errors = errors.join(doubted, on=KEY, how="semi", maintain_order="left")
    confirmed, right = pl.col("status") == "confirmed", pl.col("correct_label")
    audited = errors.group_by("item").agg(
        corrected=right.filter(confirmed).drop_nulls().last(),
        doubted=pl.col("vote").filter(~confirmed),
        contested=((pl.col("verdict") == "disagreement") & ~confirmed).any(),
    )
    facts = votes.group_by("item").agg(pl.last("batch", "good"), pl.max("time"))
    texts = votes.drop_nulls("text_md5").group_by("item").agg(pl.max("text_md5"))
    table = _chosen(votes, method)
    for other in (facts, texts, audited, rulings):
        table = table.join(other, on="item", how="left", maintain_order="left")
    ruled = pl.coalesce("ruling", "corrected")
    undecided, contested = ruled.is_null(), pl.col("contested").fill_null(False)
    withheld = (
        pl.when(~pl.col("good"))
        .then(pl.lit("batch"))
        .when(undecided & (contested | pl.col("doubted").list.contains(pl.col("label"))))
        .then(pl.lit("audit"))
        .when(undecided & pl.col("tied"))
        .then(pl.lit("tie"))
    )
    decided_by = pl.when(undecided).then(pl.lit(method)).when(pl.col("ruling").is_null()).then(pl.lit("audit"))
    return table.with_columns(
        label=pl.coalesce(ruled, "label"),
        confidence=pl.when(undecided).then("confidence").otherwise(1.0),
        decided_by=decided_by.otherwise(pl.lit("arbitration")),
        disputed=undecided & (pl.col("divided") | contested),
        day=pl.col("time").dt.date(),
        passed=withheld.is_null(),
        withheld=withheld,
    )


def _chosen(votes: pl.DataFrame, method: str) -> pl.DataFrame:
    """The likeliest of the labels that somebody gave."""
    (item, items), (label, labels) = coded(votes["item"]), coded(votes["label"])
    counts = tally(item, label, (len(items), len(labels)))
    cells, totals = counts.tocoo(), counts.sum(axis=1)
    if method == "majority":
        score = cells.data / totals[cells.row]
    else:
        score = posterior(item, coded(votes["annotator"])[0], label, counts)
    score = score.round(6)
    order, starts = np.lexsort((-cells.data, -score, cells.row)), counts.indptr[:-1]
    best, second, divided = order[starts], order[np.minimum(starts + 1, len(order) - 1)], np.diff(counts.indptr) > 1
    return pl.DataFrame(
        {
            "item": items,
            "label": labels.gather(cells.col[best]),
            "confidence": score[best],
            "votes": totals.astype(np.int64),
            "divided": divided,
            "tied": divided & (score[best] == score[second]),
        }
    )
