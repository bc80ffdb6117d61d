"""A domain's `rules`: the user's limits and own rules, laid over those of its profile or presets."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializerFunctionWrapHandler, model_serializer

from corpus_assets.errors import nearest
from corpus_assets.recipe.base import KeyProblem, Number, Section, Share
from corpus_assets.recipe.rules import BLOCKED_URL, PRESETS, RULES, SENSITIVE, WRONG_LANGUAGE, Bounds, Profile
from corpus_assets.recipe.signals import SCORED, SIGNALS

DEFAULT_PRESET = "default"
# Drop reasons that other parts give.
_TAKEN = (
    WRONG_LANGUAGE,
    BLOCKED_URL,
    "exact_duplicate",
    "near_duplicate",
    "spliced_duplicate",
    "contaminated",
    "protected",
    "dropped_by_user",
)


def _year(value: Any) -> Any:
    """A date counts as a year with a fraction, like the signal `year`."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        value = dt.date.fromisoformat(value)
    return value.year + (value.timetuple().tm_yday - 1) / 366 if isinstance(value, dt.date) else value


Bound = Annotated[Number, BeforeValidator(_year, json_schema_input_type=float | str)]


class Limit(Section):
    """The range in which a signal passes, or a condition of your own."""

    min: Bound | None = None
    """A document below this is dropped."""
    max: Bound | None = None
    """A document above this is dropped."""
    signal: str | None = None
    """For a rule of your own, the signal or classifier to hold to `min` and `max`. Left out: the rule's name."""
    drop_if: str | None = None
    """For a rule of your own, a SQL condition over signals, scores and fields such as `url` and `meta`."""
    expected: Share | None = None
    """The share of the domain that it may hit before a check warns. Left out: 5% for most rules."""
    late: bool | None = None
    """Whether it waits for model scores. This is worked out from what the rule reads."""

    @model_serializer(mode="wrap")
    def _brief(self, dump: SerializerFunctionWrapHandler) -> Any:
        return {name: value for name, value in dump(self).items() if value is not None or name in ("min", "max")}


Rules = dict[str, Limit | bool]


def rules_on(rules: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The resolved rules that are on, as JSON, whether they come typed or as JSON."""
    return {name: rule.model_dump() if isinstance(rule, Limit) else rule for name, rule in rules.items() if rule}


def names_read(name: str, rule: Mapping[str, Any]) -> set[str]:
    """The signal of a rule, or every name in its SQL that may be a column."""
    if rule.get("drop_if"):
        return set(re.findall(r"(?<![.\w])\w+", re.sub(r"'[^']*'", "", rule["drop_if"]).lower()))
    return {rule.get("signal") or RULES[name].signal}


def resolve_rules(
    profile: Profile,
    presets: Sequence[str],
    given: Rules,
    *,
    signals: Collection[str],
    classifiers: Collection[str],
    implied: Mapping[str, Bounds],
) -> Rules:
    """The product's own rules, `False` where they are off, and then those that a preset or the user adds."""
    usual: dict[str, Bounds] = {
        name: {rule.bound: rule.limits[profile]} for name, rule in RULES.items() if profile in rule.limits
    }
    base: dict[str, Bounds] = {name: usual[name] for name in SENSITIVE if name in usual}
    for preset in presets:
        if preset != DEFAULT_PRESET and preset not in PRESETS:
            raise KeyProblem(f"unknown preset `{preset}`. {nearest(preset, [DEFAULT_PRESET, *PRESETS])}", "preset")
        base |= PRESETS.get(preset, usual)
    base |= implied
    listed = [name for name, rule in RULES.items() if rule.catches or name in base or name in given]
    resolved: Rules = {}
    for name in dict.fromkeys([*listed, *base, *given]):
        wanted = given.get(name, name in base)
        values = dict(base.get(name) or usual.get(name) or {})
        limit = Limit(**values | (wanted.model_dump(exclude_none=True) if isinstance(wanted, Limit) else {}))
        limit = _own(name, limit, [*SIGNALS, *signals, *classifiers]) if name not in RULES else _built_in(name, limit)
        if wanted is False:
            resolved[name] = False
            continue
        _require_bounds(name, limit, profile)
        late = not names_read(name, limit.model_dump()).isdisjoint([*SCORED, *classifiers])
        resolved[name] = limit.model_copy(update={"late": late or None})
    return resolved


def _built_in(name: str, limit: Limit) -> Limit:
    if limit.signal or limit.drop_if:
        raise KeyProblem("this rule is built in: give `min` or `max`, or name your own rule otherwise", "rules", name)
    return limit


def _own(name: str, limit: Limit, signals: Sequence[str]) -> Limit:
    if name in _TAKEN:
        hint = {WRONG_LANGUAGE: "set `languages`", BLOCKED_URL: "set `block_urls`"}.get(name, "choose another name")
        raise KeyProblem(f"this drop reason is not a rule: {hint}", "rules", name)
    if not (limit.drop_if or limit.signal or name in signals):
        raise KeyProblem(f"unknown rule. {nearest(name, RULES)} A rule of your own needs `drop_if`.", "rules", name)
    if not re.fullmatch(r"\w{1,60}", name):
        raise KeyProblem("a rule's name has up to 60 letters, digits and `_`", "rules", name)
    if limit.drop_if:
        if limit.signal or limit.min is not None or limit.max is not None:
            raise KeyProblem("give `drop_if`, or a signal with `min` or `max`, not both", "rules", name)
        return limit
    signal = limit.signal or name
    if signal not in signals or signal == "sensitive":
        raise KeyProblem(f"unknown signal. {nearest(signal, set(signals) - {signal})}", "rules", name, "signal")
    return limit.model_copy(update={"signal": signal})


def _require_bounds(name: str, limit: Limit, profile: Profile) -> None:
    if limit.min is None and limit.max is None and not limit.drop_if:
        bound = f"`{RULES[name].bound}`" if name in RULES else "`min` or `max`"
        raise KeyProblem(f"profile `{profile}` has no limit for it: give {bound}", "rules", name)
    if limit.min is not None and limit.max is not None and limit.min > limit.max:
        raise KeyProblem("`min` is above `max`, so no document could pass", "rules", name)
