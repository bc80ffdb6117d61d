"""`takedown`."""

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table, warn
from corpus_assets.errors import CorpusError, listed
from corpus_assets.project import Project

_MOST_ROWS = 50


@click.command()
@click.option("--purge", is_flag=True, help="Erase them from earlier snapshots, which can then never be restored.")
@common_options
def takedown(purge: bool) -> None:
    """Say which snapshots hold the documents listed under `takedowns`, and their duplicates."""
    from corpus_assets.lineage import purge as history

    traces = (history.purge if purge else history.trace)(Project.open(folder()))
    if not emitted(traces):
        table(
            [
                {"snapshot": name, "documents": len(holding.documents), "released": len(holding.released)}
                | ({"purged": name in traces.purged} if purge else {})
                for name, holding in traces.snapshots.items()
            ]
        )
        table(traces.in_sources[:_MOST_ROWS], title=f"Still in the source files: {len(traces.in_sources):,}")
        if traces.unmatched:
            warn(f"No document matches: {listed(traces.unmatched, most=20)}.")
        if purge:
            say(f"\nPurged {len(traces.purged)} snapshots, and freed {traces.freed_bytes / 1e6:,.1f} MB.")
        elif traces.snapshots:
            first = "delete those records from the source files, " if traces.in_sources else ""
            say(f"\nTo erase them: {first}run `corpus build`, then `corpus takedown --purge`.")
        else:
            say("No snapshot holds them.")
    if purge and traces.in_sources:
        raise CorpusError(
            f"The purge is not complete. The source files still have {len(traces.in_sources):,} of these records, so "
            "the latest snapshot holds them too, though not in its release. Delete them there, build, and purge again."
        )
