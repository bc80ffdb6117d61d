"""Quality rules. A rule holds one signal to a limit, and its name is the drop reason."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from corpus_assets.errors import nearest
from corpus_assets.recipe.base import KeyProblem, Number, Section

Profile = Literal["prose", "technical", "legal", "code", "math", "chat", "none"]


class Limit(Section):
    """The range in which a signal passes."""

    min: Number | None = None
    """A document below this is dropped."""
    max: Number | None = None
    """A document above this is dropped."""


@dataclass(frozen=True)
class Rule:
    name: str
    signal: str
    bound: Literal["min", "max"]
    limits: Mapping[str, float]
    """The default for each profile that has the rule on."""
    help: str


RULES = {
    rule.name: rule
    for rule in (
        Rule(
            "too_short",
            "words",
            "min",
            {"prose": 20, "technical": 10, "legal": 10, "code": 3, "math": 5, "chat": 2},
            "Number of words; a Han or kana character is a word.",
        ),
        Rule(
            "few_letters",
            "letter_share",
            "min",
            {"prose": 0.3, "technical": 0.1, "legal": 0.2},
            "Share of the visible characters that are letters.",
        ),
        Rule(
            "repeated_lines",
            "repeated_line_share",
            "max",
            {"prose": 0.5},
            "Share of the text in lines that came earlier.",
        ),
        Rule(
            "looped",
            "loop_share",
            "max",
            {"prose": 0.3, "technical": 0.6, "legal": 0.6, "math": 0.6},
            "Share of the words in a phrase that repeats back to back.",
        ),
    )
}


def resolve_rules(profile: Profile, given: Mapping[str, Limit | bool]) -> dict[str, Limit | bool]:
    """Every rule, with the user's limits laid over the profile's; `False` where it is off."""
    for name in given:
        if name not in RULES:
            raise KeyProblem(f"unknown rule. {nearest(name, RULES)}", "rules", name)
    return {name: _resolve(rule, profile, given.get(name, profile in rule.limits)) for name, rule in RULES.items()}


def _resolve(rule: Rule, profile: Profile, given: Limit | bool) -> Limit | bool:
    if given is False:
        return False
    bounds: dict[str, float] = {rule.bound: rule.limits[profile]} if profile in rule.limits else {}
    bounds |= {} if given is True else given.model_dump(exclude_none=True)
    limit = Limit(**bounds)
    if not bounds:
        raise KeyProblem(f"profile `{profile}` has no limit for it: give `{rule.bound}`", "rules", rule.name)
    if limit.min is not None and limit.max is not None and limit.min > limit.max:
        raise KeyProblem("`min` is above `max`, so no document could pass", "rules", rule.name)
    return limit
