"""Drops the conversations that nothing can be learnt from. It opens only the shards that intake counted some in."""

import pyarrow as pa

from corpus_assets.intake.conversations import is_complete
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table

INCOMPLETE = "incomplete_conversation"


def find_incomplete(*, corpus: Corpus, settings: NoSettings) -> Output:
    ids = [
        row["doc_id"]
        for shard in corpus.shards
        if shard.outputs["extracted"].stats.get("incomplete")
        for row in shard.table("extracted", "roles").to_pylist()
        if row["roles"] is not None and not is_complete(row["roles"])
    ]
    table = pa.table({"doc_id": pa.array(ids, pa.string()), "drop_reason": pa.repeat(INCOMPLETE, len(ids))})
    return Output({"table": put_table(corpus.store, table)}, {"dropped": len(ids)})
