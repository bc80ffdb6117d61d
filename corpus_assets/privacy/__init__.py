"""Masks personal data, and holds the gate that a release must pass."""
