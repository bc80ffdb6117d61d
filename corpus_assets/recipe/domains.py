"""The `domains` section: how one kind of text is cleaned, deduplicated and masked."""

from __future__ import annotations

import re

from pydantic import Field, field_validator, model_validator

from corpus_assets.errors import nearest
from corpus_assets.recipe.base import KeyProblem, Name, Section, Words
from corpus_assets.recipe.cleaning import (
    Boilerplate,
    BoilerplateKey,
    Classifier,
    Entries,
    EntryList,
    Perplexity,
    PerplexityKey,
    Sensitive,
    SignalKey,
)
from corpus_assets.recipe.dedup import Dedup
from corpus_assets.recipe.languages import language_code
from corpus_assets.recipe.limits import DEFAULT_PRESET, Rules, resolve_rules
from corpus_assets.recipe.pii import Pii
from corpus_assets.recipe.rules import RULES, Profile
from corpus_assets.recipe.signals import FIELDS, SIGNALS


class Domain(Section):
    """A kind of text with its own rules and its own weight in a mixture."""

    profile: Profile = "prose"
    """The default rules; `none` is for curated text: no rule, no line removed."""
    preset: Words = (DEFAULT_PRESET,)
    """Rule sets to use instead of the profile's: `gopher`, `c4`, `fineweb`, `popular`; `default` is the profile's."""
    languages: Words = ()
    """The languages to keep, as ISO 639-1 codes. Left out: any."""
    route: dict[str, Name] = {}
    """For some languages, the domain that their documents join instead of this one."""
    rules: Rules = Field(default_factory=dict, json_schema_extra={"propertyNames": {"examples": list(RULES)}})
    """Limits over the profile's, by rule name; `false` turns a rule off. Any other name is a rule of your own."""
    block_urls: Entries = EntryList()
    """Hosts, each with its subdomains, or the starts of URLs, whose documents are dropped: a list or a `.txt` file."""
    boilerplate: BoilerplateKey = Boilerplate()
    """Which whole lines are removed."""
    signals: dict[str, SignalKey] = {}
    """Signals of your own, by name, each as `file.py:function`."""
    perplexity: PerplexityKey = Perplexity()
    """The language model that scores each document."""
    classifiers: dict[str, Classifier] = {}
    """Models that score each document, by name. A rule of the same name sets the limit."""
    sensitive: Sensitive = Sensitive()
    """Keywords that flag a document, and the classifier that decides."""
    dedup: Dedup = Dedup()
    """How alike two documents must be for one to go."""
    pii: Pii = Pii()
    """How personal data is masked."""

    @field_validator("languages")
    @classmethod
    def _known_languages(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(language_code, names)))

    @field_validator("route")
    @classmethod
    def _known_routes(cls, route: dict[str, str]) -> dict[str, str]:
        return {language_code(name): domain for name, domain in route.items()}

    @model_validator(mode="after")
    def _with_profile_defaults(self) -> Domain:
        self._check_columns()
        judge = self.sensitive.classifier
        if judge and judge not in self.classifiers:
            raise KeyProblem(f"no such classifier. {nearest(judge, self.classifiers)}", "sensitive", "classifier")
        perplexity = self.perplexity.under(self.profile)
        for name in ("shuffled", "perplexity_outlier", "perplexity_tails"):
            if self.rules.get(name) and not perplexity.enabled:
                raise KeyProblem("this rule needs `perplexity: true` in its domain", "rules", name)
        if self.rules.get("sensitive") and not judge:
            raise KeyProblem("this rule needs `sensitive.classifier` in its domain", "rules", "sensitive")
        rules = resolve_rules(
            self.profile,
            self.preset,
            self.rules,
            signals=self.signals,
            classifiers=[name for name in self.classifiers if name != judge],
            implied={"sensitive": {"max": 0.5}} if judge else {},
        )
        self.__dict__.update(
            rules=rules,
            boilerplate=self.boilerplate.under(self.profile),
            perplexity=perplexity,
            dedup=self.dedup.under(self.profile),
            pii=self.pii.under(self.profile),
        )
        return self

    def _check_columns(self) -> None:
        taken = {*SIGNALS, *FIELDS, *RULES, "text", "domain"}
        for section, names in (("signals", self.signals), ("classifiers", self.classifiers)):
            for name in names:
                if not re.fullmatch(r"[^\W\d]\w{0,59}", name) or name != name.lower():
                    raise KeyProblem("this names a column: use lower-case letters, digits and `_`", section, name)
                if name in taken:
                    raise KeyProblem(f"the name is taken: try `{name}_score`", section, name)
                taken.add(name)
