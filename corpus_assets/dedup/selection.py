"""Joins every decision about a document into its fate, and says where the tokens of each kept one are stored."""

from operator import itemgetter
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import xxhash

from corpus_assets.dedup.dropped import gather_dropped
from corpus_assets.dedup.stages import SelectionSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import Output
from corpus_assets.store.state import drops_any

# Members validate in order of id, as far as the cap allows. The rest of them train.
_VALIDATING = """
    CREATE TABLE validating AS
    SELECT doc_id
    FROM held_out JOIN tokens USING (doc_id) JOIN extracted USING (doc_id) ANTI JOIN dropped USING (doc_id)
    WHERE member AND tokens <= $cap QUALIFY sum(tokens) OVER (PARTITION BY domain, language ORDER BY doc_id) <= $cap
"""
_SELECTION = """
    CREATE TABLE selection AS
    WITH placed AS (
        SELECT doc_id, tokens, token_file, row AS token_row,
               sum(tokens) OVER (PARTITION BY shard ORDER BY row) - tokens AS token_start
        FROM tokens JOIN token_files USING (shard)
    )
    SELECT doc_id, x.shard, x.row, token_row, source, domain, language, dup_id, dup_of, similarity, cluster_size,
           dropped.drop_reason, dropped.drop_reason IS NULL AS kept, tokens, token_file,
           token_start::BIGINT AS token_start,
           CASE WHEN NOT kept THEN NULL
                WHEN validating.doc_id NOT NULL THEN 'validation'
                WHEN near_validation NOT NULL THEN 'withheld'
                ELSE 'train' END AS split
    FROM extracted x LEFT JOIN dropped USING (doc_id) LEFT JOIN duplicates USING (doc_id)
    LEFT JOIN validating USING (doc_id) LEFT JOIN placed USING (doc_id)
"""
_FUNNEL = """
    SELECT domain, coalesce('drop_reason.' || drop_reason, 'kept'), count(*), coalesce(sum(tokens), 0)
    FROM selection GROUP BY ALL ORDER BY ALL
"""
_VALIDATION = """
    SELECT domain, count(*), sum(tokens), md5(string_agg(doc_id || tokens, ' ' ORDER BY doc_id))[:12]
    FROM selection WHERE split = 'validation' GROUP BY ALL ORDER BY ALL
"""
# Copies are as long as each other, so a sample of lengths holds either all copies of a text or none.
_SAME_LENGTHS = """
    WITH lengths AS (
        SELECT tokens, count(*) AS documents FROM selection WHERE kept GROUP BY tokens
        QUALIFY sum(documents) OVER (ORDER BY md5(tokens::VARCHAR)) - documents < 5000
    )
    SELECT shard, list(token_row ORDER BY row) FILTER (documents > 1), count(*)
    FROM selection JOIN lengths USING (tokens) WHERE kept GROUP BY shard
"""


def select(*, corpus: Corpus, settings: SelectionSettings) -> Output:
    """Its stats hold, under `domains`, the documents read, kept and dropped for each reason, and the kept tokens."""
    files = [shard.outputs["tokens"].files["bulk"] for shard in corpus.shards]
    deciding = {name: drops_any for name, output in corpus.shards[0].outputs.items() if "passed" in output.stats}
    with corpus.database(held_out=itemgetter("member"), **deciding) as db:
        corpus.spill_early(db)
        gather_dropped(db)
        db.register("token_files", pa.table({"shard": range(len(files)), "token_file": files}))
        db.execute(_VALIDATING, {"cap": settings.validation_tokens})
        db.execute(_SELECTION)
        domains: dict[str, dict[str, Any]] = {}
        duplicate_tokens: dict[str, int] = {}
        for domain, fate, documents, tokens in db.sql(_FUNNEL).fetchall():
            counts = domains.setdefault(domain, {"documents": 0, "kept": 0, "tokens": 0})
            counts.update({fate: documents, "documents": counts["documents"] + documents})
            counts["tokens"] += tokens if fate == "kept" else 0
            if fate.endswith("_duplicate"):
                duplicate_tokens[domain] = duplicate_tokens.get(domain, 0) + tokens
        validation = {
            domain: {"documents": documents, "tokens": tokens, "members": members}
            for domain, documents, tokens, members in db.sql(_VALIDATION).fetchall()
        }
        audit = {"duplicate_tokens": duplicate_tokens, "validation": validation, "exact_left": _exact_left(corpus, db)}
        table = corpus.put(db.sql("SELECT * EXCLUDE (shard, row, token_row) FROM selection ORDER BY shard, row"))
    totals = {name: sum(counts[name] for counts in domains.values()) for name in ("documents", "kept", "tokens")}
    return Output({"table": table}, {**totals, "domains": domains, **audit})


def _exact_left(corpus: Corpus, db: duckdb.DuckDBPyConnection) -> dict[str, int]:
    """How many of a sample of kept documents repeat another, judged by their tokens and by no signature."""
    sampled, hashes = 0, []
    for place, rows, count in db.sql(_SAME_LENGTHS).fetchall():
        sampled += count
        if rows:
            lists = corpus.shards[place].bulk("tokens")
            ids, bounds, chosen = lists.values.to_numpy(), lists.offsets.to_numpy(), np.array(rows)
            spans = zip(bounds[chosen].tolist(), bounds[chosen + 1].tolist(), strict=True)
            hashes += [xxhash.xxh3_128_digest(ids[start:end].data) for start, end in spans]
    return {"sampled": sampled, "left": len(hashes) - len(set(hashes))}
