"""Gathers the documents that a stage's inputs drop, whichever stages those are."""

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.state import drops_any
from corpus_assets.store.tables import read_table

_DECIDING = """
    SELECT table_name FROM duckdb_columns() WHERE column_name = 'drop_reason' AND NOT internal
    ORDER BY table_name = 'duplicates', table_name != 'eligible', table_name
"""


def gather_dropped(db: duckdb.DuckDBPyConnection) -> None:
    """Adds the table `dropped`. Of a document's reasons it holds the rules' first, and that of `duplicates` last."""
    parts = [
        f'SELECT doc_id::VARCHAR AS doc_id, drop_reason::VARCHAR AS drop_reason, {place} AS place FROM "{name}" '
        "WHERE drop_reason NOT NULL"
        for place, (name,) in enumerate(db.sql(_DECIDING).fetchall())
    ]
    db.execute(
        "CREATE TABLE dropped AS SELECT doc_id, arg_min(drop_reason, (place, drop_reason)) AS drop_reason "
        f"FROM ({' UNION ALL '.join(parts)}) GROUP BY doc_id"
    )


def dropped_ids(corpus: Corpus) -> pa.Array:
    """The eligible documents that an input drops. A shard's stats say whether its table is worth opening."""
    names = [output.files["table"] for output in corpus.outputs.values() if "table" in output.files]
    names = [name for name in names if "drop_reason" in pq.read_schema(corpus.store.path(name)).names]
    names += [
        output.files["table"]
        for shard in corpus.shards
        for stage, output in shard.outputs.items()
        if stage != "eligible" and drops_any(output.stats)
    ]
    ids = [read_table(corpus.store, name, ["doc_id", "drop_reason"]).drop_null()["doc_id"] for name in names]
    return pa.concat_arrays(
        [pa.array([], pa.large_string()), *(own.cast(pa.large_string()).combine_chunks() for own in ids)]
    )
