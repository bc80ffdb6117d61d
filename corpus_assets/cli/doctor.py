"""`doctor`."""

from itertools import groupby

import click

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table
from corpus_assets.project import Project
from corpus_assets.training.doctor.diagnosis import diagnose
from corpus_assets.training.doctor.symptoms import SYMPTOMS

_MOST_ROWS, _WIDEST = 8, 80


@click.command(epilog="\b\nSymptoms:\n" + "\n".join(f"  {name:<21}{one.about}" for name, one in SYMPTOMS.items()))
@click.argument("symptom", nargs=-1)
@click.option("--snapshot", help="Left out: the run's, else the latest.")
@click.option("--run", help="The training run that shows the symptom.")
@common_options
def doctor(symptom: tuple[str, ...], snapshot: str | None, run: str | None) -> None:
    """Rank the causes in the data of a SYMPTOM, by name or in your own words. With none: the pre-flight checklist."""
    found = diagnose(Project.open(folder()), " ".join(symptom), snapshot, run)
    if emitted(found):
        return
    say(f"{SYMPTOMS[found.symptom].about if found.symptom else 'Pre-flight checklist'}: {found.snapshot}", bold=True)
    for phase, count in found.checklist.items():
        say(f"  {phase:<10}{f'{count} to look at' if count else 'ok'}", fg="yellow" if count else "green")
    for place, one in enumerate(found.findings, 1):
        say(f"\n{place}. {one.cause}: {one.message}", bold=True)
        if one.key:
            say(f"   Change: {one.key}")
        for _, rows in groupby(one.evidence[:_MOST_ROWS], key=list):
            table([{name: _cut(value) for name, value in row.items()} for row in rows])
    if not found.findings:
        say("\nNothing found in the data.")
    for note in found.unchecked:
        say(f"Not checked. {note}", dim=True)


def _cut(value: object) -> object:
    return " ".join(value.split())[:_WIDEST] if isinstance(value, str) else value
