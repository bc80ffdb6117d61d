"""Topic clusters of each domain, from the masked starts of a sample of its documents. No threshold moves them."""

from collections import defaultdict
from typing import Any

import pyarrow as pa

from corpus_assets.labeling.stages import TOPICS
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.tables import put_table

_DOCUMENTS, _SHARDS = 1500, 64
_SCHEMA = pa.schema(
    {"domain": pa.string(), "topic": pa.int32(), "share": pa.float64(), "sampled": pa.int64(), "rare": pa.bool_()}
    | {"terms": pa.list_(pa.string()), "doc_id": pa.string()}
)


def topics(*, corpus: Corpus, settings: NoSettings) -> Output:
    """`doc_id` is a topic's most typical document."""
    tables = defaultdict(list)
    for shard in corpus.shards:
        tables[shard.domain].append(shard.outputs["excerpts"].files["table"])
    # Digests are hashes, so the lowest are a random draw. A delivery leaves other domains' results as they are.
    tasks = [(corpus.store, sorted(tables[domain])[:_SHARDS]) for domain in sorted(tables)]
    made = corpus.compute.map(_remembered, tasks, label="topics", sizes=[_DOCUMENTS * 200] * len(tasks))
    found = [{"domain": domain, **row} for domain, rows in zip(sorted(tables), made, strict=True) for row in rows]
    shown = [
        {"domain": row["domain"], "share": row["share"], "rare": row["rare"], "excerpt": ", ".join(row["terms"])}
        for row in found
    ]
    return Output({"table": put_table(corpus.store, pa.Table.from_pylist(found, _SCHEMA))}, {"topics": shown})


def _remembered(task: tuple[Store, list[str]]) -> list[dict[str, Any]]:
    from corpus_assets.labeling.terms import topics_of

    store, tables = task
    key = [TOPICS.name, TOPICS.version, tables]
    known = store.remembered(key, lambda: Output({}, {"rows": topics_of(store, tables, _DOCUMENTS)}))
    return list(known.stats["rows"])
