"""`plan` and `build`."""

import datetime as dt
import os
import time
from pathlib import Path

import click

from corpus_assets import api
from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table, warn
from corpus_assets.errors import listed
from corpus_assets.project import Project
from corpus_assets.store.snapshots import Snapshots
from corpus_assets.store.state import total

_DATE = click.DateTime(["%Y-%m-%d", "%Y%m%d", "%Y/%m/%d"])


@click.command()
@common_options
def plan() -> None:
    """Show what a build would redo and why, with an estimate of time and disk."""
    found = api.plan(folder())
    if emitted(found):
        return
    groups: dict[tuple[str, str], list[str]] = {}
    for reason in found.causes:
        groups.setdefault((listed(reason.partitions, most=4), reason.cause), []).append(reason.asset)
    table([{"stale": ", ".join(names), "partitions": keys, "cause": why} for (keys, why), names in groups.items()])
    for name, domains in found.mixtures.items():
        rows = [
            {"domain": domain, "available": row["available"], "target": f"{row['target']:.2%}", "tokens": row["tokens"]}
            | {
                "sampling weight": f"{row['sampling_weight']:.2f}",
                "epochs": f"{row['epochs']:.2f}",
                "unused": row["unused"],
            }
            for domain, row in domains.items()
        ]
        table(rows, title=f"Mixture {name}" + ", by the last snapshot's counts" * ("selection" in found.stale))
    for note in found.notes:
        warn(note)
    if found.stale:
        cost = found.estimate
        say(f"\nAbout {cost.cpu_seconds:,.0f} CPU-seconds and {cost.disk_bytes / 1e6:,.0f} MB. Next: corpus build")
    else:
        say("Everything is up to date.")


@click.command()
@click.option("--source", "sources", multiple=True, metavar="NAME", help="Only this source; may be repeated.")
@click.option("--since", type=_DATE, metavar="DATE", help="Only deliveries from this date on.")
@click.option("--until", type=_DATE, metavar="DATE", help="Only deliveries up to this date.")
@click.option("--asset", "assets", multiple=True, metavar="NAME", help="Only this asset and what it is made from.")
@click.option("-m", "--message", default="", help="The snapshot's message. Left out: what changed.")
@click.option("-j", "--workers", type=click.IntRange(0), default=0, help="Worker processes. Left out: one a core.")
@click.option("--scheduler", default="", metavar="ADDRESS", help="Build on this Dask scheduler.")
@common_options
def build(
    sources: tuple[str, ...],
    since: dt.datetime | None,
    until: dt.datetime | None,
    assets: tuple[str, ...],
    message: str,
    workers: int,
    scheduler: str,
) -> None:
    """Materialise what is stale, through Dagster."""
    started = time.monotonic()
    first, last = (f"{date:%Y-%m-%d}" if date else None for date in (since, until))
    built = api.build(
        folder(),
        sources=sources,
        since=first,
        until=last,
        assets=assets,
        message=message,
        workers=workers,
        scheduler=scheduler,
        progress=True,
    )
    show_built(folder(), built, started)


def show_built(root: Path, built: api.Built, started: float) -> None:
    for warning in built.warnings:
        warn(warning)
    if emitted(built):
        return
    if built.snapshot and built.recomputed:
        _funnel(Project.open(root))
    if built.recomputed:
        keys = {key for keys in built.recomputed.values() for key in keys}
        say(f"\nMade {len(built.recomputed)} assets, {len(keys)} partitions, in {time.monotonic() - started:.1f} s.")
    else:
        say("Nothing to redo.")
    if not built.snapshot:
        say("No snapshot yet, since other work is still stale. Next: corpus build")
        return
    say(f"Snapshot  {built.snapshot}", bold=True)
    for name in built.releases:
        say(f"Release   {os.path.normpath(root / 'releases' / name)}", bold=True)
    where = "" if root == Path() else f" -C {root}"
    say(f"Next: corpus{where} report, or corpus{where} ui", dim=True)


def _funnel(project: Project) -> None:
    snapshots = Snapshots(project.store)
    snapshot = snapshots.find()
    mixtures = {name: output.stats["domains"] for name, output in snapshot.whole["mixture"].items()}
    rows = []
    for domain, counts in snapshot.whole["selection"][""].stats["domains"].items():
        drops = {name.removeprefix("drop_reason."): n for name, n in counts.items() if name.startswith("drop_reason.")}
        duplicates = sum(count for name, count in drops.items() if name.endswith("_duplicate"))
        row = {"domain": domain, "read": counts["documents"], "dropped": sum(drops.values()) - duplicates}
        row |= {"duplicates": duplicates, "kept": counts["kept"], "tokens": counts["tokens"]}
        for name, domains in mixtures.items():
            share = domains.get(domain, {})
            row["share" if len(mixtures) == 1 else name] = f"{share.get('achieved', 0):.1%}"
        rows.append(row | {"top drop reason": max(drops, key=drops.__getitem__, default="")})
    table(rows)
    state = snapshots.state(snapshot)
    read = total(output for part in state.partitions.values() for output in part.outputs("extracted") or [])
    for view, what in (("rejects", "Records that could not be read"), ("skipped", "Files that were skipped")):
        if read[view]:
            warn(f"{what}: {read[view]:,}. See them with: corpus sql 'FROM {view}'")
    if project.recipe.decisions:
        from corpus_assets.cleaning.decisions import read_decisions

        applied = sum(
            counts["decision.keep"] + counts["decision.drop"] for counts in state.by_domain("eligible").values()
        )
        if (idle := len(read_decisions(project.recipe.decisions, None)) - applied) > 0:
            warn(f"Rows of {project.recipe.decisions.path} that name no document: {idle:,}.")
