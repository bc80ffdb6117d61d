"""Erases taken-down documents from a project's store. The caller holds its lock from the planning to the erasing.

Stored files are immutable and shared, so none is edited: the snapshots that hold a document are retired, and what the
others do not need is deleted. Source files are never written to: while one still has the record, so does the latest
snapshot's raw copy.
"""

import shutil
from typing import Any

import msgspec

from corpus_assets.errors import CorpusError
from corpus_assets.lineage.collect import Garbage, collect, find_garbage, living
from corpus_assets.lineage.traces import Traces, quoting_templates
from corpus_assets.project import Project
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots

_REASON = "purged by `corpus takedown`, since it held documents that were taken down,"


def plan_purge(project: Project, traces: Traces) -> Garbage:
    latest = Snapshots(project.store).find()
    # The build is what remembers the documents, so that their copies stay out once nothing holds them.
    if latest.recipe["takedowns"] != project.recipe.takedowns.model_dump(mode="json"):
        raise CorpusError(f"{latest.id} was built before this takedown. Run `corpus build`, then purge.")
    # While the sources have the documents, a refit would pin the same lines again.
    quoting = {} if traces.in_sources else quoting_templates(project.store, traces)
    if sources := quoting.get(latest.id):
        refits = ", ".join(f"`corpus refit templates --only {source}`" for source in sources)
        raise CorpusError(
            "Some pinned template lines come from these documents, and no other has them. Nothing was purged. "
            f"Run {refits} and `corpus build`, then purge."
        )
    return find_garbage(project.store, [name for name in traces.snapshots | quoting if name != latest.id])


def purge(store: Store, garbage: Garbage) -> None:
    snapshots = Snapshots(store)
    collect(store, garbage, _REASON)
    needed = {release.stats["folder"] for snapshot in living(store) for release in snapshot.releases.values()}
    for folder in (store.root / "releases").iterdir():
        if folder.name not in needed:
            shutil.rmtree(folder)
    for name in snapshots.refs().retired:
        snapshots.add(msgspec.convert(_without_excerpts(msgspec.to_builtins(snapshots.load(name))), Snapshot))
    shutil.rmtree(store.root / "reports", ignore_errors=True)


def _without_excerpts(value: Any) -> Any:
    """A manifest outlives its data, and its stats and evidence quote the starts of some documents."""
    if isinstance(value, dict):
        return {
            name: "" if name == "excerpt" and isinstance(item, str) else _without_excerpts(item)
            for name, item in value.items()
        }
    return [_without_excerpts(item) for item in value] if isinstance(value, list) else value
