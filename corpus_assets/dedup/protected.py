"""The stages that remove passages of protected works. With none listed they do nothing, and import no compiled code."""

import pyarrow as pa

from corpus_assets.dedup.stages import ProtectedSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output


def index_works(*, corpus: Corpus, settings: ProtectedSettings) -> Output:
    if not settings.protected:
        return Output({}, {"works": {}})
    from corpus_assets.dedup.passages import build_index

    return build_index(corpus.store, settings.protected)


def cut_passages(*, shard: Shard, settings: NoSettings) -> pa.Table:
    """`works` names the lists that matched. A document of which next to nothing is left is dropped."""
    doc_ids = shard.table("eligible", "drop_reason")["doc_id"]
    count = len(doc_ids)
    cuts = {
        "text": pa.nulls(count, pa.large_string()),
        "drop_reason": pa.nulls(count, pa.string()),
        "works": pa.nulls(count, pa.list_(pa.string())),
        "bytes_cut": pa.nulls(count, pa.int64()),
    }
    if shard.outputs["protected_index"].files and count:
        from corpus_assets.dedup.passages import find_cuts

        found = find_cuts(shard)
        cuts = {
            name: pa.array([getattr(found.get(row), name, None) for row in range(count)], column.type)
            for name, column in cuts.items()
        }
    return pa.table({"doc_id": doc_ids, **cuts})
