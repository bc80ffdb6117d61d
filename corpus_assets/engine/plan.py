"""What a build would redo, why, and at what cost."""

from dataclasses import dataclass, replace
from typing import Any

from corpus_assets.engine.causes import Comparison
from corpus_assets.engine.graph import SNAPSHOT, STAGES
from corpus_assets.engine.preflight import Estimate, estimate, run_guards
from corpus_assets.engine.snapshot import all_causes, since_latest
from corpus_assets.engine.survey import Keys, Survey
from corpus_assets.errors import CorpusError
from corpus_assets.stage.compute import Inline
from corpus_assets.stage.declare import CorpusStage, Scope


@dataclass(frozen=True)
class Reason:
    asset: str
    partitions: list[str]
    cause: str


@dataclass(frozen=True)
class Plan:
    stale: Keys
    causes: list[Reason]
    """Against the latest snapshot. An asset has one entry for each group of partitions with the same causes."""
    mixtures: dict[str, dict[str, dict[str, Any]]]
    """By mixture and domain. While `selection` is stale, from the last snapshot's counts."""
    estimate: Estimate
    notes: list[str]
    """What would stop the build, and advice."""


def make_plan(survey: Survey) -> Plan:
    stale = survey.stale()
    comparison = since_latest(survey) if stale else None
    reasons = []
    for asset, keys in stale.items():
        groups: dict[str, list[str]] = {}
        for key in keys or [""]:
            groups.setdefault(cause_text(comparison, asset, key), []).extend([key] if key else [])
        reasons += [Reason(asset, partitions, cause) for cause, partitions in groups.items()]
    notes = [
        f"The corpus has grown tenfold since `{pin}` was fitted. Consider `corpus refit {pin.split()[0]}`."
        for pin in survey.outgrown_pins()
    ]
    try:
        run_guards(survey.project)
    except CorpusError as error:
        notes.append(f"A build would be refused. {error}")
    mixtures = {}
    for name, mixture in survey.project.recipe.mixtures.items():
        if mixture.weights and abs((whole := sum(mixture.weights.values())) - 1) > 1e-9:
            notes.append(f"The weights of `{name}` add up to {whole:g}, so each was divided by that.")
        try:
            mixtures[name] = _domains(survey, comparison, name)
        except CorpusError as error:
            doubt = "By the last snapshot's counts, a" if "selection" in stale else "A"
            notes.append(f"{doubt} build would be refused. {error}")
    return Plan(stale, reasons, mixtures, estimate(survey), notes)


def _domains(survey: Survey, comparison: Comparison | None, name: str) -> dict[str, dict[str, Any]]:
    settled = survey.settled()
    if made := (settled or survey.state).whole.get("mixture", {}).get(name):
        return dict(made.stats["domains"])
    stage, scope, whole = STAGES["mixture"], Scope(mixture=name), survey.whole
    assert isinstance(stage, CorpusStage)
    if "augmented" not in whole.state.whole:
        if comparison is None or comparison.before.recipe["domains"].keys() != survey.project.recipe.domains.keys():
            return {}
        before = comparison.before
        if not comparison.before_stages.keys() >= {*stage.inputs}:
            return {}
        made = before.whole["mixture"].get(name)
        if made and stage.values(before.recipe, scope) == stage.values(survey.state.recipe, scope):
            return dict(made.stats["domains"])
        whole = replace(whole, state=before)
    from corpus_assets.mixing.mixture import forecast
    from corpus_assets.store.views import connect

    corpus = whole.corpus(stage, scope, Inline(), connect)
    return forecast(corpus=corpus, settings=stage.settings_for(survey.project.recipe, scope))


def cause_text(comparison: Comparison | None, asset: str, key: str, otherwise: str = "not in the store") -> str:
    if comparison is None:
        return "first build"
    causes = all_causes(comparison) if asset == SNAPSHOT.name else comparison.causes(asset, key)
    texts = list(dict.fromkeys(cause.text for cause in causes))
    return "; ".join(texts[:3]) + (f"; and {len(texts) - 3} more" if texts[3:] else "") or otherwise
