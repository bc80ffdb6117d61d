"""Each source's intake record. It reruns with every delivery, so it adds up stats and opens only a few tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.declare import NoSettings
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.state import Partition, total
from corpus_assets.store.tables import put_table, read_table

_SAMPLE = 5
_NAMED = 20
_COUNTS = ("records", "documents", "rejects", "skipped", "unread_timestamps")
_SCHEMA = pa.schema(
    {
        "source": pa.string(),
        **dict.fromkeys(("deliveries", "files", "bytes", *_COUNTS), pa.int64()),
        "fields": pa.map_(pa.string(), pa.int64()),
        "skipped_files": pa.list_(pa.string()),
        "sample": pa.list_(pa.struct({"doc_id": pa.string(), "excerpt": pa.string()})),
    }
)


def record_intake(*, corpus: Corpus, settings: NoSettings) -> Output:
    partitions = defaultdict(list)
    for partition in corpus.partitions:
        partitions[partition.source].append(partition)
    rows = [{"source": source, **_record(corpus.store, held)} for source, held in partitions.items()]
    stats = {
        "sources": [
            {name: row[name] for name in _SCHEMA.names[:-3]} | {"fields": ", ".join(row["fields"])} for row in rows
        ],
        "skipped files": [{"source": row["source"], "file": file} for row in rows for file in row["skipped_files"]],
        "sample": [{"source": row["source"], **document} for row in rows for document in row["sample"]],
    }
    return Output({"table": put_table(corpus.store, pa.Table.from_pylist(rows, _SCHEMA))}, stats)


def _record(store: Store, partitions: Sequence[Partition]) -> dict[str, Any]:
    outputs = [output for partition in partitions for output in partition.outputs("extracted") or ()]
    files = [file for partition in partitions for file in partition.files]
    fields: Counter[str] = Counter()
    for output in outputs:
        fields.update(output.stats["fields"])
    skipping = [output.files["skipped"] for output in outputs if "skipped" in output.files][:_NAMED]
    skipped = [row for table in skipping for row in read_table(store, table)[:_NAMED].to_pylist()][:_NAMED]
    # Digests and ids are hashes, so taking the lowest is a random draw that needs no seed.
    tables = sorted(shard.outputs["excerpts"].files["table"] for partition in partitions for shard in partition.shards)
    drawn = [
        row for name in tables[:_SAMPLE] for row in read_table(store, name).sort_by("doc_id")[:_SAMPLE].to_pylist()
    ]
    counts = total(outputs)
    return {
        "deliveries": len(partitions),
        "files": len(files),
        "bytes": sum(file.size for file in files),
        **{name: counts[name] for name in _COUNTS},
        "fields": dict(fields.most_common(_NAMED * 2)),
        "skipped_files": [f"{row['source_file']}: {row['reason']}" for row in skipped],
        "sample": sorted(drawn, key=lambda row: row["doc_id"])[:_SAMPLE],
    }
