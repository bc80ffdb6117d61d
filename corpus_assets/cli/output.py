"""Printing. Users' text is never markup, and never carries control codes to the terminal."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import click
import msgspec

from corpus_assets.cli.options import wants_json
from corpus_assets.markdown import shown

_PIPED_WIDTH, _PIPED_COLUMN = 200, 36


def emitted(value: Any) -> bool:
    """Prints the value if `--json` was given, and says whether it was."""
    if wants_json():
        click.echo(msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode(value))
    return wants_json()


def say(text: str = "", **style: Any) -> None:
    click.secho(_harmless(text), **style)


def warn(text: str) -> None:
    click.secho(f"warning: {_harmless(text)}", fg="yellow", err=True)


def table(rows: Sequence[Mapping[str, Any]], *, title: str | None = None) -> None:
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not rows:
        return
    if title:
        say(f"\n{title}", bold=True)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    console = Console()
    for column in columns:
        cells = [shown(row.get(column)) for row in rows]
        numeric = all(re.fullmatch(r"[-+\d,.%e]*", cell) for cell in cells)
        # A pipe has no width to fit, and whatever reads it wants whole words.
        capped = not console.is_terminal and column != columns[-1]
        widest = max([_PIPED_COLUMN, *(cell_len(word) for cell in cells for word in cell.split())]) if capped else None
        grid.add_column(
            Text(_harmless(column)), justify="right" if numeric else "left", overflow="fold", max_width=widest
        )
    for row in rows:
        grid.add_row(*(Text(_harmless(shown(row.get(column)))) for column in columns))
    (console if console.is_terminal else Console(width=_PIPED_WIDTH)).print(grid)


def show_examples(examples: list[dict[str, Any]]) -> None:
    """Documents that a change added, removed or changed."""
    if examples:
        say("\nExamples", bold=True)
    for row in examples[:15]:
        sign, colour = {"added": ("+", "green"), "removed": ("-", "red"), "changed": ("~", "yellow")}[row["change"]]
        say(f"{sign} {row['doc_id'][:12]}  {row['domain']}  {row['reason']}", fg=colour)
        say(f"    {' '.join(row['excerpt'].split())[:100]}")


def _harmless(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
