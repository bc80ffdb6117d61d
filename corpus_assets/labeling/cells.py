"""A file that people filled in, as a table of trimmed strings, and the one way that their spellings are compared."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl
import pyarrow as pa

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.intake.fields import folded
from corpus_assets.intake.readers import read_records
from corpus_assets.intake.records import Record
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.reading import Fields, Reading

LINE = "\0line"
"""The column of line numbers, under a name that no file has."""
_SPACE = " \0\t\r\n\xa0\u3000\u200b\ufeff"
_CHUNK = 4096


def records_of(file: RecipeFile, header: Sequence[str]) -> Iterator[tuple[int, Record]]:
    """`header` holds names by which to tell the header from a title above it."""
    parts = [part for part in Fields.model_fields if part != "text"]
    return read_records(file.read(), file.path, Reading(fields=Fields(**dict(zip(parts, header, strict=False)))))


def cells_of(records: Iterable[tuple[int, Record]]) -> pl.DataFrame:
    """A blank cell is null."""
    parts, rest = [pl.DataFrame(schema={LINE: pl.Int64})], iter(records)
    while chunk := list(islice(rest, _CHUNK)):
        lines, rows = zip(*chunk, strict=True)
        parts.append(pl.DataFrame(_strings(rows)).with_columns(pl.Series(LINE, lines, pl.Int64)))
    trimmed = pl.col(pl.String).str.strip_chars(_SPACE)
    return pl.concat(parts, how="diagonal", rechunk=True).with_columns(pl.when(trimmed != "").then(trimmed))


def column_named(cells: pl.DataFrame, names: Iterable[str]) -> str | None:
    present = {folded(name): name for name in reversed(cells.columns)}
    return next((present[folded(name)] for name in names if folded(name) in present), None)


def fold(names: pl.Expr) -> pl.Expr:
    """Without regard to case, width or spaces; and `1.0` is `1`, since tools write either."""
    plain = names.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s\u200b\ufeff]", "")
    return plain.str.replace(r"^(-?\d+)\.0+$", "$1")


def respelled(column: pl.Series, known: Iterable[str] = ()) -> tuple[pl.Series, dict[str, str]]:
    """Each value as `known` spells it, or else as it is most often spelled; and the spellings that were changed."""
    counts = column.drop_nulls().rename("name").value_counts().sort("count", "name", descending=True)
    given = pl.DataFrame({"name": list(known)}, {"name": pl.String})
    names = pl.concat([given, counts.select("name")]).with_columns(
        usual=pl.col("name").first().over(fold(pl.col("name")))
    )
    changed = dict(names.tail(len(counts)).filter(pl.col("name") != pl.col("usual")).rows())
    return (column.replace(changed) if changed else column), changed


def among(rows: pl.DataFrame, column: str, known: Sequence[str], fix: str = "") -> pl.DataFrame:
    """Rows, which have `file` and `line`, with a column in its known spellings. Any other value is an error."""
    rows = rows.with_columns(respelled(rows[column], known)[0])
    for row in rows.filter(~pl.col(column).is_in(list(known))).head(1).iter_rows(named=True):
        value, what = row[column][:40], column.replace("_", " ")
        raise CorpusError(
            f"{row['file']}:{row['line']}: unknown {what} `{value}`. {nearest(value, known)} {fix}".strip()
        )
    return rows


def _strings(rows: Sequence[Record]) -> pa.Table:
    schema = pa.schema(dict.fromkeys(chain.from_iterable(rows), pa.string()))
    try:
        columns = pa.array(rows, pa.struct(schema))
    except pa.ArrowTypeError:  # JSON and Parquet have other types too
        columns = pa.array([{name: _string(value) for name, value in row.items()} for row in rows], pa.struct(schema))
    return pa.Table.from_arrays(columns.flatten(), schema=schema)


def _string(value: Any) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, list):  # several choices at once are one label
        return " + ".join(sorted(filter(None, map(_string, value))))
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
