"""`takedown`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from corpus_assets.cli.options import common_options, folder, wants_json
from corpus_assets.cli.output import emitted, say, table, warn
from corpus_assets.errors import CorpusError, listed
from corpus_assets.project import Project
from corpus_assets.store.snapshots import Snapshots

if TYPE_CHECKING:
    from corpus_assets.lineage.traces import Traces

_MOST_ROWS = 50
_OUT_OF_REACH = (
    "exports, restored or copied releases, reports written with --to, label sheets, and backups of the project",
    "the history of corpus.lock and pinned/ in version control",
    "a tokenizer or a model that was fitted on them, until `corpus refit`",
    "a Dagster database other than the one in .corpus/dagster/dagster.yaml; in PostgreSQL, dead rows until VACUUM FULL",
)


@click.command()
@click.argument("named", nargs=-1, metavar="")
@click.option("--purge", is_flag=True, help="Erase them from earlier snapshots, which can then never be restored.")
@click.option("-y", "--yes", is_flag=True, help="Purge without asking. Only a terminal is asked.")
@common_options
def takedown(named: tuple[str, ...], purge: bool, yes: bool) -> None:
    """Say which snapshots hold the documents listed in takedowns.txt or under `takedowns`, and their duplicates."""
    from corpus_assets.lineage.traces import trace

    if named:
        raise CorpusError(
            f"To take down {listed(named)}, add each as a line of takedowns.txt, beside corpus.yaml, or of the file "
            "that `takedowns.file` names. Then run `corpus build`, and `corpus takedown` with no argument."
        )
    project = Project.open(folder())
    if purge:
        with project.store.locked():
            _purge(project, trace(project), yes)
        return
    traces = trace(project)
    if emitted(vars(traces) | {"purged": [], "freed_bytes": 0}):
        return
    _show(project, traces)
    first = "delete those records from the source files, " if traces.in_sources else ""
    advice = f"\nTo erase them: {first}run `corpus build`, then `corpus takedown --purge`."
    say(advice if traces.snapshots else "No snapshot holds them.")


def _purge(project: Project, traces: Traces, yes: bool) -> None:
    from corpus_assets.cli.run_history import clear_builds
    from corpus_assets.lineage.purge import plan_purge, purge

    garbage = plan_purge(project, traces)
    if not wants_json():
        _show(project, traces)
        say()
        for name in garbage.retire:
            say(f"retire {name}")
        say("clear Dagster's history of builds")
        if not yes and sys.stdin.isatty():
            click.confirm("This cannot be undone. Purge?", abort=True)
    purge(project.store, garbage)
    clear_builds(project)
    done = {"purged": garbage.retire, "freed_bytes": garbage.size, "out_of_reach": _OUT_OF_REACH}
    if not emitted(vars(traces) | done):
        say(
            f"\nPurged {len(garbage.retire)} snapshots, and freed {garbage.size / 1e6:,.1f} MB. A purge does not reach:"
        )
        say("\n".join(f"  {place}" for place in _OUT_OF_REACH))
        say("Next: corpus build, which shows the assets in Dagster again", dim=True)
    if traces.in_sources:
        raise CorpusError(
            f"The purge is not complete. The source files still have {len(traces.in_sources):,} of these records, so "
            "the latest snapshot holds them too, though not in its release. Delete them there, build, and purge again."
        )


def _show(project: Project, traces: Traces) -> None:
    refs = Snapshots(project.store).refs()
    table(
        [
            {"snapshot": name, "documents": len(holding.documents), "released": len(holding.released)}
            | {"tags": _naming(refs.tags, name), "training runs": _naming(refs.runs, name)}
            for name, holding in traces.snapshots.items()
        ]
    )
    table(traces.in_sources[:_MOST_ROWS], title=f"Still in the source files: {len(traces.in_sources):,}")
    if traces.unmatched:
        warn(f"No document matches: {listed(traces.unmatched, most=20)}.")


def _naming(names: dict[str, str], snapshot: str) -> list[str]:
    return [name for name, target in names.items() if target == snapshot]
