"""A domain's `pii` section."""

from corpus_assets.recipe.base import Section
from corpus_assets.recipe.rules import Profile


class Pii(Section):
    """How personal data is masked."""

    allow: tuple[str, ...] = ()
    """Values that stay as they are, such as a public help line."""

    def under(self, profile: Profile) -> "Pii":
        """With the profile's defaults for what the user left out."""
        return self
