"""The whole recipe. Once validated it is fully resolved: every domain is listed and every default is filled in."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from corpus_assets.errors import nearest
from corpus_assets.recipe.augment import Augmentation
from corpus_assets.recipe.base import KeyProblem, Name, RecipeFile
from corpus_assets.recipe.compliance import Obligations
from corpus_assets.recipe.dedup import Comparisons
from corpus_assets.recipe.domains import Domain
from corpus_assets.recipe.keys import MAIN_MIXTURE
from corpus_assets.recipe.labels import with_label_sets
from corpus_assets.recipe.mixtures import Mixture
from corpus_assets.recipe.sources import Source


class Recipe(Comparisons, Obligations):
    """A corpus-assets project."""

    name: Name = "corpus"
    """Begins the name of every snapshot."""
    tokenizer: RecipeFile | str | None = Field(default=None, union_mode="left_to_right")
    """A hub name, a `tokenizer.json` or its folder. Left out: a byte-level BPE is trained on the corpus."""
    separator: str | None = None
    """The token that ends a document. Left out: the tokenizer's own."""
    chat_template: Literal["chatml"] | RecipeFile | None = None
    """A Jinja file, or `chatml`. Left out: the tokenizer's own, else ChatML."""
    vocab_size: int = Field(default=32768, ge=300, le=1 << 20)
    """The size of a tokenizer trained on the corpus."""
    store: str | None = Field(default=None, exclude=True)
    """The folder for everything built; one store serves one project. Left out: inside the project."""
    scheduler: str | None = Field(default=None, exclude=True)
    """A Dask scheduler to build on, such as `tcp://head:8786`. Left out: this machine's cores."""
    sources: dict[Name, Source] = Field(min_length=1)
    """Where the text comes from, by name."""
    domains: dict[Name, Domain] = {}
    """How each kind of text is treated, by name."""
    decisions: RecipeFile | None = None
    """A CSV file of documents to keep or drop whatever the rules say. Left out: `decisions.csv`, if it exists."""
    augment: dict[Name, Augmentation] = {}
    """Ways to make more training documents from kept ones, by name."""
    sensors: bool = Field(default=False, exclude=True)
    """Under `corpus ui`, build new deliveries and recipe edits as they appear."""
    mixture: Mixture | None = Field(default=None, exclude=True)
    """The short form of one mixture, named `main`."""
    mixtures: dict[Name, Mixture] = {}
    """Several named mixtures, each with its own release."""

    @model_validator(mode="before")
    @classmethod
    def _usual_files(cls, value: Any, info: ValidationInfo) -> Any:
        value = with_label_sets(value)
        if isinstance(value, dict) and info.context and (info.context["root"] / "decisions.csv").is_file():
            return {"decisions": "decisions.csv"} | value
        return value

    @field_validator("tokenizer", mode="before")
    @classmethod
    def _tokenizer_file(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, str) and info.context:
            if (info.context["root"] / value).is_dir():
                value = f"{value.rstrip('/')}/tokenizer.json"
            if value.endswith(".json") or value.startswith((".", "/", "~")):
                RecipeFile.model_validate(value, context=info.context)
        return value

    @model_validator(mode="after")
    def _resolve(self) -> Recipe:
        if self.mixture and self.mixtures:
            raise KeyProblem("give `mixture` or `mixtures`, not both", "mixture")
        sources = {
            name: source.model_copy(update={"domain": source.domain or name}) for name, source in self.sources.items()
        }
        fed = {source.domain for source in sources.values()}
        fed |= {other for name in fed if name in self.domains for other in self.domains[name].route.values()}
        mixtures = self.mixtures or {MAIN_MIXTURE: self.mixture or Mixture()}
        named: list[tuple[str, tuple[str, ...]]] = [
            (a.domain, ("augment", n, "domain")) for n, a in self.augment.items()
        ]
        for name, mixture in mixtures.items():
            where = ("mixture",) if self.mixture else ("mixtures", name)
            named += [(domain, (*where, *key)) for domain, key in mixture.named_domains()]
        for domain, key in named:
            if domain not in fed:
                raise KeyProblem(f"no source feeds the domain `{domain}`. {nearest(domain, fed)}", *key)
        # A domain may outlive its last source, but beside a domain that has no settings it is a misspelling.
        if (unset := fed - set(self.domains)) and (unfed := [name for name in self.domains if name not in fed]):
            raise KeyProblem(f"no source feeds this domain. {nearest(unfed[0], unset)}", "domains", unfed[0])
        domains = {name: self.domains.get(name) or Domain() for name in sorted(fed)}
        self.__dict__.update(sources=sources, domains=domains, mixtures=mixtures)
        return self
