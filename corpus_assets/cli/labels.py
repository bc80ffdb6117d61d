"""`labels`. All but `health` read the label files as they are now, so they need no build."""

import datetime as dt
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import duckdb
import polars as pl

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table, warn
from corpus_assets.engine.catalog import open_catalog
from corpus_assets.errors import CorpusError, nearest
from corpus_assets.labeling import guidelines, sheets
from corpus_assets.labeling.audits import commonest_errors
from corpus_assets.labeling.checks import ALARMS, worded
from corpus_assets.labeling.health import LONG, SHORT, count_faults
from corpus_assets.labeling.stages import TASK_STAGES
from corpus_assets.labeling.summaries import summary
from corpus_assets.labeling.task import Task
from corpus_assets.project import Project, open_store
from corpus_assets.store.objects import write_atomically
from corpus_assets.store.snapshots import Snapshots
from corpus_assets.store.views import rows

_BRIEF = ("agreement", "batches", "labels")
_FULL = ("read", *_BRIEF, "by week", "by label", "overlaps", "annotators", "by pair", "errors", "guideline")
_task = click.argument("name", metavar="[TASK]", required=False)


@click.group(invoke_without_command=True)
@common_options
@click.pass_context
def labels(context: click.Context) -> None:
    """Agreement, audits and guidelines of label sets, and a domain's health. Alone, it sums up every label set."""
    if not context.invoked_subcommand:
        _show([Task(name, given) for name, given in Project.open(folder()).recipe.labels.items()], _BRIEF)


@labels.command()
@_task
@common_options
def show(name: str | None) -> None:
    """Agreement by batch, week, label, annotator and pair, and what the audits found."""
    _show([_open(name)], _FULL)


def _sheet_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--day", type=click.DateTime(["%Y-%m-%d"]), help="Left out: the latest, or the latest batch."),
        click.option("--batch", help="This batch, on all its days."),
        click.option("--all", "everything", is_flag=True, help="Every day and batch."),
        click.option(
            "--to", "target", type=click.Path(dir_okay=False, path_type=Path), help="The .xlsx file to write."
        ),
    )
    for option in (common_options, *reversed(options), _task):
        command = option(command)
    return command


@labels.command()
@_sheet_options
def audit(name: str | None, day: dt.datetime | None, batch: str | None, everything: bool, target: Path | None) -> None:
    """Write a sample of each annotator's votes as a spreadsheet to fill in."""
    task = _open(name)
    period = _period(task, day, batch, everything)
    drawn = _with_texts(sheets.audit_sheet(task, *period), task)
    path = _write(drawn, task, target or Path(f"audit-{task.name}-{_named(*period)}.xlsx"))
    if not emitted({"task": task.name, "file": path, "votes": len(drawn)}):
        say(f"{path}: {len(drawn):,} votes of {drawn['annotator'].n_unique():,} annotators to check.")
        say(f"Fill in the yellow columns, name the file under `labels.{task.name}.audits`, and run `corpus build`.")


@labels.command()
@_sheet_options
def disputed(
    name: str | None, day: dt.datetime | None, batch: str | None, everything: bool, target: Path | None
) -> None:
    """List the items that await arbitration. With --to, as a spreadsheet to fill in."""
    task = _open(name)
    period = _period(task, day, batch, everything)
    items = _with_texts(sheets.disputed_sheet(task, *period), task)
    path = _write(items, task, target) if target else None
    listed = items.select("item", "votes", "suggested", excerpt=pl.col("text").str.head(160))
    if not emitted({"task": task.name, "file": path, "items": listed.to_dicts()}):
        table(listed.head(30).to_dicts())
        say(f"{len(items):,} disputed items in {_named(*period)}.")
        if path:
            say(f"Fill in `label` in {path}, and name the file under `labels.{task.name}.arbitration`.")
        elif len(items):
            say("`--to FILE.xlsx` writes them for arbitration.", dim=True)


@labels.command()
@_task
@click.option("--to", "target", type=click.Path(dir_okay=False, path_type=Path), help="Where a first version goes.")
@common_options
def guideline(name: str | None, target: Path | None) -> None:
    """Write a guideline's template, or its next version with the last round's commonest errors."""
    task = _open(name)
    errors = commonest_errors(task.table("audits"), task.table("batches")["batch"].to_list())
    examples = _with_texts(errors, task).select(
        "times", "vote", "correct_label", "remedy", "item", error="verdict", example=pl.col("text").str.head(160)
    )
    text = guidelines.with_errors(task.guideline or guidelines.template(task.name, task.choices), examples.to_dicts())
    if task.given.guideline and task.guideline:
        path, advice = task.given.guideline.location, "It already lists the last round's errors."
        if text != task.guideline:
            old = path.with_suffix(f".v{guidelines.version_of(task.guideline)}{path.suffix}")
            _create(old, task.given.guideline.read())
            text, advice = guidelines.next_version(text), f"Mend its rules. The last version is kept as {old.name}."
            write_atomically(path, text.encode())
    else:
        path = _create(folder() / (target or f"guideline-{task.name}.md"), text.encode())
        advice = f"Fill it in, and name it as `labels.{task.name}.guideline`."
    version = guidelines.version_of(text)
    if not emitted({"task": task.name, "file": path, "version": version, "errors": examples.to_dicts()}):
        say(f"{path} is version {version}. {advice}")


@labels.command()
@click.argument("domain", required=False)
@click.option("--short", default=SHORT, show_default=True, help="Fewer tokens are too short.")
@click.option("--long", default=LONG, show_default=True, help="More tokens are too long.")
@click.option("--snapshot", default="latest", help="Instead of the latest.")
@common_options
def health(domain: str | None, short: int, long: int, snapshot: str) -> None:
    """The health of every domain; name one for its topics too."""
    with open_catalog(open_store(folder()), snapshot) as db:
        found = {row["domain"]: row for row in rows(db, "FROM health")}
        if (short, long) != (SHORT, LONG):
            found = {row["domain"]: found[row["domain"]] | row for row in count_faults(db, short, long).to_pylist()}
        topics = rows(db, "SELECT * EXCLUDE (doc_id) FROM topics WHERE domain = coalesce(?, domain)", domain)
    if domain and domain not in found:
        raise CorpusError(f"There is no domain `{domain}`. {nearest(domain, found)}")
    shown = [found[domain]] if domain else list(found.values())
    if not emitted({"health": shown, "topics": topics}):
        table([{"": name} | {row["domain"]: row[name] for row in shown} for name in list(shown[0])[1:]])
        table([row for row in topics if domain or row["rare"]], title="Topics" if domain else "Topics under 1%")


def _open(name: str | None) -> Task:
    sets = Project.open(folder()).recipe.labels
    if not sets:
        raise CorpusError("The recipe has no label set. Add `labels: {NAME: {path: votes.csv}}` to corpus.yaml.")
    if name is None and len(sets) == 1:
        (name,) = sets
    if name is None or name not in sets:
        raise CorpusError(f"Name one of the label sets. {nearest(name or '', sets)}")
    return Task(name, sets[name])


def _show(tasks: list[Task], titles: tuple[str, ...]) -> None:
    found: dict[str, dict[str, Any]] = {}
    for task in tasks:
        found[task.name] = {"warnings": []}
        for stage in TASK_STAGES:
            parts = summary(task, stage.name)
            stats = {title: [{"task": task.name, **row} for row in part] for title, part in parts.items()}
            found[task.name] |= parts
            for *_, faults in ALARMS.get(stage.name, ()):
                found[task.name]["warnings"] += [worded(*fault) for fault in faults(stats, {})]
    if emitted(found):
        return
    for name, parts in found.items():
        for title in titles:
            table(parts[title], title=f"{name}: {title}")
        for warning in parts["warnings"]:
            warn(f"{warning}.")
    if titles == _BRIEF:
        say(
            "\n`corpus labels show TASK` says more." if tasks else "No label sets. Try `corpus labels health`.",
            dim=True,
        )


def _period(
    task: Task, day: dt.datetime | None, batch: str | None, everything: bool
) -> tuple[dt.date | None, str | None]:
    votes = task.table("votes")
    days = votes["time"].dt.date()
    if batch and batch not in votes["batch"]:
        raise CorpusError(f"There is no batch `{batch}`. {nearest(batch, votes['batch'].unique())}")
    if day and day.date() not in days:
        raise CorpusError(f"No vote is dated {day.date()}. Choose another `--day`, a `--batch`, or `--all`.")
    if day or batch or everything or votes.is_empty():
        return day.date() if day else None, batch
    return (None, votes["batch"].unique(maintain_order=True)[-1]) if days.has_nulls() else (days[-1], None)


def _named(day: dt.date | None, batch: str | None) -> str:
    return "".join(letter if letter.isalnum() else "-" for letter in str(day or batch or "all"))[:60]


def _with_texts(items: pl.DataFrame, task: Task) -> pl.DataFrame:
    store = open_store(folder())
    catalog: duckdb.DuckDBPyConnection | None = open_catalog(store) if Snapshots(store).latest() else None
    return sheets.with_texts(items, task, catalog)


def _write(items: pl.DataFrame, task: Task, target: Path) -> Path:
    if target.suffix.lower() != ".xlsx":
        raise CorpusError(f"{target} should end in .xlsx: in a CSV file, Excel would change ids and run formulas.")
    return _create(folder() / target, sheets.workbook(items, task.choices))


def _create(path: Path, content: bytes) -> Path:
    if path.exists():
        raise CorpusError(f"{path} exists, and may hold somebody's work. Move it, or choose another name with --to.")
    write_atomically(path, content)
    return path
