"""The typed recipe, `corpus.yaml`. Nothing here imports more than pydantic, so every command may load it."""
