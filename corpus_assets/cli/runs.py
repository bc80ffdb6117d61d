"""`runs`."""

from pathlib import Path
from typing import Any

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table, warn
from corpus_assets.project import Project, open_store
from corpus_assets.store.objects import Store
from corpus_assets.training.records import Run, all_runs, find_run, read_rows
from corpus_assets.training.runs import add_run, refresh_runs, remove_run, score_run
from corpus_assets.training.scores import read_scores, skills_hold

_MOST_EVENTS = 10


@click.group(invoke_without_command=True)
@common_options
@click.pass_context
def runs(context: click.Context) -> None:
    """Record training runs, and judge each domain's loss. Alone, it lists them."""
    if context.invoked_subcommand is None:
        context.invoke(list_runs)


@runs.command("list")
@common_options
def list_runs() -> None:
    """List the runs, oldest first."""
    store = open_store(folder())
    rows = read_rows(store, "runs", all_runs(store))
    if not emitted(rows):
        table([{name: row[name] for name in ("run", "snapshot", "steps", "trend", "proposal")} for row in rows])
        say("Next: corpus runs show RUN" if rows else "No run yet. Next: corpus runs add LOG --snapshot S", dim=True)


@runs.command()
@click.argument("log", type=click.Path(path_type=Path))
@click.option("--snapshot", required=True, help="The snapshot that it trained on.")
@click.option("--name", help="Left out: the file's.")
@click.option("--mixture", help="Left out: the recipe's first.")
@click.option("--commit", help="Of the training code. Left out: that of the log's repository, else the project's.")
@click.option("--batch-size", type=click.IntRange(1), help="Samples in a step, over all ranks. Left out: the recipe's.")
@click.option("--replace", "overwrite", is_flag=True, help="Replace another run of this name.")
@common_options
def add(log: Path, **options: Any) -> None:
    """Record a run from LOG: plain lines, JSONL, CSV, or a file or folder of TensorBoard events."""
    project = Project.open(folder())
    _show(project.store, add_run(project, folder() / log if (folder() / log).exists() else log, **options))


@runs.command()
@click.argument("run", required=False)
@common_options
def show(run: str | None) -> None:
    """Show a run's trends, events, scores and proposal. Left out: the newest."""
    project = Project.open(folder())
    if not project.store.busy():
        refresh_runs(project)
    _show(project.store, find_run(project.store, run))


@runs.command()
@click.argument("run")
@click.argument("scores", nargs=-1, required=True)
@click.option("--eval-version", default="", help="A label or a file. Left out: that of the recipe's set of this name.")
@click.option("--prompts", default="", help="A label or a file.")
@click.option("--scorer", default="", help="A label or a file.")
@click.option("--lower-is-better", is_flag=True, help="As for an error rate or a perplexity.")
@common_options
def score(run: str, scores: tuple[str, ...], **terms: Any) -> None:
    """Record evaluation scores. Each is SKILL=SCORE, or a file of them."""
    project = Project.open(folder())
    _show(project.store, score_run(project, run, read_scores(scores, folder()), **terms))


@runs.command()
@click.argument("run")
@common_options
def remove(run: str) -> None:
    """Forget a run. Its log stays, and `gc` may then retire its snapshot."""
    remove_run(Project.open(folder()), run)
    if not emitted({"removed": run}):
        say(f"Removed {run}.")


def _show(store: Store, run: Run) -> None:
    (facts,), trends, events, scores = (
        read_rows(store, view, [run]) for view in ("runs", "loss_trends", "loss_events", "run_scores")
    )
    trends = [{name: row[name] for name in ("domain", "trend", "change", "first", "last", "points")} for row in trends]
    check = skills_hold([other for other in all_runs(store) if other.added <= run.added] if run.scores else [])
    if not check.passed:
        warn(check.message)
    if emitted(facts | {"evals": run.evals, "trends": trends, "events": events, "scores": scores, "check": check}):
        return
    say(f"{run.name}: {facts['steps']:,} steps on {run.snapshot}" + ", restarted" * run.restarted, bold=True)
    table([row | {"change": _percent(row["change"])} for row in trends])
    table([_event(row) for row in events[:_MOST_EVENTS]], title="Events")
    if events:
        traced = f"Next: corpus why DOC --snapshot {run.snapshot}"
        say(traced if run.batch_size else "Add the log again with --batch-size to see their documents.", dim=True)
    shown = ("skill", "score", "compared_with", "before", "change", "note")
    table([{name: row[name] for name in shown} | {"change": _percent(row["change"])} for row in scores], title="Scores")
    say(f"\n{facts['proposal']}")


def _event(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "domain": row["domain"],
        "kind": row["kind"],
        "steps": f"{row['after_step'] + 1}-{row['last_step']}",
        "size": _percent(row["size"]),
        "samples": "" if row["first_sample"] is None else f"{row['first_sample']}-{row['last_sample']}",
        "documents": [doc_id[:12] for doc_id in row["documents"]],
    }


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:+.1%}"
