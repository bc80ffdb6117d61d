"""Lists for a person to read. Nothing is dropped or removed by them."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import pyarrow as pa

from corpus_assets.cleaning.stages import ReviewSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.sample import Sample
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output
from corpus_assets.store.state import Partition
from corpus_assets.store.tables import put_table

_NEWEST_SHARDS, _LISTED, _LEAST_DOCUMENTS = 8, 100, 3
_EFFORT = 1 << 20
_COLUMNS = pa.schema({"source": pa.string(), "line": pa.string(), "documents": pa.int64(), "share": pa.float64()})


def new_templates(*, corpus: Corpus, settings: ReviewSettings) -> Output:
    """The text has lost its known boilerplate by now, so what its documents still share is new."""
    sources: dict[str, list[Shard]] = defaultdict(list)
    for shard in corpus.shards:
        if settings.boilerplate[shard.domain].mine:
            sources[shard.source].append(shard)
    tasks = [shards[-_NEWEST_SHARDS:] for shards in sources.values()]
    found = corpus.compute.map(_shared_by, tasks, label="templates", sizes=[_EFFORT] * len(tasks))
    table = pa.Table.from_pylist([row for rows in found for row in rows], _COLUMNS)
    return Output({"table": put_table(corpus.store, table)}, {"lines": len(table)})


def _shared_by(shards: list[Shard]) -> list[dict[str, Any]]:
    from corpus_assets.cleaning.templates import frequent_lines
    from corpus_assets.privacy.masking import mask_texts

    lines = frequent_lines(Sample(shards[0].store, shards, mask_texts), least=_LEAST_DOCUMENTS, share=0, most=_LISTED)
    return [row | {"source": shards[0].source} for row in lines.to_dicts()]


def flagged(*, corpus: Corpus, settings: NoSettings) -> Output:
    holding = [partition for partition in corpus.partitions if _holds_keywords(partition)]
    any_one = next(partition for partition in corpus.partitions if partition.shards)
    with replace(corpus, partitions=holding or [any_one]).database() as db:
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


def _holds_keywords(partition: Partition) -> bool:
    return any(name.startswith("sensitive.") for shard in partition.shards for name in shard.outputs["signals"].stats)
