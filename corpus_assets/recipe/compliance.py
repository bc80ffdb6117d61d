"""The keys that the compliance gate reads."""

import datetime as dt
from typing import Literal

from corpus_assets.recipe.base import Section


class Terms(Section):
    """The terms on which a source may be used."""

    license: str
    """An SPDX id, or `own` for text that is yours."""
    expires: dt.date | None = None
    """The last day of the licensed period."""


class Obligations(Section):
    """What the whole project answers to."""

    use: Literal["commercial", "research"] = "commercial"
    """What the model is for; decides which licences pass."""
