"""Gathers the documents that a stage's inputs drop, whichever stages those are."""

import duckdb

_DECIDING = """
    SELECT table_name FROM duckdb_columns() WHERE column_name = 'drop_reason' AND NOT internal AND table_name != ?
    ORDER BY table_name = 'duplicates', table_name != 'eligible', table_name
"""


def gather_dropped(db: duckdb.DuckDBPyConnection, *, besides: str = "") -> None:
    """Adds the table `dropped`. Of a document's reasons it holds the rules' first, and that of `duplicates` last."""
    parts = [
        f'SELECT doc_id::VARCHAR AS doc_id, drop_reason::VARCHAR AS drop_reason, {place} AS place FROM "{name}" '
        "WHERE drop_reason NOT NULL"
        for place, (name,) in enumerate(db.execute(_DECIDING, [besides]).fetchall())
    ]
    db.execute(
        "CREATE TABLE dropped AS SELECT doc_id, arg_min(drop_reason, (place, drop_reason)) AS drop_reason "
        f"FROM ({' UNION ALL '.join(parts)}) GROUP BY doc_id"
    )
