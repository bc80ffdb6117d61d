"""Frees what no snapshot needs. The caller holds the store's lock from the planning to the deleting."""

import datetime as dt
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from corpus_assets.store.objects import Output, Store
from corpus_assets.store.snapshots import Snapshot, Snapshots


@dataclass(frozen=True)
class Garbage:
    retire: list[str]
    """Snapshots that lose their data and keep their manifests."""
    files: list[Path]
    size: int


def living(store: Store) -> Iterator[Snapshot]:
    """The snapshots that still have their data, newest first."""
    snapshots = Snapshots(store)
    retired = snapshots.refs().retired
    return (snapshot for snapshot in snapshots.history() if snapshot.id not in retired)


def beyond_newest(store: Store, keep: int) -> list[str]:
    """The snapshots older than the newest `keep` that nothing holds on to."""
    snapshots = Snapshots(store)
    refs = snapshots.refs()
    spared = {*refs.tags.values(), *refs.runs.values(), *refs.retired}
    return [snapshot.id for snapshot in list(snapshots.history())[keep:] if snapshot.id not in spared]


def find_garbage(store: Store, retire: Collection[str] = ()) -> Garbage:
    snapshots = Snapshots(store)
    retired = {*snapshots.refs().retired, *retire}
    records: set[str] = set()
    opened: set[str] = set()
    outputs: list[Output] = []
    for snapshot in snapshots.history():
        # The lists of a retired snapshot's files are part of its manifest: `diff` and `blame` explain it from them.
        records.update(snapshot.partitions.values())
        if snapshot.id not in retired:
            outputs += [output for scopes in snapshot.whole.values() for output in scopes.values()]
            opened.update(snapshot.partitions.values())
    outputs += [output for name in opened for output in snapshots.partition(name).all_outputs()]
    needed = records | {name for output in outputs for name in output.files.values()}
    versions = {output.version for output in outputs}
    files = [path for path in (store.root / "objects").glob("*/*") if path.name not in needed]
    for path in (store.root / "results").glob("*/*"):
        result = store.result(path.name)
        if result is None or result.version not in versions:
            files.append(path)
    return Garbage(list(retire), files, sum(path.stat().st_size for path in files))


def collect(store: Store, garbage: Garbage, reason: str = "retired by `corpus gc`") -> None:
    """Snapshots are marked first, so a crash cannot leave one that claims to have data which is gone."""
    snapshots = Snapshots(store)
    refs = snapshots.refs()
    retired = dict.fromkeys(garbage.retire, f"{reason} on {dt.date.today()}") | refs.retired
    snapshots.save_refs(msgspec.structs.replace(refs, retired=retired))
    for path in garbage.files:
        path.unlink(missing_ok=True)
