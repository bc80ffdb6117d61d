"""Finds taken-down documents in a project's history."""

import functools
import re
from dataclasses import dataclass
from typing import Any

from corpus_assets.errors import CorpusError
from corpus_assets.lineage.collect import living
from corpus_assets.privacy.holdings import Holding, Holdings
from corpus_assets.privacy.listed import entries, extracted_tables, mark
from corpus_assets.project import Project
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import connect, one_of, rows, scan


@dataclass(frozen=True)
class Traces:
    snapshots: dict[str, Holding]
    """Newest first, those that hold any."""
    in_sources: list[dict[str, Any]]
    """The records that the latest build still read from the source files."""
    unmatched: list[str]
    """The entries that no document has matched."""


def trace(project: Project) -> Traces:
    takedowns, snapshots = project.recipe.takedowns, Snapshots(project.store)
    if not takedowns.any:
        raise CorpusError(
            "Nothing is taken down. List ids, URLs or hashes in takedowns.txt, one a line, or under `takedowns` in "
            "corpus.yaml."
        )
    latest = snapshots.find()
    holdings = Holdings(project.store, takedowns)
    held = {snapshot.id: holdings.of(snapshot) for snapshot in living(project.store)}
    seen = {found.entry for found in holdings.prints}
    return Traces(
        {name: holding for name, holding in held.items() if holding.documents},
        _records(snapshots, latest, held[latest.id].documents),
        [entry for key, entry in entries(takedowns).items() if mark(key) not in seen],
    )


def quoting_templates(store: Store, traces: Traces) -> dict[str, list[str]]:
    """By snapshot, the sources with a pinned template line that the documents have, and none of the latest snapshot.

    A pin outlives the documents that it was fitted on. A line that other documents have too is a site's, and stays.
    """
    if not traces.snapshots:
        return {}
    snapshots = Snapshots(store)
    held = sorted({table for name in traces.snapshots for table in extracted_tables(snapshots, snapshots.load(name))})
    doc_ids = one_of({doc_id for holding in traces.snapshots.values() for doc_id in holding.documents})
    remaining = scan(store, extracted_tables(snapshots, snapshots.find()))
    with connect() as db:
        db.execute(f"CREATE TABLE gone AS SELECT text FROM {scan(store, held)} WHERE doc_id IN {doc_ids}")

        def has(documents: str, line: str) -> bool:
            unmasked = max(re.split(r"\[[A-Z_]+\]", line), key=len)
            return bool(rows(db, f"SELECT 1 FROM {documents} WHERE contains(text, ?) LIMIT 1", unmasked))

        @functools.cache
        def quotes(table: str) -> bool:
            lines = db.execute(f"SELECT line FROM {scan(store, [table])}").fetchall()
            return any(has("gone", line) and not has(remaining, line) for (line,) in lines)

        found = {
            snapshot.id: [
                source
                for source, pin in snapshot.whole.get("templates", {}).items()
                if "table" in pin.files and quotes(pin.files["table"])
            ]
            for snapshot in living(store)
        }
    return {name: sources for name, sources in found.items() if sources}


def _records(snapshots: Snapshots, snapshot: Snapshot, doc_ids: list[str]) -> list[dict[str, Any]]:
    if not doc_ids:
        return []
    tables = scan(snapshots.store, extracted_tables(snapshots, snapshot))
    query = f"SELECT source, source_file, line, doc_id, sha256(text) AS sha256 FROM {tables}"
    with connect() as db:
        return rows(db, f"{query} WHERE doc_id IN {one_of(doc_ids)} ORDER BY ALL")
