"""Measures documents, and decides which are worth keeping."""
