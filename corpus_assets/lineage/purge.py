"""Finds taken-down documents in a project's history, and erases them from its store."""

import shutil
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from corpus_assets.errors import CorpusError
from corpus_assets.lineage.collect import collect, find_garbage
from corpus_assets.privacy.holdings import Holding, Holdings
from corpus_assets.privacy.listed import entries, extracted_tables, mark
from corpus_assets.project import Project
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import connect, rows, scan

_REASON = "purged by `corpus takedown`, since it held documents that were taken down,"


@dataclass(frozen=True)
class Traces:
    snapshots: dict[str, Holding]
    """Newest first, those that hold any."""
    in_sources: list[dict[str, Any]]
    """The records that the latest build still read from the source files."""
    unmatched: list[str]
    """The entries that no document has matched."""
    purged: list[str] = field(default_factory=list)
    freed_bytes: int = 0


def trace(project: Project) -> Traces:
    takedowns, snapshots = project.recipe.takedowns, Snapshots(project.store)
    if not takedowns.any:
        raise CorpusError("Nothing is taken down. List `ids`, `urls` or `hashes` under `takedowns` in corpus.yaml.")
    latest, retired = snapshots.find(), snapshots.refs().retired
    holdings = Holdings(project.store, takedowns)
    held = {snapshot.id: holdings.of(snapshot) for snapshot in snapshots.history() if snapshot.id not in retired}
    seen = {found.entry for found in holdings.prints}
    return Traces(
        {name: holding for name, holding in held.items() if holding.documents},
        _records(snapshots, latest, held[latest.id].documents),
        [entry for key, entry in entries(takedowns).items() if mark(key) not in seen],
    )


def purge(project: Project) -> Traces:
    """Retires every earlier snapshot that holds one, and deletes whatever the remaining snapshots do not need.

    Stored files are immutable and shared, so nothing is edited. Source files are never written to: while one still
    has the record, so does the latest snapshot's raw copy, and `in_sources` says where.
    """
    store, snapshots = project.store, Snapshots(project.store)
    with store.locked():
        traces, latest = trace(project), snapshots.find()
        # The build is what remembers the documents, so that their copies stay out once nothing holds them.
        if latest.recipe["takedowns"] != project.recipe.takedowns.model_dump(mode="json"):
            raise CorpusError(f"{latest.id} was built before this takedown. Run `corpus build`, then purge.")
        garbage = find_garbage(store, [name for name in traces.snapshots if name != latest.id])
        collect(store, garbage, _REASON)
        retired = snapshots.refs().retired
        living = [snapshot for snapshot in snapshots.history() if snapshot.id not in retired]
        needed = {release.stats["folder"] for snapshot in living for release in snapshot.releases.values()}
        for folder in (store.root / "releases").iterdir():
            if folder.name not in needed:
                shutil.rmtree(folder)
        for name in retired:
            snapshots.add(msgspec.convert(_without_excerpts(msgspec.to_builtins(snapshots.load(name))), Snapshot))
        shutil.rmtree(store.root / "reports", ignore_errors=True)
    return replace(traces, purged=garbage.retire, freed_bytes=garbage.size)


def _without_excerpts(value: Any) -> Any:
    """A manifest outlives its data, and its stats and evidence quote the starts of some documents."""
    if isinstance(value, dict):
        return {
            name: "" if name == "excerpt" and isinstance(item, str) else _without_excerpts(item)
            for name, item in value.items()
        }
    return [_without_excerpts(item) for item in value] if isinstance(value, list) else value


def _records(snapshots: Snapshots, snapshot: Snapshot, doc_ids: list[str]) -> list[dict[str, Any]]:
    if not doc_ids:
        return []
    tables = scan(snapshots.store, extracted_tables(snapshots, snapshot))
    with connect() as db:
        return rows(
            db,
            f"SELECT source, source_file, line, doc_id, sha256(text) AS sha256 FROM {tables} "
            "WHERE doc_id IN (SELECT unnest(?)) ORDER BY ALL",
            doc_ids,
        )
