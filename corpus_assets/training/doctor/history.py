"""Probes of what was recorded over time: runs, pins and the agreement of labels."""

from collections.abc import Iterator

from corpus_assets.errors import listed
from corpus_assets.store.pins import Pins
from corpus_assets.store.snapshots import Snapshots
from corpus_assets.training.doctor.case import CERTAIN, LIKELY, POSSIBLE, Case, Suspicion
from corpus_assets.training.scores import skills_hold


def skills(case: Case) -> Iterator[Suspicion]:
    if not (finding := skills_hold(case.runs)).passed:
        yield Suspicion("skills", 2 * POSSIBLE, finding.message, None, finding.evidence)


def snapshots(case: Case) -> Iterator[Suspicion]:
    history = Snapshots(case.project.store)
    if not case.runs:
        case.unchecked.append("Runs: none is recorded. `corpus runs add` binds one to its snapshot and commit.")
    for run in case.runs:
        if reason := history.refs().retired.get(run.snapshot):
            yield Suspicion("snapshot", CERTAIN, f"The data of run {run.name} is gone: {reason}.", None)
        elif run.snapshot != (latest := history.refs().latest):
            used, now = history.load(run.snapshot).releases[run.mixture], history.find().releases.get(run.mixture)
            if not now or now.stats["files"]["train.bin"] != used.stats["files"]["train.bin"]:
                message = (
                    f"Run {run.name} trained on other tokens than the latest release holds. Get them back with "
                    f"`corpus restore {run.snapshot} --to DIR`; `corpus diff {run.snapshot} {latest}` shows the change."
                )
                yield Suspicion("snapshot", LIKELY, message, None)


def pins(case: Case) -> Iterator[Suspicion]:
    """A fresh build gives the snapshot's bytes only with the snapshot's pins."""
    root = case.project.root
    locked = Pins(root).lock.pins
    if not locked:
        yield Suspicion("pins", CERTAIN, "corpus.lock is missing. Restore it from version control.", None)
    outputs = [(asset, scope, pin.output) for asset, scopes in locked.items() for scope, pin in scopes.items()]
    used = case.snapshot.whole
    if moved := [asset for asset, scope, output in outputs if used.get(asset, {}).get(scope, output) != output]:
        message = f"corpus.lock no longer pins the {listed(sorted(set(moved)))} of {case.snapshot.id}."
        yield Suspicion("pins", CERTAIN, f"{message} Check out the lock that it was built with.", None)
    present = {file.name[:12] for file in (root / "pinned").glob("*")}
    if lost := [asset for asset, _, output in outputs if {name[:12] for name in output.files.values()} - present]:
        message = f"pinned/ lacks files of {listed(sorted(set(lost)))}. Restore them from version control."
        yield Suspicion("pins", CERTAIN, message, None)


def commits(case: Case) -> Iterator[Suspicion]:
    for run in case.runs:
        if not run.commit:
            message = f"Run {run.name} records no commit of its code. Add its log again with `--commit`."
            yield Suspicion("commit", 3 * POSSIBLE, message, None)
        elif run.commit.endswith("-dirty"):
            yield Suspicion("commit", 4 * POSSIBLE, f"The code of run {run.name} had uncommitted changes.", None)


def guideline(case: Case) -> Iterator[Suspicion]:
    if not case.snapshot.recipe["labels"]:
        case.unchecked.append("Labelling: the snapshot has no `labels`.")
    for finding in case.failed("batches.guideline_is_current"):
        key = f"labels.{finding.evidence[0]['task']}.guideline"
        yield Suspicion("guideline", CERTAIN, finding.message, key, finding.evidence)


def decay(case: Case) -> Iterator[Suspicion]:
    for finding in case.failed("agreement_by.weeks_hold_up", "batches.batches_hold_up"):
        message = f"{finding.message} The guideline may not cover the newer items: audit them, and revise it."
        yield Suspicion("decay", LIKELY, message, f"labels.{finding.evidence[0]['task']}.guideline", finding.evidence)
