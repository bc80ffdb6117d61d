"""`sql`."""

import click

from corpus_assets.cli.options import common_options, folder, wants_json
from corpus_assets.cli.output import emitted, say, table
from corpus_assets.errors import CorpusError
from corpus_assets.project import open_store

_MOST_ROWS = 100
_WIDEST_CELL = 200


@click.command()
@click.argument("query")
@click.option("--snapshot", default="latest", help="Query this snapshot instead of the latest.")
@common_options
def sql(query: str, snapshot: str) -> None:
    """Query the catalog. `SHOW TABLES` lists its views."""
    import duckdb

    from corpus_assets.engine.catalog import open_catalog

    with open_catalog(open_store(folder()), snapshot, query) as db:
        try:
            db.execute(query)
            values = db.fetchall() if wants_json() else db.fetchmany(_MOST_ROWS + 1)
        except duckdb.Error as error:
            raise CorpusError(str(error)) from None
        names = [column[0] for column in db.description or ()]
    names = [f"{name}_{place}" if name in names[:place] else name for place, name in enumerate(names)]
    rows = [dict(zip(names, row, strict=True)) for row in values]
    if emitted(rows):
        return
    table([{name: _cut(value) for name, value in row.items()} for row in rows[:_MOST_ROWS]])
    more = len(rows) > _MOST_ROWS
    say(f"The first {_MOST_ROWS} rows; --json prints them all." if more else f"{len(rows)} rows", dim=True)


def _cut(value: object) -> object:
    if not isinstance(value, str):
        return value
    return " ".join(value[:_WIDEST_CELL].split()) + "…" * (len(value) > _WIDEST_CELL)
