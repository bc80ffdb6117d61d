"""The catalog: DuckDB views over one snapshot. It holds no data of its own."""

from __future__ import annotations

import glob
import uuid
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, Any

import duckdb

from corpus_assets.stage.declare import EDITS
from corpus_assets.store.objects import Output, Store, link_atomically
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.state import State
from corpus_assets.store.views import connect, literal, scan, shard_starts, tables_read

if TYPE_CHECKING:
    from corpus_assets.project import Project

CATALOG = "catalog.duckdb"

# `turns` is the released text with a conversation's turn breaks still in it. Joined by place, which is cheaper than
# by `doc_id`; a POSITIONAL JOIN would read every text to find one.
_RELEASED = """
    SELECT x.doc_id, x.source, x.date, x.source_file, x.line, x.source_id, x.domain, x.language, s.kept, s.drop_reason,
           s.dup_id, s.dup_of, s.similarity, s.cluster_size, s.split,
           CASE WHEN s.kept THEN coalesce({texts}) END AS turns,
           s.tokens, x.meta::JSON AS meta, x.timestamp, x.url, x.title, x.label, x.roles, x.language_score
    FROM {extracted} x JOIN {selection} s ON s.file_row_number = {starts}[x.file_index::BIGINT + 1] + x.file_row_number
    {edits}
"""
_EDITS = (
    "LEFT JOIN (SELECT doc_id, text FROM {tables} WHERE text NOT NULL) {name}_edits ON {name}_edits.doc_id = x.doc_id"
)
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


def attach(
    db: duckdb.DuckDBPyConnection, store: Store, state: State, schema: str = "main", only: Collection[str] | None = None
) -> set[str]:
    """Adds `documents`, `rejects` and a view of each stage's table, all in one schema, and returns their names.

    Making a view looks at each of its files, so a caller that knows which it will read names them in `only`.
    """
    db.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
    views = _views(store, state, schema)
    wanted = views.keys() if only is None else {*only, *(["released"] if "documents" in only else [])}
    for name, query in views.items():
        if name in wanted:
            db.execute(f'CREATE VIEW IF NOT EXISTS {schema}."{name}" AS {query()}')
    return views.keys() & wanted


def open_catalog(store: Store, snapshot: str = "latest", query: str | None = None) -> duckdb.DuckDBPyConnection:
    """A private, in-memory catalog of any snapshot. Given a query, it may have only the views that this reads."""
    snapshots = Snapshots(store)
    found = snapshots.find(snapshot)
    snapshots.require_data(found)
    state, db = snapshots.state(found), connect()
    read = tables_read(db, query) if query else None
    attach(db, store, state, only=read if read is not None and read <= _views(store, state, "main").keys() else None)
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


def _views(store: Store, state: State, schema: str) -> dict[str, Callable[[], str]]:
    """What writes each view's query."""
    views: dict[str, Callable[[], str]] = {}
    shards = [shard.outputs for _, shard in state.shards()]
    for name in shards[0]:
        if all(name in outputs for outputs in shards):
            views[name] = partial(_of_shards, store, name, shards)
    for name, scopes in state.whole.items():
        if tables := {scope: output.files["table"] for scope, output in scopes.items() if "table" in output.files}:
            views[name] = partial(_of_scopes, store, name, tables)
    views |= {name: partial(_of_parcels, store, name, state) for name in _SIDE_TABLES}
    views |= {name: partial(_of_runs, store, name) for name in RUN_VIEWS}
    views["released"] = partial(_released, store, state, [name for name in reversed(EDITS) if name in views])
    return views | {"documents": partial(_DOCUMENTS.format, schema=schema)}


def _of_shards(store: Store, name: str, shards: list[dict[str, Output]]) -> str:
    uneven = name != "extracted" and bool(_declared(name, "uneven"))
    return f"FROM {scan(store, [outputs[name].files['table'] for outputs in shards], uneven=uneven)}"


def _of_scopes(store: Store, name: str, tables: dict[str, str]) -> str:
    named = "SELECT {} AS mixture, * " if "" not in tables and _declared(name, "per") == "mixture" else ""
    parts = [f"{named.format(literal(scope))}FROM {scan(store, [table])}" for scope, table in tables.items()]
    return " UNION ALL BY NAME ".join(parts)


def _of_parcels(store: Store, name: str, state: State) -> str:
    parcels = [parcel.outputs["extracted"] for partition in state.partitions.values() for parcel in partition.parcels]
    found = [output.files[name] for output in parcels if name in output.files]
    return f"FROM {scan(store, found)}" if found else f"SELECT {_SIDE_TABLES[name]} LIMIT 0"


def _of_runs(store: Store, name: str) -> str:
    folder = store.root / "runs" / name
    files = f"read_parquet({literal(glob.escape(str(folder)) + '/*.parquet')}, hive_partitioning = false)"
    return f"FROM {files}" if any(folder.glob("*.parquet")) else f"SELECT {RUN_VIEWS[name]} LIMIT 0"


def _released(store: Store, state: State, editors: list[str]) -> str:
    shards = [shard.outputs for _, shard in state.shards()]
    edited = {
        name: tables
        for name in editors
        if (tables := [outputs[name].files["table"] for outputs in shards if outputs[name].stats["edited"]])
    }
    return _RELEASED.format(
        texts=", ".join([*(f"{name}_edits.text" for name in edited), "x.text"]),
        extracted=scan(store, [outputs["extracted"].files["table"] for outputs in shards]),
        selection=scan(store, [state.whole["selection"][""].files["table"]]),
        starts=shard_starts(state),
        edits=" ".join(_EDITS.format(name=name, tables=scan(store, tables)) for name, tables in edited.items()),
    )


def _declared(stage: str, field: str) -> Any:
    """Importing the graph costs more than most queries, and the commonest views do without it."""
    from corpus_assets.engine.graph import STAGES

    return getattr(STAGES.get(stage), field, None)
