"""Runs the probes of a symptom, or of the whole checklist, and ranks what they find."""

from collections.abc import Iterator
from dataclasses import dataclass

from corpus_assets.engine.catalog import open_catalog
from corpus_assets.engine.graph import STAGES
from corpus_assets.engine.survey import Survey
from corpus_assets.errors import listed
from corpus_assets.project import Project
from corpus_assets.store.snapshots import Snapshots
from corpus_assets.store.state import total
from corpus_assets.training.doctor.case import FEWEST, LIKELY, POSSIBLE, Case, Suspicion, beyond
from corpus_assets.training.doctor.symptoms import CHECKLIST, SYMPTOMS, symptom_named
from corpus_assets.training.records import all_runs, find_run

_PHASES = {"raw": "intake", "cleaned": "cleaning", "labeled": "labelling", "training_ready": "release"}
_MOST_REJECTS = 0.01


@dataclass(frozen=True)
class Diagnosis:
    snapshot: str
    symptom: str | None
    findings: list[Suspicion]
    """The likeliest cause first."""
    checklist: dict[str, int]
    """With no symptom, the number of findings in each phase."""
    unchecked: list[str]


def diagnose(
    project: Project, symptom: str | None = None, snapshot: str | None = None, run: str | None = None
) -> Diagnosis:
    """Given a run, it looks at that run's snapshot, and at no later run."""
    name, store = symptom_named(symptom) if symptom else None, project.store
    runs = all_runs(store)
    if run:
        runs = runs[: runs.index(find_run(store, run)) + 1]
    found = Snapshots(store).find(snapshot or (runs[-1].snapshot if run else "latest"))
    # Its probes read no document, and a snapshot whose data is gone is one of the things that they look for.
    readable = "latest" if name == "not-reproducible" else found.id
    with open_catalog(store, readable) as db:
        case = Case(project, found, db, runs[-1:] if run and name == "not-reproducible" else runs)
        phases = {name: SYMPTOMS[name].probes} if name else CHECKLIST
        by_phase = {phase: [one for probe in probes for one in probe(case)] for phase, probes in phases.items()}
        if not name:
            told = " ".join(one.message for findings in by_phase.values() for one in findings)
            for phase, one in _preflight(case):
                by_phase[phase] += [] if one.message in told else [one]
    findings = sorted((one for findings in by_phase.values() for one in findings), key=lambda one: -one.severity)
    counts = {} if name else {phase: len(findings) for phase, findings in by_phase.items()}
    return Diagnosis(found.id, name, findings, counts, case.unchecked)


def _preflight(case: Case) -> Iterator[tuple[str, Suspicion]]:
    """What no symptom asks about: unread records, the snapshot's own checks, and work that is out of date."""
    snapshots = Snapshots(case.project.store)
    partitions = snapshots.state(case.snapshot).partitions.values()
    read = total(output for partition in partitions for output in partition.outputs("extracted") or [])
    if (share := read["rejects"] / max(read["records"], 1)) > _MOST_REJECTS and read["rejects"] >= FEWEST:
        evidence = case.rows(
            "SELECT source, reason, count(*) AS records FROM rejects GROUP BY ALL ORDER BY 3 DESC, 1, 2 LIMIT 5"
        )
        message = f"{share:.1%} of the records could not be read. The view `rejects` lists them."
        key = f"sources.{evidence[0]['source']}"
        yield "intake", Suspicion("rejects", beyond(share, _MOST_REJECTS), message, key, evidence)
    for name, finding in case.snapshot.checks.items():
        if not finding.passed:
            stage = STAGES.get(name.partition(".")[0])
            phase = _PHASES[stage.layer] if stage else "release"
            yield phase, Suspicion(name, 2 * POSSIBLE, finding.message, None, finding.evidence[:5])
    if case.snapshot.id == snapshots.refs().latest and (stale := Survey(case.project).stale()):
        message = f"The release is behind the recipe or the sources, from {listed(stale, most=3)}. Run `corpus build`."
        yield "release", Suspicion("stale", LIKELY, message, None)
