"""Declares the stages from `text` to `eligible`."""

from dataclasses import dataclass

from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.rules import Limit, Profile
from corpus_assets.stage.declare import ShardStage, key


@dataclass(frozen=True)
class TextSettings:
    profile: Profile = key("domains.{domain}.profile")


@dataclass(frozen=True)
class VerdictSettings:
    rules: dict[str, Limit | bool] = key("domains.{domain}.rules")
    languages: tuple[str, ...] = key("domains.{domain}.languages")


@dataclass(frozen=True)
class EligibleSettings:
    decisions: RecipeFile | None = key("decisions")


TEXT = ShardStage(
    name="text",
    layer="cleaned",
    about="The text without its boilerplate lines. Only the documents that changed are stored again.",
    run="cleaning.boilerplate:remove_boilerplate",
    inputs=("extracted",),
    settings=TextSettings,
    counted=("lines_removed",),
)
SIGNALS = ShardStage(
    name="signals",
    layer="cleaned",
    about="Numbers that describe each document, measured once so that a threshold can change without reading text.",
    run="cleaning.signals:measure",
    inputs=("extracted", "text"),
    counted=("words",),
)
VERDICTS = ShardStage(
    name="verdicts",
    layer="cleaned",
    about="Every rule that fires on each document; the first is its drop reason.",
    run="cleaning.verdicts:judge",
    inputs=("extracted", "signals"),
    settings=VerdictSettings,
    counted=("drop_reason", "fired"),
    reads_text=False,
)
ELIGIBLE = ShardStage(
    name="eligible",
    layer="cleaned",
    about="Which documents go on, once the user's own keep and drop decisions overrule the verdicts.",
    run="cleaning.eligible:decide",
    inputs=("extracted", "verdicts"),
    settings=EligibleSettings,
    counted=("drop_reason", "decision"),
    reads_text=False,
)

STAGES = (TEXT, SIGNALS, VERDICTS, ELIGIBLE)
