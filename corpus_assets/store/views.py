"""DuckDB views over tables in the store."""

import glob
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import duckdb

from corpus_assets.store.objects import Store
from corpus_assets.store.state import State

# DuckDB would otherwise fetch an extension from the network when a query names one of its functions.
OFFLINE = {"autoinstall_known_extensions": "false"}


def connect(path: str = ":memory:") -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(path, config={**OFFLINE})
    connection.execute("SET enable_progress_bar = false")
    return connection


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def one_of(texts: Iterable[str]) -> str:
    """A list for `IN`. DuckDB tests it while it reads a file, and so skips the other columns of most rows."""
    return f"({', '.join(map(literal, texts)) or 'NULL'})"


def scan(store: Store, tables: Sequence[str], *, uneven: bool = False) -> str:
    """SQL that reads stored tables as one. `uneven` lets their columns differ, and costs a look at each."""
    # DuckDB takes a path as a glob, and a folder named like `year=2026` as a column.
    paths = ", ".join(literal(glob.escape(store.location(name))) for name in tables)
    return f"read_parquet([{paths}], hive_partitioning = false, union_by_name = {uneven})"


def rows(connection: duckdb.DuckDBPyConnection, query: str, *values: Any, **named: Any) -> list[dict[str, Any]]:
    found = connection.execute(query, named or values).fetchall()
    names = [column[0] for column in connection.description or ()]
    return [dict(zip(names, row, strict=True)) for row in found]


def look_up(connection: duckdb.DuckDBPyConnection, wanted: Sequence[dict[str, Any]], view: str, *columns: str) -> None:
    """Adds columns of a view to some rows, by their `doc_id`. A join would take in the whole view to find a few."""
    doc_ids = one_of({row["doc_id"] for row in wanted})
    query = f"SELECT doc_id, {', '.join(columns)} FROM {view} WHERE doc_id IN {doc_ids}"
    found = {row["doc_id"]: row for row in rows(connection, query)}
    for row in wanted:
        row.update(found.get(row["doc_id"]) or dict.fromkeys(columns))


def shard_starts(state: State) -> list[int]:
    """Where each shard's rows begin in `selection`, which has every document in shard order; and last, its length."""
    return list(accumulate((shard.outputs["extracted"].stats["documents"] for _, shard in state.shards()), initial=0))


def tables_read(connection: duckdb.DuckDBPyConnection, query: str) -> set[str] | None:
    """The tables that a SELECT names. None for a query that may reach others, such as `SHOW TABLES`."""
    (tree,) = connection.execute(f"SELECT json_serialize_sql({literal(query)})").fetchall()[0]
    if re.search(r'"error":true|"type":"(TABLE_FUNCTION|SHOW_REF)"', tree):
        return None
    return {name.lower() for name in re.findall(r'"table_name":"(.*?)"', tree)}
