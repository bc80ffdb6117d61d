"""The keys of a source that say how to read its files."""

from corpus_assets.recipe.base import Section


class Fields(Section):
    """Which field of a record holds what."""

    text: str = "text"
    """The field with the document's text."""
    id: str = "id"
    """The field with the record's own id."""


class Reading(Section):
    """How to read some files."""

    fields: Fields = Fields()
    """Which field of a record holds what."""
