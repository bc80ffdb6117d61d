"""Sensors: new deliveries, recipe edits and growing training logs."""
