"""Clears Dagster's record of builds, whose metadata quotes the starts of documents."""

import sqlite3
from contextlib import closing
from pathlib import Path

import dagster as dg
import msgspec

from corpus_assets.assets.pipeline import pipeline
from corpus_assets.errors import CorpusError
from corpus_assets.project import Project
from corpus_assets.resources.instance import dagster_home, open_instance
from corpus_assets.store.snapshots import Snapshots

_QUOTING = {dg.DagsterEventType.ASSET_MATERIALIZATION, dg.DagsterEventType.ASSET_CHECK_EVALUATION}


def clear_builds(project: Project) -> None:
    """All of them, since a run may quote a document that no snapshot holds, or words of it without its id.

    Other jobs' runs stay, as the instance may be a team's. The caller holds the store's lock.
    """
    home, snapshots = dagster_home(project.root), Snapshots(project.store)
    # So that the next build runs, and reports every asset afresh.
    snapshots.save_refs(msgspec.structs.replace(snapshots.refs(), basis=None))
    (home / "reported.json").unlink(missing_ok=True)
    try:
        instance = open_instance(project.root)
    except CorpusError as error:
        raise CorpusError(f"The store is purged, but Dagster's runs may still quote the documents. {error}") from None
    with instance:
        instance.wipe_assets(list(pipeline.keys))
        for run_id in instance.get_run_ids():
            first = instance.get_records_for_run(run_id, of_type=_QUOTING, limit=1).records
            if any(record.event_log_entry.step_key == pipeline.op.name for record in first):
                instance.delete_run(run_id)
    for path in home.rglob("*.db"):
        _overwrite_deleted(path)


def _overwrite_deleted(path: Path) -> None:
    """SQLite leaves deleted rows in free pages and in its write-ahead log."""
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db:
            db.execute("VACUUM")
            busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.OperationalError as error:
        raise CorpusError(f"The purge is not complete: {path}: {error}. Stop `corpus ui`, and purge again.") from None
    if busy:
        raise CorpusError(f"The purge is not complete, since {path} is in use. Stop `corpus ui`, and purge again.")
