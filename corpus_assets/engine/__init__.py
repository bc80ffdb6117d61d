"""Decides what is stale and runs it. Dagster orders, records and displays; the fingerprints here decide."""
