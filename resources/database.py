"""DuckDB for the whole-corpus assets."""

from dagster_duckdb import DuckDBResource

from corpus_assets.store.views import OFFLINE


def duckdb_resource() -> DuckDBResource:
    """In memory, over the store's Parquet: a database file would be locked by any notebook that had it open."""
    return DuckDBResource(database=":memory:", connection_config=OFFLINE)
