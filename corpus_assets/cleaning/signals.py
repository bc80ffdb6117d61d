"""Measures the signals of a shard. Only limits decide, later, so nothing here is a verdict."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.cleaning.code import code_signals
from corpus_assets.cleaning.own_signals import own_signal
from corpus_assets.cleaning.presets import preset_signals
from corpus_assets.cleaning.sensitive import keywords
from corpus_assets.cleaning.shape import shape_signals
from corpus_assets.cleaning.stages import SignalSettings
from corpus_assets.recipe.languages import CODE
from corpus_assets.stage.shard import Shard


def measure(*, shard: Shard, settings: SignalSettings) -> pa.Table:
    documents = shard.documents("language", "language_score", "timestamp", "date", "meta")
    texts = documents["text"]
    columns = {"doc_id": documents["doc_id"], **shape_signals(texts, keywords(tuple(settings.keywords.items())))}
    columns["template_share"] = shard.table("text", "template_share")["template_share"]
    # A table or a listing has no language to be sure of, and code has no sentences to miss.
    lettered = (np.asarray(columns["letter_share"]) >= 0.5) & (np.asarray(columns["digit_share"]) <= 0.2)
    columns["language_certainty"] = pc.if_else(lettered, documents["language_score"], None)
    code = pc.equal(documents["language"], CODE)
    columns |= {name: pc.if_else(code, None, columns[name]) for name in ("sentence_share", "keyword_share")}
    columns |= _ages(documents)
    if settings.code or "code" in settings.groups:
        columns |= code_signals(texts)
    if "preset" in settings.groups:
        columns |= preset_signals(texts, documents["language"])
    columns |= {
        name: own_signal(shard.domain, name, signal, documents) for name, signal in sorted(settings.own.items())
    }
    table = pa.table(columns)
    # Six digits tell any two limits apart, and read better than seventeen.
    rounded = [pc.round(column, 6) if column.type == pa.float64() else column for column in table.columns]
    return pa.table(
        [table[name] if name in settings.own else column for name, column in zip(columns, rounded, strict=True)],
        list(columns),
    )


def _ages(documents: pa.Table) -> dict[str, pa.ChunkedArray]:
    """Age is taken against the delivery and never against today, so that the same inputs give the same verdicts."""
    stamp = pl.col("timestamp")
    delivered = pl.col("date").str.to_date("%Y-%m-%d", strict=False)
    ages = pl.DataFrame(documents.select(["timestamp", "date"])).select(
        year=stamp.dt.year() + (stamp.dt.ordinal_day() - 0.5) / 366,
        age_days=(delivered - stamp.dt.date()).dt.total_days(),
    )
    return {name: ages.to_arrow()[name] for name in ages.columns}
