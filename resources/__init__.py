"""Dagster resources: the project, its compute and DuckDB."""
