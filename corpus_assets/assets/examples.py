"""A few masked examples of what a stage did to a partition, and how much text went in and out."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.store.objects import Store
from corpus_assets.store.state import Partition, ShardState, drops_any, total
from corpus_assets.store.tables import read_table

_EXAMPLES = 5


class Examples:
    def __init__(self, store: Store) -> None:
        self._store = store

    def volume(self, asset: str, partition: Partition) -> dict[str, int]:
        """Only eligible documents are tokenised, so a stage that drops is measured in words."""
        if asset not in ("verdicts", "eligible"):
            return {}
        counts = total(partition.outputs(asset) or [])
        tokens = {"tokens out": total(made)["tokens"]} if (made := partition.outputs("tokens")) else {}
        words = total(partition.outputs("signals") or [])["words"]
        lost = 0
        for shard in partition.shards if drops_any(counts) else ():
            dropped = pc.is_valid(self._read(shard, asset, "drop_reason")["drop_reason"])
            lost += pc.sum(self._read(shard, "signals", "words")["words"].filter(dropped)).as_py() or 0
        return {"words in": words, "words out": words - lost} | (tokens if asset == "eligible" else {})

    def rows(self, asset: str, partition: Partition) -> list[dict[str, Any]]:
        """Dropped documents, one for each reason first; else edited ones; or for `extracted`, any."""
        for shard in partition.shards:
            if asset not in shard.outputs or "excerpts" not in shard.outputs:
                continue
            counts = shard.outputs[asset].stats
            if drops_any(counts):
                table = self._read(shard, asset, "drop_reason").drop_null()
                firsts = pc.index_in(pc.unique(table["drop_reason"]), table["drop_reason"].combine_chunks()).to_pylist()
                table = table.take(list(dict.fromkeys([*firsts, *range(min(len(table), _EXAMPLES))])))
            elif counts.get("edited"):
                table = self._read(shard, asset, "text").drop_null().drop_columns("text")
            elif asset == "extracted":
                table = self._read(shard, asset, "language")
            else:
                continue
            excerpts = self._read(shard, "excerpts", "excerpt")
            table = table[:_EXAMPLES]
            places = pc.index_in(table["doc_id"], excerpts["doc_id"].combine_chunks())
            found: list[dict[str, Any]] = table.append_column("text", excerpts["excerpt"].take(places)).to_pylist()
            return [row | {"doc_id": row["doc_id"][:12]} for row in found]
        return []

    def _read(self, shard: ShardState, asset: str, column: str) -> pa.Table:
        return read_table(self._store, shard.outputs[asset].files["table"], ["doc_id", column])
