"""What documents are compared with: one another, evaluation sets and protected works."""

from typing import Annotated, Literal

from pydantic import Field

from corpus_assets.recipe.base import Count, Name, RecipeFile, Section, Share, Words
from corpus_assets.recipe.rules import Profile

NEAR = 0.8
Threshold = Annotated[Share, Field(ge=0.3)]


class Dedup(Section):
    """How alike two documents must be for one to go."""

    near: Literal[False] | Threshold = NEAR
    """The Jaccard similarity from which a document is a near-duplicate; `false` is exact only, as under `legal`."""
    spliced: Literal[False] | Annotated[Share, Field(ge=0.5)] = 0.9
    """A document goes if this share of its words is in paragraphs of kept ones. Off by default when exact only."""

    def under(self, profile: Profile) -> "Dedup":
        """With the profile's defaults for what the user left out."""
        near = False if profile == "legal" and "near" not in self.model_fields_set else self.near
        spliced = False if not near and "spliced" not in self.model_fields_set else self.spliced
        return self.model_copy(update={"near": near, "spliced": spliced})


class CrossDedup(Section):
    """Duplicates that lie in different domains."""

    across: Literal[False] | Threshold | None = None
    """The threshold for such a pair; `false` is exact only. Left out: the higher of the two domains' own."""


class EvalSet(Section):
    """Test items that must stay out of training. The usual field names are found without being named."""

    path: RecipeFile
    """A file of records, in any format that a source may have."""
    question: Words = ()
    """The fields that hold the question or prompt."""
    options: Words = ()
    """The field that lists the options, or one field for each."""
    answer: Words = ()
    """The field that holds the answer: its text, or the letter or number of an option."""


class ProtectedWorks(Section):
    """Texts whose passages must not be released."""

    path: RecipeFile
    """A text file that is one work, or a file of records with a work in each."""
    field: str = "text"
    """The field that holds a work."""
    min_words: Annotated[int, Field(ge=8)] = 30
    """The shortest passage that is removed. A work shorter than this is removed where it stands whole."""


class Comparisons(Section):
    """What documents are compared with, across all domains."""

    dedup: CrossDedup = CrossDedup()
    """Duplicates that lie in different domains."""
    evals: dict[Name, EvalSet] = {}
    """Evaluation sets, by name. A document that holds one of their items is dropped."""
    protected: dict[Name, ProtectedWorks] = {}
    """Lists of protected works, by name. The passages that match them are removed."""
    validation_tokens: Count = 1_000_000
    """The most validation tokens for one language of one domain."""
