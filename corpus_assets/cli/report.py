"""`report`."""

import webbrowser
from pathlib import Path

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say
from corpus_assets.lineage.report import render_report
from corpus_assets.project import open_store
from corpus_assets.store.objects import write_atomically
from corpus_assets.store.snapshots import Snapshots


@click.command()
@click.argument("snapshot", default="latest")
@click.option("--to", "target", type=click.Path(dir_okay=False, path_type=Path), help="Left out: in the store.")
@click.option("--open", "show", is_flag=True, help="Show it in a browser.")
@common_options
def report(snapshot: str, target: Path | None, show: bool) -> None:
    """Write a snapshot's report as one self-contained HTML page."""
    store = open_store(folder())
    found = Snapshots(store).find(snapshot)
    path = (folder() / target).resolve() if target else store.root / "reports" / f"{found.id}.html"
    write_atomically(path, render_report(store, found).encode())
    if not emitted({"snapshot": found.id, "report": path}):
        say(str(path))
    if show:
        webbrowser.open(path.as_uri())
