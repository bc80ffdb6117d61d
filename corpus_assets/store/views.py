"""DuckDB views over tables in the store."""

import glob
from collections.abc import Sequence
from typing import Any

import duckdb

from corpus_assets.store.objects import Store

# DuckDB would otherwise fetch an extension from the network when a query names one of its functions.
OFFLINE = {"autoinstall_known_extensions": "false"}


def connect(path: str = ":memory:") -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(path, config={**OFFLINE})
    connection.execute("SET enable_progress_bar = false")
    return connection


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def scan(store: Store, tables: Sequence[str], *, uneven: bool = False) -> str:
    """SQL that reads stored tables as one. `uneven` lets their columns differ, and costs a look at each."""
    # DuckDB takes a path as a glob, and a folder named like `year=2026` as a column.
    paths = ", ".join(literal(glob.escape(store.location(name))) for name in tables)
    return f"read_parquet([{paths}], hive_partitioning = false, union_by_name = {uneven})"


def create_view(
    connection: duckdb.DuckDBPyConnection, store: Store, name: str, tables: Sequence[str], *, placed: bool = False
) -> None:
    place = ", file_index::INTEGER AS shard, file_row_number::INTEGER AS row" if placed else ""
    connection.execute(f'CREATE VIEW "{name}" AS SELECT *{place} FROM {scan(store, tables)}')


def rows(connection: duckdb.DuckDBPyConnection, query: str, *values: Any, **named: Any) -> list[dict[str, Any]]:
    found = connection.execute(query, named or values).fetchall()
    names = [column[0] for column in connection.description or ()]
    return [dict(zip(names, row, strict=True)) for row in found]
