"""Lists for a person to read. Nothing is dropped or removed by them."""

from collections import defaultdict

import polars as pl

from corpus_assets.cleaning.stages import ReviewSettings
from corpus_assets.cleaning.templates import frequent_lines
from corpus_assets.privacy.masking import mask_texts
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.sample import Sample
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table

_NEWEST_SHARDS, _LISTED, _LEAST_DOCUMENTS = 8, 100, 3
_COLUMNS = {"source": pl.String, "line": pl.String, "documents": pl.Int64, "share": pl.Float64}


def new_templates(*, corpus: Corpus, settings: ReviewSettings) -> Output:
    """The text has lost its known boilerplate by now, so what its documents still share is new."""
    sources: dict[str, list[Shard]] = defaultdict(list)
    for shard in corpus.shards:
        if settings.boilerplate[shard.domain].mine:
            sources[shard.source].append(shard)
    parts = [pl.DataFrame(schema=_COLUMNS)]
    for source, shards in sources.items():
        sample = Sample(corpus.store, shards[-_NEWEST_SHARDS:], mask_texts)
        lines = frequent_lines(sample, least=_LEAST_DOCUMENTS, share=0, most=_LISTED)
        parts.append(lines.with_columns(source=pl.lit(source)).select(*_COLUMNS))
    table = pl.concat(parts).to_arrow()
    return Output({"table": put_table(corpus.store, table)}, {"lines": len(table)})


def flagged(*, corpus: Corpus, settings: NoSettings) -> Output:
    with corpus.database() as db:
        db.execute(
            """
            CREATE TEMP TABLE found AS
            SELECT doc_id, x.source, x.domain, s.sensitive AS topics, s.spam_share, excerpt
            FROM (SELECT doc_id, sensitive, spam_share FROM signals WHERE len(sensitive) > 0) s
            JOIN eligible e USING (doc_id) JOIN extracted x USING (doc_id) JOIN excerpts USING (doc_id)
            WHERE e.drop_reason IS NULL AND e.decision IS NULL
            """
        )
        table = corpus.put(db.sql("FROM found ORDER BY spam_share DESC, len(topics) DESC, doc_id"))
        return Output({"table": table}, {"documents": db.sql("SELECT count(*) FROM found").fetchall()[0][0]})
