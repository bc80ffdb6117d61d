"""The `labels` section: sets of labels that people or models gave to items."""

from corpus_assets.recipe.base import Section


class LabelSet(Section):
    """One set of labels."""

    path: str
    """The file of votes, relative to the recipe."""
    vendor: str | None = None
    """The outside firm or crowd that saw the text to label it. The gate then requires `confidentiality`."""
    confidentiality: str | None = None
    """The confidentiality agreement that binds the annotators, or why none is needed."""
