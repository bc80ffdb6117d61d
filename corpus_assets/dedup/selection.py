"""Joins every decision about a document into its fate, and says where the tokens of each kept one are stored."""

from typing import Any

import pyarrow as pa

from corpus_assets.dedup.dropped import gather_dropped
from corpus_assets.dedup.stages import SelectionSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output

# Validation goes by a hash of the id alone, so a document stays on its side whatever else changes.
_SELECTION = """
    CREATE TABLE selection AS
    WITH placed AS (
        SELECT doc_id, tokens, token_file, sum(tokens) OVER (PARTITION BY shard ORDER BY row) - tokens AS token_start
        FROM tokens JOIN token_files USING (shard)
    ), fates AS (
        SELECT doc_id, x.shard, x.row, source, domain, language, dup_id, dup_of, similarity, cluster_size,
               e.drop_reason AS drop_reason
        FROM extracted x LEFT JOIN dropped e USING (doc_id) LEFT JOIN duplicates d USING (doc_id)
    )
    SELECT fates.*, drop_reason IS NULL AS kept, tokens, token_file, token_start::BIGINT AS token_start,
           CASE WHEN NOT kept THEN NULL
                WHEN md5_number_upper('validation' || doc_id) / 2 ** 64 < $share THEN 'validation'
                ELSE 'train' END AS split
    FROM fates LEFT JOIN placed USING (doc_id)
"""
_FUNNEL = """
    SELECT domain, coalesce('drop_reason.' || drop_reason, 'kept'), count(*), coalesce(sum(tokens), 0)
    FROM selection GROUP BY ALL ORDER BY ALL
"""


def select(*, corpus: Corpus, settings: SelectionSettings) -> Output:
    """Its stats hold, under `domains`, the documents read, kept and dropped for each reason, and the kept tokens."""
    files = [shard.outputs["tokens"].files["bulk"] for shard in corpus.shards]
    with corpus.database() as db:
        gather_dropped(db)
        db.register("token_files", pa.table({"shard": range(len(files)), "token_file": files}))
        db.execute(_SELECTION, {"share": settings.validation})
        domains: dict[str, dict[str, Any]] = {}
        for domain, fate, documents, tokens in db.sql(_FUNNEL).fetchall():
            counts = domains.setdefault(domain, {"documents": 0, "kept": 0, "tokens": 0})
            counts.update({fate: documents, "documents": counts["documents"] + documents})
            counts["tokens"] += tokens if fate == "kept" else 0
        table = corpus.put(db.sql("SELECT * EXCLUDE (shard, row) FROM selection ORDER BY shard, row"))
    totals = {name: sum(counts[name] for counts in domains.values()) for name in ("documents", "kept", "tokens")}
    return Output({"table": table}, {**totals, "domains": domains})
