"""The stages as Dagster assets: wiring and presentation only."""
