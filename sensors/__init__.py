"""Sensors: new deliveries and recipe edits."""
