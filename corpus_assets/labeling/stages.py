"""Declares the stages of the labeled layer."""

from dataclasses import dataclass

from corpus_assets.labeling.checks import checks_of
from corpus_assets.recipe.labels import LabelSet
from corpus_assets.stage.declare import CorpusStage, key


@dataclass(frozen=True)
class LabelSettings:
    labels: dict[str, LabelSet] = key("labels")


def _of_labels(name: str, about: str, *inputs: str, feeds: tuple[str, ...] = ()) -> CorpusStage:
    return CorpusStage(
        name=name,
        layer="labeled",
        about=about,
        run=f"labeling.tables:{name}",
        version=2,
        inputs=inputs,
        feeds=feeds,
        settings=LabelSettings,
        checks=checks_of(name),
    )


TASK_STAGES = (
    _of_labels("votes", "Each label set's votes, tidied: one for each batch, item and annotator."),
    _of_labels("audits", "The votes that an auditor checked, with each error's kind, remedy and status.", "votes"),
    _of_labels("agreement_by", "Agreement by batch, week, label, annotator and pair.", "votes", "audits"),
    _of_labels("agreement", "Cohen's kappa, Fleiss' kappa and Krippendorff's alpha of each label set.", "agreement_by"),
    _of_labels("confusion", "Which labels are given to the same items.", "votes", "audits"),
    _of_labels("annotators", "Each annotator's valid labels, rework and errors.", "votes", "audits", "agreement_by"),
    _of_labels("batches", "The gate on each batch, and the guideline that it followed.", "votes", "agreement_by"),
    _of_labels("labels", "One label for each item, and whether it passed.", "votes", "audits", "batches"),
)
LABELED = _of_labels(
    "labeled",
    "The labels that passed, joined to their kept documents. These go into every release.",
    *("labels", "batches", "extracted", "text", "cuts", "masked", "selection"),
    feeds=("release",),
)
HEALTH = CorpusStage(
    name="health",
    layer="labeled",
    about="Each domain's lengths in tokens, fragments, bare titles, label conflicts, age and tokenizer coverage.",
    run="labeling.health:health",
    inputs=("extracted", "signals", "excerpts", "tokens", "selection", "tokenizer"),
    checks=checks_of("health"),
)
TOPICS = CorpusStage(
    name="topics",
    layer="labeled",
    about="Clusters in a sample of each domain's documents, with their top terms. Those under 1% are flagged.",
    run="labeling.topics:topics",
    inputs=("excerpts",),
)

STAGES = (*TASK_STAGES, LABELED, HEALTH, TOPICS)
