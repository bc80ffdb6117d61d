"""`preview`."""

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, show_examples, table
from corpus_assets.engine.causes import Cause
from corpus_assets.lineage import preview as lineage
from corpus_assets.project import Project
from corpus_assets.resources.pool import Pool


@click.command()
@click.option("-n", "--documents", type=click.IntRange(100), default=lineage.MOST_DOCUMENTS, help="The sample's size.")
@common_options
def preview(documents: int) -> None:
    """Show what the edited recipe would change, on a sample. Nothing is written and nothing is pinned."""
    with Pool(progress=True) as pool:
        found = lineage.preview(Project.open(folder()), pool, documents)
    if emitted(found):
        return
    sample = f"All {found.sampled:,} documents" if found.complete else f"A sample of {found.sampled:,} documents"
    say(f"{sample}, against {found.against}" if found.against else f"{sample}, before the first build", bold=True)
    for change in found.recipe:
        say(f"  {Cause.of_change('', change).text}")
    rules = [
        {"domain": row["domain"], "rule": row["rule"], "hits": row["hits"]}
        | ({"before": f"{row['rate_before']:.1%}"} if found.against else {})
        | {"rate": f"{row['rate']:.1%}", "": "←" if found.against and row["rate"] != row["rate_before"] else ""}
        for row in found.rules
    ]
    table(rules, title="Hit rate of each rule")
    hidden = () if found.against else ("kept_before", "tokens_gained", "tokens_lost")
    table(
        [{k.replace("_", " "): v for k, v in row.items() if k not in hidden} for row in found.domains], title="Domains"
    )
    show_examples(found.documents.examples)
    say("\nNext: corpus build", dim=True)
