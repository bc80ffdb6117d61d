"""Records a finished build as a snapshot, and makes it the one that the project's links and catalog show."""

from __future__ import annotations

import datetime as dt
import shutil
import subprocess
from pathlib import Path

import msgspec

import corpus_assets
from corpus_assets.engine.causes import Cause, Comparison, stage_records
from corpus_assets.engine.graph import STAGES
from corpus_assets.engine.survey import Survey
from corpus_assets.recipe.keys import changes
from corpus_assets.store.objects import canonical, digest, link_atomically
from corpus_assets.store.snapshots import Finding, Snapshot, Snapshots
from corpus_assets.store.state import State

_KINDS = {"delivery": "data", "code": "upgrade", "refit": "refit"}
_KINDS_BY_ASSET = {"extracted": "intake", "masked": "privacy", "duplicates": "dedup", "mixture": "mix"}


def since_latest(survey: Survey) -> Comparison | None:
    """The project as it stands, against its latest snapshot."""
    latest = survey.snapshots.latest()
    return (
        Comparison(survey.snapshots.state(latest, forgiving=True), latest.stages, survey.state, stage_records())
        if latest
        else None
    )


def all_causes(comparison: Comparison) -> list[Cause]:
    """Every cause of every change, and then the recipe changes and upgrades that altered no output."""
    causes = [
        cause
        for asset in comparison.after_stages
        if (keys := comparison.changed(asset)) is not None
        for key in keys or [""]
        for cause in comparison.causes(asset, key)
    ]
    edits = [
        Cause.of_change("snapshot", change) for change in changes(comparison.before.recipe, comparison.after.recipe)
    ]
    upgrades = [cause for asset in comparison.after_stages for cause in comparison.upgrade(asset)]
    first: dict[tuple[str, str], Cause] = {}
    for cause in (*causes, *edits, *upgrades):
        first.setdefault((cause.kind, cause.subject), cause)
    return list(first.values())


def run_checks(state: State, before: State | None, assets: list[str]) -> dict[str, Finding]:
    """By `asset.check`."""
    return {f"{name}.{check.name}": check.judge(state, before) for name in assets for check in STAGES[name].checks}


def record_snapshot(survey: Survey, message: str) -> None:
    state, parent = survey.state, survey.snapshots.latest()
    comparison = since_latest(survey)
    causes = all_causes(comparison) if comparison else []
    now = dt.datetime.now().astimezone()
    partitions = _store_partitions(survey)
    content = digest([parent and parent.id, state.recipe, partitions, state.whole])
    told = "; ".join(cause.text for cause in causes[:3]) + (f"; and {len(causes) - 3} more" if causes[3:] else "")
    snapshot = Snapshot(
        id=f"{state.recipe['name']}_{now:%Y%m%d}_{_kind(causes) if parent else 'initial'}_{content[:8]}",
        parent=parent.id if parent else None,
        time=now.isoformat(timespec="seconds"),
        message=message or told or ("built again" if parent else "first build"),
        product=corpus_assets.__version__,
        commit=_git_commit(survey.project.root),
        recipe=state.recipe,
        stages=stage_records(),
        partitions=partitions,
        whole=state.whole,
        checks=run_checks(state, comparison.before if comparison else None, list(STAGES)),
    )
    survey.snapshots.add(snapshot)
    survey.snapshots.save_refs(msgspec.structs.replace(survey.snapshots.refs(), latest=snapshot.id, basis=None))


def publish(survey: Survey) -> None:
    """The basis is saved last, so a build that dies in here is finished by the next."""
    from corpus_assets.engine.catalog import publish_catalog

    snapshot = survey.snapshots.find()
    if not all(survey.store.path(name).exists() for name in snapshot.partitions.values()):  # lost, and repaired
        _store_partitions(survey)
    links = survey.project.root / "releases"
    for name, release in snapshot.releases.items():
        link_atomically(links / name, survey.store.release_folder(release.stats["folder"]))
    for link in links.iterdir():
        if link.is_symlink() and link.name not in snapshot.releases:
            link.unlink()
    publish_catalog(survey.project, snapshot)
    drop_old_releases(survey.snapshots)
    survey.snapshots.save_refs(msgspec.structs.replace(survey.snapshots.refs(), basis=survey.basis))


def drop_old_releases(snapshots: Snapshots) -> None:
    """Only the latest and the tagged releases stay packed; `restore` gives back any other."""
    kept = [snapshots.find(name) for name in ("latest", *snapshots.refs().tags)]
    folders = {release.stats["folder"] for snapshot in kept for release in snapshot.releases.values()}
    for folder in (snapshots.store.root / "releases").iterdir():
        if folder.name not in folders:
            shutil.rmtree(folder, ignore_errors=True)


def _store_partitions(survey: Survey) -> dict[str, str]:
    return {key: survey.store.put(canonical(partition)) for key, partition in survey.state.partitions.items()}


def _kind(causes: list[Cause]) -> str:
    def kind(cause: Cause) -> str:
        if cause.kind != "recipe":
            return _KINDS[cause.kind]
        rule = cause.subject.startswith(("domains.", "decisions"))
        return _KINDS_BY_ASSET.get(cause.asset) or ("rules" if rule else "recipe")

    return "-".join(list(dict.fromkeys(map(kind, causes)))[:2]) or "rebuild"


def _git_commit(root: Path) -> str | None:
    if not shutil.which("git"):
        return None
    found = subprocess.run(["git", "-C", root, "rev-parse", "--verify", "HEAD"], capture_output=True, text=True)
    return found.stdout.strip() or None
