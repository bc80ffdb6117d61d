"""The immutable, content-addressed store, and the records that name what is in it."""
