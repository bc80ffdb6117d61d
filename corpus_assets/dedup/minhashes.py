"""Stored signatures as datasketch objects, for look-ups of your own."""

from collections.abc import Iterator
from pathlib import Path

from datasketch import LeanMinHash

from corpus_assets.dedup.permutations import SCHEME, SEED, SHINGLE, SIZE
from corpus_assets.project import Project
from corpus_assets.stage.shard import Shard
from corpus_assets.store.snapshots import Snapshots


def read_minhashes(folder: str | Path = ".", snapshot: str = "latest") -> Iterator[tuple[str, LeanMinHash]]:
    """The `doc_id` and signature of each document of a project that passed the rules and is long enough to have one."""
    store = Project.open(Path(folder)).store
    snapshots = Snapshots(store)
    found = snapshots.find(snapshot)
    snapshots.require_data(found)
    for partition, state in snapshots.state(found).shards():
        shard = Shard(store, partition.source, state.domain, state.outputs)
        table, values = shard.table("signatures", "words"), shard.bulk("signatures").values.to_numpy().reshape(-1, SIZE)
        for doc_id, words, own in zip(table["doc_id"].to_pylist(), table["words"].to_pylist(), values, strict=True):
            if words >= SHINGLE:
                yield doc_id, LeanMinHash(seed=SEED, hashvalues=own, scheme=SCHEME)
