"""Reports what decontamination found."""

from typing import Any

import pyarrow as pa

from corpus_assets.dedup.contamination import CONTAMINATED, MATCH, QUOTED
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table

_MATCHES = """
    CREATE TABLE matches AS
    SELECT match.*, doc_id, source
    FROM (SELECT doc_id, shard, unnest(matches) AS match FROM contamination) JOIN sources USING (shard)
"""
_COUNTS = f"""
    count(DISTINCT item) FILTER (verdict = '{CONTAMINATED}') AS items_found,
    count(DISTINCT doc_id) FILTER (verdict = '{CONTAMINATED}') AS {CONTAMINATED},
    count(DISTINCT doc_id) FILTER (verdict = '{QUOTED}' AND doc_id NOT IN (
        SELECT doc_id FROM matches WHERE verdict = '{CONTAMINATED}'
    )) AS {QUOTED}
"""


def report_matches(*, corpus: Corpus, settings: NoSettings) -> Output:
    """Its stats count documents in all, `by_eval` and `by_source`; its table has a row for each item and document."""
    evals = corpus.outputs["eval_index"].stats["evals"]
    if not evals:
        empty = pa.schema([*MATCH, ("doc_id", pa.string()), ("source", pa.string())]).empty_table()
        nothing = {CONTAMINATED: 0, QUOTED: 0, "by_eval": [], "by_source": []}
        return Output({"table": put_table(corpus.store, empty)}, nothing)
    with corpus.database() as db:

        def counted(*by: str) -> list[dict[str, Any]]:
            query = db.sql(f"SELECT {', '.join([*by, _COUNTS])} FROM matches GROUP BY ALL ORDER BY ALL")
            return [dict(zip(query.columns, row, strict=True)) for row in query.fetchall()]

        sources = [shard.source for shard in corpus.shards]
        db.register("sources", pa.table({"shard": range(len(sources)), "source": sources}))
        db.execute(_MATCHES)
        (totals,), found = counted(), {row["eval"]: row for row in counted("eval")}
        unseen = {"items_found": 0, CONTAMINATED: 0, QUOTED: 0}
        stats = {
            CONTAMINATED: totals[CONTAMINATED],
            QUOTED: totals[QUOTED],
            "by_eval": [{"eval": name, **evals[name], **found.get(name, unseen)} for name in evals],
            "by_source": counted("eval", "source"),
        }
        return Output({"table": corpus.put(db.sql("FROM matches ORDER BY eval, item, doc_id, verdict, share"))}, stats)
