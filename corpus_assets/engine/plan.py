"""What a build would redo, why, and at what cost."""

from dataclasses import dataclass

from corpus_assets.engine.causes import Comparison
from corpus_assets.engine.graph import SNAPSHOT
from corpus_assets.engine.preflight import Estimate, estimate, run_guards
from corpus_assets.engine.snapshot import all_causes, since_latest
from corpus_assets.engine.survey import Keys, Survey
from corpus_assets.errors import CorpusError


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
    return Plan(stale, reasons, estimate(survey), notes)


def cause_text(comparison: Comparison | None, asset: str, key: str, otherwise: str = "not in the store") -> str:
    if comparison is None:
        return "first build"
    causes = all_causes(comparison) if asset == SNAPSHOT.name else comparison.causes(asset, key)
    texts = list(dict.fromkeys(cause.text for cause in causes))
    return "; ".join(texts[:3]) + (f"; and {len(texts) - 3} more" if texts[3:] else "") or otherwise
