"""The keys that the compliance gate reads."""

import datetime as dt
import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, StringConstraints, ValidationInfo, field_validator, model_validator

from corpus_assets.recipe.base import Name, RecipeFile, Section
from corpus_assets.recipe.labels import LabelSet

TAKEDOWN_FILE = "takedowns.txt"

Use = Literal["commercial", "research"]
Item = Literal["license", "personal_data", "sensitive", "expiry", "region", "labels"]
Said = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Entries = Annotated[
    tuple[Said, ...],
    BeforeValidator(
        lambda value: value if isinstance(value, list | tuple) else [value], json_schema_input_type=list[str] | str
    ),
]


class Terms(Section):
    """The terms on which a source may be used."""

    license: str
    """An SPDX id or expression, `own` for text that is yours, or `per-record` if each record names its own."""
    license_field: Literal[False] | Said | None = None
    """The field with a record's own licence; `false` ignores it. Left out: `license`, `licence` or `licenses`."""
    expires: dt.date | None = None
    """The last day of the licensed period."""
    origin: Said | None = None
    """Who supplied it, or where it was fetched from, for the data card."""
    region: Said | None = None
    """Where the data was collected, such as `CN` or `EU`."""
    approval: Said | None = None
    """The record that allows its transfer, if its `region` is not the project's."""


class Waiver(Section):
    """A person's decision to release in spite of one item of the gate. It is printed on the data card."""

    item: Item
    """The item of the gate."""
    covers: Said
    """The one source that it applies to; for `labels`, the label set."""
    by: Said
    """The name of the person who answers for it."""
    reason: Said
    """Why the release may go ahead."""


class Takedowns(Section):
    """Documents that must leave, with their duplicates."""

    ids: Entries = ()
    """Each a `doc_id`, a record's own id, or `SOURCE:ID` where sources share ids."""
    urls: Entries = ()
    """The addresses of pages."""
    hashes: Entries = ()
    """The SHA-256 of a document's text, as `corpus takedown` prints it."""
    file: RecipeFile | None = None
    """A text file with one id, URL or hash a line. Left out: `takedowns.txt`, if it exists."""

    @field_validator("hashes")
    @classmethod
    def _are_hashes(cls, hashes: tuple[str, ...]) -> tuple[str, ...]:
        for place, value in enumerate(hashes, 1):
            if not re.fullmatch(r"(sha256:)?[0-9a-f]{64}", value, re.IGNORECASE):
                raise ValueError(f"entry {place} is not a SHA-256, which has 64 hex digits")
        return hashes

    @property
    def any(self) -> bool:
        return bool(self.ids or self.urls or self.hashes or self.file)


class Obligations(Section):
    """What the whole project answers to."""

    use: Use = "commercial"
    """What the model is for; decides which licences pass."""
    region: Said | None = None
    """Where the data is processed, such as `CN` or `EU`."""
    licenses: dict[Said, Use] = {}
    """The widest use allowed by each licence that the gate does not know, such as a contract of yours."""
    waivers: tuple[Waiver, ...] = ()
    """Decisions to release in spite of an item of the gate."""
    takedowns: Takedowns = Takedowns()
    """Documents that must leave, with their duplicates."""
    labels: dict[Name, LabelSet] = {}
    """Label sets, by name."""

    @model_validator(mode="before")
    @classmethod
    def _usual_takedowns(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, dict) and info.context and (info.context["root"] / TAKEDOWN_FILE).is_file():
            given = value.get("takedowns") or {}
            if isinstance(given, dict):
                return value | {"takedowns": {"file": TAKEDOWN_FILE} | given}
        return value
