"""A domain's `dedup` section."""

from typing import Annotated, Literal

from pydantic import Field

from corpus_assets.recipe.base import Section, Share
from corpus_assets.recipe.rules import Profile

Threshold = Annotated[Share, Field(ge=0.3)]


class Dedup(Section):
    """How alike two documents must be for one to go."""

    near: Literal[False] | Threshold = 0.8
    """The Jaccard similarity from which a document is a near-duplicate; `false` is exact only, as under `legal`."""

    def under(self, profile: Profile) -> "Dedup":
        """With the profile's defaults for what the user left out."""
        exact_only = profile == "legal" and "near" not in self.model_fields_set
        return self.model_copy(update={"near": False}) if exact_only else self


class Comparisons(Section):
    """What documents are compared with, across all domains."""
