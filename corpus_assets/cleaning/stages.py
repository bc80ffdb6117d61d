"""Declares the stages from `text` to `eligible`, the pins that they use, and the lists for review."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from corpus_assets.cleaning.checks import CHECKS
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.cleaning import Boilerplate, Classifier, EntryList, Perplexity, PythonSignal
from corpus_assets.recipe.limits import names_read, rules_on
from corpus_assets.recipe.rules import Profile
from corpus_assets.recipe.signals import SIGNALS as KNOWN_SIGNALS
from corpus_assets.stage.declare import CorpusStage, PinStage, ShardStage, key

Tests = dict[str, dict[str, Any]]
"""Rules that are on, by name and in order, as JSON."""


def _tests(rules: Mapping[str, Any], *, late: bool) -> Tests:
    return {
        name: {what: value for what, value in rule.items() if what != "expected"}
        for name, rule in rules_on(rules).items()
        if bool(rule.get("late")) == late
    }


def _groups(rules: Mapping[str, Any], *among: str) -> list[str]:
    """Those of some groups of signals that a rule reads. Limits play no part, so changing one measures nothing."""
    read = {signal for name, rule in rules_on(rules).items() for signal in names_read(name, rule)}
    return sorted({KNOWN_SIGNALS[name].group for name in read & KNOWN_SIGNALS.keys()} & {*among})


def _line_presets(presets: list[str]) -> list[str]:
    return sorted({*presets} & {"c4", "fineweb"})


@dataclass(frozen=True)
class TemplateSettings:
    mine: bool = key("domains.{domain}.boilerplate.mine")
    share: float = key("domains.{domain}.boilerplate.share")


@dataclass(frozen=True)
class TextSettings:
    prose: bool = key("domains.{domain}.profile", through=lambda profile: profile == "prose")
    built_in: bool = key("domains.{domain}.boilerplate.built_in")
    phrases: EntryList = key("domains.{domain}.boilerplate.phrases")
    keep: EntryList = key("domains.{domain}.boilerplate.keep")
    mine: bool = key("domains.{domain}.boilerplate.mine")
    presets: list[str] = key("domains.{domain}.preset", through=_line_presets)


@dataclass(frozen=True)
class SignalSettings:
    code: bool = key("domains.{domain}.profile", through=lambda profile: profile == "code")
    groups: list[str] = key("domains.{domain}.rules", through=lambda rules: _groups(rules, "code", "preset"))
    keywords: dict[str, EntryList] = key("domains.{domain}.sensitive.keywords")
    own: dict[str, PythonSignal] = key("domains.{domain}.signals")


@dataclass(frozen=True)
class VerdictSettings:
    # As pairs, because a fingerprint sorts a mapping's keys, and the order of rules decides the drop reason.
    rules: list[tuple[str, dict[str, Any]]] = key(
        "domains.{domain}.rules", through=lambda rules: list(_tests(rules, late=False).items())
    )
    profile: Profile = key("domains.{domain}.profile")
    languages: tuple[str, ...] = key("domains.{domain}.languages")
    block_urls: EntryList = key("domains.{domain}.block_urls")


@dataclass(frozen=True)
class LanguageModelSettings:
    perplexity: Perplexity = key("domains.{domain}.perplexity")


@dataclass(frozen=True)
class ClassifierSettings:
    classifiers: dict[str, Classifier] = key("domains.{domain}.classifiers")


@dataclass(frozen=True)
class ScoreSettings:
    groups: list[str] = key("domains.{domain}.rules", through=lambda rules: _groups(rules, "syntax"))
    # Their pins hold what they are; these say where a model's folder is.
    perplexity: Perplexity = key("domains.{domain}.perplexity")
    classifiers: dict[str, Classifier] = key("domains.{domain}.classifiers")
    judge: str | None = key("domains.{domain}.sensitive.classifier")


@dataclass(frozen=True)
class EligibleSettings:
    rules: list[tuple[str, dict[str, Any]]] = key(
        "domains.{domain}.rules", through=lambda rules: list(_tests(rules, late=True).items())
    )
    quality: list[str] = key(
        "domains.{domain}.classifiers",
        through=lambda all: sorted(name for name, one in to_jsonable_python(all).items() if one["good"]),
    )
    decisions: RecipeFile | None = key("decisions")


@dataclass(frozen=True)
class ReviewSettings:
    boilerplate: dict[str, Boilerplate] = key("domains.*.boilerplate")


TEMPLATES = PinStage(
    name="templates",
    layer="cleaned",
    about="The lines that many different documents of a source share, mined from a sample, masked and pinned.",
    run="cleaning.templates:pin_templates",
    settings=TemplateSettings,
    per="source",
    sampled=lambda settings: settings.mine,
)
TEXT = ShardStage(
    name="text",
    layer="cleaned",
    about="The text without its boilerplate lines. Only the documents that changed are stored again.",
    run="cleaning.boilerplate:remove_boilerplate",
    version=2,
    inputs=("extracted", "templates"),
    settings=TextSettings,
    counted=("lines_removed",),
)
SIGNALS = ShardStage(
    name="signals",
    layer="cleaned",
    about="Numbers that describe each document, measured once so that a threshold can change without reading text.",
    run="cleaning.signals:measure",
    version=2,
    inputs=("extracted", "text"),
    settings=SignalSettings,
    counted=("words", "sensitive"),
    uneven=True,
)
VERDICTS = ShardStage(
    name="verdicts",
    layer="cleaned",
    about="Every cheap rule that fires on each document; the first is its drop reason.",
    run="cleaning.verdicts:judge",
    version=2,
    inputs=("extracted", "signals"),
    settings=VerdictSettings,
    counted=("drop_reason", "fired"),
    reads_text=False,
)
NGRAMS = PinStage(
    name="ngrams",
    layer="cleaned",
    about="A domain's language models, one for each language, with their frozen cut-offs.",
    run="cleaning.perplexity:pin_language_models",
    settings=LanguageModelSettings,
    per="domain",
    sampled=lambda settings: settings.perplexity.enabled,
)
CLASSIFIERS = PinStage(
    name="classifiers",
    layer="cleaned",
    about="A domain's classifiers, trained here or named on the hub, with their held-out figures.",
    run="cleaning.classifiers:pin_classifiers",
    settings=ClassifierSettings,
    per="domain",
    sampled=lambda settings: any(not one.model for one in settings.classifiers.values()),
    samples_all=True,
)
SCORES = ShardStage(
    name="scores",
    layer="cleaned",
    about="Perplexity, classifier scores and the syntax check, for the documents that the cheap rules passed.",
    run="cleaning.scores:score",
    inputs=("extracted", "text", "signals", "verdicts", "ngrams", "classifiers"),
    settings=ScoreSettings,
    gate="verdicts",
    uneven=True,
)
ELIGIBLE = ShardStage(
    name="eligible",
    layer="cleaned",
    about="Which documents go on: the verdicts and the rules on scores, unless the user has decided otherwise.",
    run="cleaning.eligible:decide",
    version=2,
    inputs=("extracted", "signals", "verdicts", "scores"),
    settings=EligibleSettings,
    counted=("drop_reason", "fired", "decision"),
    reads_text=False,
    checks=CHECKS,
)
NEW_TEMPLATES = CorpusStage(
    name="new_templates",
    layer="cleaned",
    about="For review: the 100 likeliest template lines that each source's newest text still holds.",
    run="cleaning.review:new_templates",
    inputs=("extracted", "text"),
    settings=ReviewSettings,
)
FLAGGED = CorpusStage(
    name="flagged",
    layer="cleaned",
    about="For review: the eligible documents that hold sensitive keywords.",
    run="cleaning.review:flagged",
    inputs=("extracted", "signals", "eligible", "excerpts"),
)

STAGES = (TEMPLATES, TEXT, SIGNALS, VERDICTS, NGRAMS, CLASSIFIERS, SCORES, ELIGIBLE, NEW_TEMPLATES, FLAGGED)
