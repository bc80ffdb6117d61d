"""The catalog: DuckDB views over one snapshot. It holds no data of its own."""

from __future__ import annotations

import glob
import uuid

import duckdb

from corpus_assets.engine.graph import STAGES
from corpus_assets.project import Project
from corpus_assets.stage.declare import EDITS
from corpus_assets.store.objects import Store, link_atomically
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.state import State
from corpus_assets.store.views import connect, literal, scan

CATALOG = "catalog.duckdb"

# `turns` is the released text with a conversation's turn breaks still in it.
_RELEASED = """
    SELECT doc_id, x.source, x.date, x.source_file, x.line, x.source_id, x.domain, x.language, s.kept, s.drop_reason,
           s.dup_id, s.dup_of, s.similarity, s.cluster_size, s.split,
           CASE WHEN s.kept THEN coalesce({edited}, x.text) END AS turns,
           s.tokens, x.meta::JSON AS meta, x.timestamp, x.url, x.title, x.label, x.roles, x.language_score
    FROM {schema}.extracted x JOIN {schema}.selection s USING (doc_id)
    {edits}
"""
_DOCUMENTS = "SELECT * EXCLUDE (turns), replace(turns, chr(30), chr(10) || chr(10)) AS text FROM {schema}.released"
# Intake writes these only where there is something to list, so a view may have no file to take its columns from.
_SIDE_TABLES = {
    "rejects": "'' AS source, '' AS source_file, 0::BIGINT AS line, '' AS reason",
    "skipped": "'' AS source, '' AS source_file, '' AS reason",
}
# One file for each training run. Runs belong to no snapshot, so every snapshot's catalog shows them all.
RUN_VIEWS = {
    "runs": "'' AS run, '' AS snapshot, '' AS proposal",
    "losses": "'' AS run, '' AS domain, 0::BIGINT AS step, 0::DOUBLE AS loss",
    "loss_trends": "'' AS run, '' AS domain, '' AS trend",
    "loss_events": "'' AS run, '' AS domain, '' AS kind",
    "run_scores": "'' AS run, '' AS skill, 0::DOUBLE AS score",
}


def attach(db: duckdb.DuckDBPyConnection, store: Store, state: State, schema: str = "main") -> None:
    """Adds `documents`, `rejects` and a view of each stage's table, all in one schema."""
    views = {}
    shards = [shard.outputs for _, shard in state.shards()]
    for name in [name for name in shards[0] if all(name in outputs for outputs in shards)]:
        uneven = getattr(STAGES.get(name), "uneven", False)
        views[name] = f"FROM {scan(store, [outputs[name].files['table'] for outputs in shards], uneven=uneven)}"
    for name, scopes in state.whole.items():
        per = getattr(STAGES.get(name), "per", None)
        tables = {scope: output.files["table"] for scope, output in scopes.items() if "table" in output.files}
        named = "SELECT {} AS mixture, * " if per == "mixture" else ""
        parts = [f"{named.format(literal(scope))}FROM {scan(store, [table])}" for scope, table in tables.items()]
        if parts:
            views[name] = " UNION ALL BY NAME ".join(parts)
    parcels = [parcel.outputs["extracted"] for partition in state.partitions.values() for parcel in partition.parcels]
    for name, columns in _SIDE_TABLES.items():
        found = [output.files[name] for output in parcels if name in output.files]
        views[name] = f"FROM {scan(store, found)}" if found else f"SELECT {columns} LIMIT 0"
    for name, columns in RUN_VIEWS.items():
        folder = store.root / "runs" / name
        files = f"read_parquet({literal(glob.escape(str(folder)) + '/*.parquet')}, hive_partitioning = false)"
        views[name] = f"FROM {files}" if any(folder.glob("*.parquet")) else f"SELECT {columns} LIMIT 0"
    edits = [name for name in reversed(EDITS) if name in views]
    views["released"] = _RELEASED.format(
        schema=schema,
        edited=", ".join(f"{name}_edits.text" for name in edits),
        edits=" ".join(f"LEFT JOIN (FROM {schema}.{e} WHERE text NOT NULL) {e}_edits USING (doc_id)" for e in edits),
    )
    views["documents"] = _DOCUMENTS.format(schema=schema)
    db.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
    for name, query in views.items():
        db.execute(f'CREATE VIEW {schema}."{name}" AS {query}')


def open_catalog(store: Store, snapshot: str = "latest") -> duckdb.DuckDBPyConnection:
    """A private, in-memory catalog of any snapshot."""
    snapshots = Snapshots(store)
    found = snapshots.find(snapshot)
    snapshots.require_data(found)
    db = connect()
    attach(db, store, snapshots.state(found))
    return db


def publish_catalog(project: Project, snapshot: Snapshot) -> None:
    """Writes a new file and moves the link to it, so that a notebook holding the old one blocks nothing."""
    path = project.store.root / "catalogs" / f"catalog_{uuid.uuid4().hex[:12]}.duckdb"
    path.parent.mkdir(exist_ok=True)
    with connect(str(path)) as db:
        db.begin()
        attach(db, project.store, Snapshots(project.store).state(snapshot))
        db.commit()
    link_atomically(project.root / CATALOG, path)
    for old in path.parent.iterdir():
        if old != path and old.is_file():
            old.unlink()
