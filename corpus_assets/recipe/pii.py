"""A domain's `pii` section."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from corpus_assets.recipe.base import Section, Share, Words
from corpus_assets.recipe.compliance import Entries, Said
from corpus_assets.recipe.rules import Profile

Kind = Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]

KINDS = (
    *("NAME", "PHONE", "EMAIL", "ID_CARD", "BANK_CARD", "ADDRESS", "IP"),
    *("PASSPORT", "PLATE", "HANDLE", "SSN", "IBAN", "SECRET"),
)


class Recogniser(Section):
    """An identifier of your own, such as a staff number."""

    pattern: Said
    """A regular expression for the identifier, with full-width characters written as ASCII."""
    context: Words = ()
    """Words of which one must stand shortly before it. Left out: it is masked wherever it stands."""

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        import regex

        try:
            if regex.compile(pattern).fullmatch(""):
                raise ValueError("matches empty text; make some part of it required")
        except regex.error as error:
            raise ValueError(f"is not a regular expression: {error}") from None
        return pattern


class Pii(Section):
    """How personal data is masked."""

    names: Literal["contact", "all"] = "contact"
    """`contact` masks a name that stands with an identifier or a cue; `all` masks every person."""
    strategy: Literal["replace", "generalize", "synthesize"] | None = None
    """What takes an identifier's place. Left out: conversations synthesise, and other text gets placeholders."""
    allow: Entries = ()
    """Values that stay as they are, such as a public help line; `@host` allows every address there."""
    recognizers: dict[Kind, Recogniser] = {}
    """Identifiers of your own, by the name of their placeholder."""
    keep: Words = ()
    """Kinds to leave unmasked, such as `IP`. The gate blocks each source that holds one, until it has a waiver."""
    dense_count: Annotated[int, Field(gt=0)] = 15
    """A document is dropped if it holds this many different identifiers, and they make up `dense_share` of it."""
    dense_share: Literal[False] | Share = 0.25
    """The share of a document's bytes from which it is dense with personal data; `false` drops none."""
    name_model: Said = "dslim/bert-base-NER"
    """The hub name or folder of the model that finds names outside Chinese text under `names: all`."""

    @field_validator("strategy", mode="before")
    @classmethod
    def _either_spelling(cls, value: object) -> object:
        return value.replace("ise", "ize") if isinstance(value, str) else value

    @field_validator("keep")
    @classmethod
    def _known_kinds(cls, kinds: tuple[str, ...]) -> tuple[str, ...]:
        for kind in kinds:
            if kind.upper() not in KINDS:
                raise ValueError(f"`{kind}` is not a kind of identifier. Known: {', '.join(KINDS)}.")
        return tuple(sorted({kind.upper() for kind in kinds}))

    def under(self, profile: Profile) -> "Pii":
        """With the profile's defaults for what the user left out."""
        return self.model_copy(update={"strategy": "synthesize"}) if profile == "chat" and not self.strategy else self
