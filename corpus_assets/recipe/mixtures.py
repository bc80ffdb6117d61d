"""The `mixture` and `mixtures` sections."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from corpus_assets.recipe.base import Count, KeyProblem, Name, Number, Section, Share, Words


def _some_weight(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise ValueError("give at least one a weight above 0")
    return weights


Weights = Annotated[dict[Name, Annotated[Number, Field(ge=0)]], AfterValidator(_some_weight)]

PRESETS = {
    "general": {"web": 40, "books": 20, "code": 20, "qa": 10, "maths": 5, "other": 5},
    "code_heavy": {"web": 25, "books": 10, "code": 50, "qa": 5, "maths": 7, "other": 3},
    "maths_heavy": {"web": 30, "books": 10, "code": 20, "qa": 7, "maths": 30, "other": 3},
    "vertical": {"general": 60, "domain": 30, "instructions": 10},
}


class Phase(Section):
    """One stretch of a schedule."""

    share: Annotated[Share, Field(gt=0)]
    """Its share of the training tokens."""
    weights: Weights | None = None
    """The weights at its start. Left out: those at the end of the phase before, or the mixture's."""
    end_weights: Weights | None = None
    """The weights at its end, reached linearly. Left out: they do not move."""


class Within(Section):
    """How a domain's tokens are shared out. Give one of the two; what it does not name is left out."""

    sources: Weights | None = None
    """By source."""
    languages: Weights | None = None
    """By language."""

    @model_validator(mode="after")
    def _one_way(self) -> Within:
        if (self.sources is None) == (self.languages is None):
            raise ValueError("give `sources` or `languages`, and not both")
        return self

    @property
    def weights(self) -> dict[str, float]:
        return self.sources or self.languages or {}


class Mixture(Section):
    """What one release holds, and in what order."""

    kind: Literal["pretrain", "sft", "preference"] = "pretrain"
    """`pretrain` packs text end to end; the others pack whole conversations or pairs, with loss masks."""
    weights: Weights | None = None
    """Each domain's share of the tokens, as fractions, percentages or parts. Left out: every kept document once."""
    targets: Literal["natural", "temperature", "unimax", "general", "code_heavy", "maths_heavy", "vertical"] | None = (
        None
    )
    """Instead of `weights`: a way to work them out, or a preset."""
    temperature: Annotated[float, Field(gt=0)] = 2
    """For `targets: temperature`: a share goes by size to the power 1/T, so 2 is square-root smoothing."""
    groups: dict[str, Words] = {}
    """For a preset: the domains in each of its groups. Left out: by the domain's name, else by its profile."""
    within: dict[Name, Within] = {}
    """For some domains, weights of their sources or languages."""
    end_weights: Weights | None = None
    """The weights at the end of training, reached linearly."""
    schedule: tuple[Phase, ...] = ()
    """Phases in turn, such as a final annealing phase. Their shares add up to 1."""
    tokens: Count | None = None
    """The size of the release, such as `50M`. Left out: the most that repeats no domain."""
    steps: Count | None = None
    """Instead of `tokens`: training steps, with `batch_size`."""
    batch_size: Count | None = None
    """Samples in a step, over all ranks."""
    model_size: Count | None = None
    """Instead of `tokens`: the model's parameters, such as `1.5B`."""
    tokens_per_parameter: Annotated[float, Field(gt=0)] = 20
    """With `model_size`; 20 to 40 is usual."""
    sequence_length: Annotated[Count, Field(le=1 << 24)] = 4096
    """Tokens in a sample."""
    max_epochs: Annotated[float, Field(gt=0)] = 4
    """The most times that any document may be drawn."""
    block_tokens: Count = 32768
    """A longer document is cut into blocks, which are shuffled apart. Never less than a sample."""
    overlap: Annotated[int, Field(ge=0)] = 0
    """Tokens with which a domain's sample begins as its sample before ended."""
    truncate: Count | None = None
    """Cut a document after this many tokens, and mark the cut."""
    truncation_marker: str = " [...]"
    """The text that marks a cut."""
    validation: Annotated[Share, Field(lt=1)] = 0.005
    """The share of documents held out of training. Mixtures share one split, the largest that any asks for."""
    seed: Annotated[int, Field(ge=0)] = 42
    """Fixes the order of documents."""

    @model_validator(mode="after")
    def _consistent(self) -> Mixture:
        for group in (("tokens", "steps", "model_size"), ("weights", "targets"), ("end_weights", "schedule")):
            if len(given := [name for name in group if getattr(self, name)]) > 1:
                raise KeyProblem(f"give `{given[0]}` or `{given[1]}`, not both", given[1])
        if self.steps and not self.batch_size:
            raise KeyProblem("needs `batch_size`, the samples in a step", "steps")
        if self.targets == "unimax" and not self.budget:
            raise KeyProblem("UniMax shares out a budget: give `tokens`, `steps` or `model_size`", "targets")
        if self.schedule and abs((whole := sum(phase.share for phase in self.schedule)) - 1) > 1e-6:
            raise KeyProblem(f"the phases' shares add up to {whole:g}, not 1", "schedule")
        if self.overlap >= self.sequence_length:
            raise KeyProblem("must be less than `sequence_length`", "overlap")
        for name in ("overlap", "truncate"):
            if getattr(self, name) and self.kind != "pretrain":
                raise KeyProblem(f"a `{self.kind}` mixture splits no conversation, so this does not apply", name)
        for name in self.groups:
            if name not in (known := PRESETS.get(self.targets or "", {})):
                problem = f"the preset's groups are {', '.join(known)}" if known else "needs a preset in `targets`"
                raise KeyProblem(problem, "groups", name)
        return self

    @property
    def budget(self) -> int | None:
        """In tokens."""
        if self.steps and self.batch_size:
            return self.steps * self.batch_size * self.sequence_length
        return int(self.model_size * self.tokens_per_parameter) if self.model_size else self.tokens

    def named_domains(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each domain that it counts on, with the key that names it."""
        places: list[tuple[tuple[str, ...], Mixture | Phase]] = [((), self)]
        places += [(("schedule", str(place)), phase) for place, phase in enumerate(self.schedule)]
        for key, section in places:
            for field in ("weights", "end_weights"):
                yield from ((name, (*key, field, name)) for name, w in (getattr(section, field) or {}).items() if w)
        yield from ((name, ("within", name)) for name in self.within)
        yield from ((name, ("groups", group)) for group, names in self.groups.items() for name in names)
