"""Finds duplicates across the whole corpus, and chooses what is kept."""
