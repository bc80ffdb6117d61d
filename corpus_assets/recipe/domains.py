"""The `domains` section: how one kind of text is cleaned, deduplicated and masked."""

from __future__ import annotations

from pydantic import Field, model_validator

from corpus_assets.recipe.base import Name, Section, Words
from corpus_assets.recipe.dedup import Dedup
from corpus_assets.recipe.pii import Pii
from corpus_assets.recipe.rules import RULES, Limit, Profile, resolve_rules


class Domain(Section):
    """A kind of text with its own rules and its own weight in a mixture."""

    profile: Profile = "prose"
    """The default rules; `none` is for curated text: no rule, no line removed."""
    languages: Words = ()
    """The languages to keep, as ISO 639-1 codes. Left out: any."""
    route: dict[str, Name] = {}
    """For some languages, the domain that their documents join instead of this one."""
    rules: dict[str, Limit | bool] = Field(
        default_factory=dict, json_schema_extra={"propertyNames": {"enum": list(RULES)}}
    )
    """Limits over the profile's, by rule name; `false` turns a rule off."""
    dedup: Dedup = Dedup()
    """How alike two documents must be for one to go."""
    pii: Pii = Pii()
    """How personal data is masked."""

    @model_validator(mode="after")
    def _with_profile_defaults(self) -> Domain:
        self.__dict__.update(
            rules=resolve_rules(self.profile, self.rules),
            dedup=self.dedup.under(self.profile),
            pii=self.pii.under(self.profile),
        )
        return self
