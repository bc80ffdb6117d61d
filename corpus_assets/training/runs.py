"""Adds, scores, refreshes and removes training runs."""

import datetime as dt
import hashlib
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from corpus_assets.errors import CorpusError
from corpus_assets.project import Project
from corpus_assets.store.objects import file_digest
from corpus_assets.store.snapshots import Snapshots
from corpus_assets.training.records import (
    Run,
    Score,
    all_runs,
    delete_run,
    find_run,
    log_files,
    log_size,
    save_run,
    save_table,
)
from corpus_assets.training.scores import COLUMNS, compare_scores

_HEAD = 4096
_PACKED = (".gz", ".zst", ".bz2")


def add_run(
    project: Project,
    log: Path,
    snapshot: str,
    *,
    name: str | None = None,
    mixture: str | None = None,
    commit: str | None = None,
    batch_size: int | None = None,
    overwrite: bool = False,
) -> Run:
    """Adding the same log again reads what it has gained, and keeps all else that was recorded."""
    log, store = log.resolve(), project.store
    name = name or (log.name if log.is_dir() else Path(log.stem if log.suffix in _PACKED else log.name).stem)
    place = str(log.relative_to(project.root) if log.is_relative_to(project.root) else log)
    found = Snapshots(store).find(snapshot)
    with _changing(project):
        run = None if overwrite else next((run for run in all_runs(store) if run.name == name), None)
        if run and log.exists() and ((run.log, run.snapshot) != (place, found.id) or not _same_log(run, log)):
            raise CorpusError(
                f"There is already a run `{name}`, from another log or snapshot. Give this one a `--name`, "
                "or `--replace` that one."
            )
        mixture = found.mixture(mixture or (run.mixture if run else None))
        run = run or Run(
            name=name,
            added=dt.datetime.now(dt.UTC).isoformat(timespec="microseconds"),
            snapshot=found.id,
            mixture=mixture,
            commit=commit or _git_commit(log.parent) or _git_commit(project.root),
            evals={name: one["path"]["sha256"][:12] for name, one in found.recipe["evals"].items()},
            batch_size=found.recipe["mixtures"][mixture]["batch_size"],
            log=place,
        )
        given = {"mixture": mixture, "commit": commit or run.commit, "batch_size": batch_size or run.batch_size}
        return _read(project, replace(run, **given))


def grown_runs(project: Project) -> list[tuple[Run, int]]:
    """With their logs' sizes. A run whose log was deleted or overwritten keeps the losses that it has."""
    sizes = [(run, log_size(project.root / run.log)) for run in all_runs(project.store)]
    return [(run, size) for run, size in sizes if size > run.log_size and _same_log(run, project.root / run.log)]


def refresh_runs(project: Project) -> list[Run]:
    if not grown_runs(project):
        return []
    with _changing(project):
        return [_read(project, run) for run, _ in grown_runs(project)]


def score_run(
    project: Project,
    name: str,
    scores: Mapping[str, float],
    *,
    eval_version: str = "",
    prompts: str = "",
    scorer: str = "",
    lower_is_better: bool = False,
) -> Run:
    """Each of the three terms is a label or a file. A skill named for an evaluation set has that set's version."""
    version, prompts, scorer = (
        file_digest(path)[:12] if (path := project.root / term).is_file() else term
        for term in (eval_version, prompts, scorer)
    )
    with _changing(project):
        run = find_run(project.store, name)
        new = {
            skill: Score(value, version or run.evals.get(skill, ""), prompts, scorer, lower_is_better)
            for skill, value in scores.items()
        }
        save_run(project.store, run := replace(run, scores=run.scores | new))
    return run


def remove_run(project: Project, name: str) -> None:
    with _changing(project):
        delete_run(project.store, find_run(project.store, name).name)


@contextmanager
def _changing(project: Project) -> Iterator[None]:
    """Afterwards, all that depends on the set of runs is brought up to date."""
    from corpus_assets.engine.catalog import publish_catalog

    store, snapshots = project.store, Snapshots(project.store)
    with store.locked():
        try:
            yield
        finally:
            runs = all_runs(store)
            snapshots.save_refs(replace(snapshots.refs(), runs={run.name: run.snapshot for run in runs}))
            for place, run in enumerate(runs):
                save_table(store, "run_scores", run.name, compare_scores(run, runs[:place]), COLUMNS)
        publish_catalog(project, snapshots.find())


def _read(project: Project, run: Run) -> Run:
    from corpus_assets.training.logs import read_log
    from corpus_assets.training.panel import save_panel

    path, snapshot = project.root / run.log, Snapshots(project.store).load(run.snapshot)
    size = log_size(path)
    log = read_log(path, snapshot.recipe["domains"])
    run = replace(run, log_size=size, log_head=_head(path, size), restarted=log.restarted)
    save_panel(project.store, run, snapshot, log.losses)
    save_run(project.store, run)
    return run


def _head(path: Path, size: int) -> str:
    if path.is_dir():
        return "".join(file.name for file in log_files(path)[:1])
    with path.open("rb") as file:
        return hashlib.sha256(file.read(min(size, _HEAD))).hexdigest()


def _same_log(run: Run, path: Path) -> bool:
    return log_size(path) >= run.log_size and _head(path, run.log_size) == run.log_head


def _git_commit(folder: Path) -> str | None:
    if not shutil.which("git"):
        return None
    command = ["git", "-C", str(folder), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
