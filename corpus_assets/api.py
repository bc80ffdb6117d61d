"""Planning and building from Python. The terminal calls these too.

A script that builds needs the usual `if __name__ == "__main__":` guard, since workers are processes.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corpus_assets.engine.graph import PARTITIONED, SNAPSHOT, STAGES, reads_partitions, upstream
from corpus_assets.engine.plan import Plan, make_plan
from corpus_assets.engine.preflight import run_guards
from corpus_assets.engine.survey import Keys, Survey
from corpus_assets.engine.targets import Targets, prepare
from corpus_assets.errors import CorpusError, listed, nearest
from corpus_assets.project import Project


@dataclass(frozen=True)
class Built:
    snapshot: str | None
    """None if the build was narrowed and left something stale."""
    release: str | None
    """The folder of the recipe's first mixture."""
    recomputed: Keys
    releases: dict[str, str] = field(default_factory=dict)
    """The folder of each mixture."""
    warnings: list[str] = field(default_factory=list)


def plan(folder: str | Path = ".") -> Plan:
    """What a build would redo and why."""
    return make_plan(Survey(Project.open(folder)))


def build(
    folder: str | Path = ".",
    *,
    sources: Collection[str] = (),
    since: str | None = None,
    until: str | None = None,
    assets: Collection[str] = (),
    message: str = "",
    workers: int = 0,
    scheduler: str = "",
    progress: bool = False,
) -> Built:
    """Materialises what is stale, as a Dagster run. Dagster is not even imported when nothing is."""
    project = Project.open(folder)
    run_guards(project)
    survey = Survey(project)
    targets = _targets(survey, sources, since, until, assets)
    narrowed = targets != Targets()
    recomputed: Keys = {}
    if not survey.settled():
        from corpus_assets.resources.pool import Pool

        compute = {"workers": workers, "scheduler": scheduler, "progress": progress}
        # Dagster writes events for every selected asset and check, whether it then runs or not.
        stale = {*survey.stale(), SNAPSHOT.name}
        targets = targets if narrowed else Targets(stale)
        with Pool(workers) as pool:
            if not (scheduler or project.recipe.scheduler):  # workers load their libraries while Dagster loads its own
                prepare(pool, survey, targets)
            recomputed = _launch(project, targets, message, compute)
        survey = Survey(project)
    snapshot = survey.settled() if narrowed else survey.snapshots.find()
    if snapshot is None:
        return Built(None, None, recomputed)
    folders = {name: str(project.store.release_folder(r.stats["folder"])) for name, r in snapshot.releases.items()}
    warnings = [finding.message for finding in snapshot.checks.values() if not finding.passed]
    return Built(snapshot.id, next(iter(folders.values())), recomputed, folders, warnings)


def _targets(
    survey: Survey, sources: Collection[str], since: str | None, until: str | None, assets: Collection[str]
) -> Targets:
    for kind, names, known in (("source", sources, survey.project.recipe.sources), ("asset", assets, STAGES)):
        for name in names:
            if name not in known:
                raise CorpusError(f"There is no {kind} `{name}`. {nearest(name, known)}")
    if not (sources or since or until):
        return Targets(upstream(*assets)) if assets else Targets()
    keys = [
        key
        for key, partition in survey.partitions.items()
        if (not sources or partition.source in sources)
        and (not (since or until) or (since or "0") <= partition.date <= (until or "9"))
    ]
    if not keys:
        raise CorpusError(f"No partition fits. There are: {listed(survey.partitions, most=20)}.")
    wanted = upstream(*assets) if assets else set(STAGES)
    if not assets and any(key not in keys for stale in survey.stale().values() for key in stale):
        wanted = {name for name in wanted if name in PARTITIONED or not reads_partitions(name)}
    return Targets(wanted, keys)


def _launch(project: Project, targets: Targets, message: str, compute: dict[str, Any]) -> Keys:
    import dagster as dg

    from corpus_assets.assets.events import RECOMPUTED
    from corpus_assets.assets.jobs import BUILD, run_config, selection
    from corpus_assets.assets.launch import run_here
    from corpus_assets.assets.pipeline import pipeline
    from corpus_assets.definitions import resources
    from corpus_assets.resources.compute import ComputeResource

    # Defined with its selection, since narrowing the whole job afterwards would build it twice.
    job = dg.define_asset_job(BUILD.name, selection(targets.assets))
    definitions = dg.Definitions([pipeline], jobs=[job], resources=resources(project.root, ComputeResource(**compute)))
    with project.store.locked():
        result = run_here(project, definitions, run_config(targets.partitions, message), by="terminal", alone=True)
    recomputed: Keys = {}
    for event in result.get_asset_materialization_events():
        made = event.materialization
        if RECOMPUTED in made.metadata and made.metadata[RECOMPUTED].value:
            recomputed.setdefault(made.asset_key.to_user_string(), []).extend(
                [made.partition] if made.partition else []
            )
    return recomputed
