"""Annotation quality, and the health of a dataset."""
