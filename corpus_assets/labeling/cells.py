"""A file that people filled in, as a table of trimmed strings, and the one way that their spellings are compared."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import polars as pl
import pyarrow as pa

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.intake.fields import BLANKS, cell_text, folded
from corpus_assets.intake.readers import read_records, under
from corpus_assets.intake.records import Record
from corpus_assets.recipe.base import RecipeFile

LINE = "\0line"
"""The column of line numbers, under a name that no file has."""
_CHUNK = 4096


def records_of(file: RecipeFile, header: Sequence[str]) -> Iterator[tuple[int, Record]]:
    return read_records(file.read(), file.path, under(*header))


def cells_of(records: Iterable[tuple[int, Record]]) -> pl.DataFrame:
    """A blank cell is null."""
    parts, rest = [pa.schema({LINE: pa.int64()}).empty_table()], iter(records)
    while chunk := list(islice(rest, _CHUNK)):
        lines = pa.array([line for line, _ in chunk], pa.int64())
        parts.append(pa.table({LINE: lines} | _strings([row for _, row in chunk])))
    cells, text = pl.DataFrame(pa.concat_tables(parts, promote_options="default")).rechunk(), pl.col(pl.String)
    return cells.with_columns(text.str.strip_chars(BLANKS)).with_columns(pl.when(text != "").then(text))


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


def retyped(items: pl.Series, known: pl.Series) -> dict[str, str]:
    """Ids are exact, but `12.0` or `１２` beside `12` is one number that a tool or a keyboard wrote in two ways."""
    odd = items.filter(items.str.contains(r"^[0-9]+\.0+$|^[０-９]+$")).unique().sort().to_frame("item")
    pairs = odd.with_columns(plain=fold(pl.col("item")))
    return dict(pairs.filter(pl.col("plain").is_in(known.implode())).rows()) if len(odd) else {}


def refuse(rows: pl.DataFrame, fault: str) -> None:
    """Names the first of these rows, if there is any."""
    if rows.height:
        raise CorpusError(f"{rows['file'][0]}:{rows['line'][0]}: {fault}")


def last_of_each(rows: pl.DataFrame, key: Sequence[str]) -> pl.Series:
    """Whether no later row has the same key. Mostly none has, which hashes prove in a fifth of the time."""
    if rows.select(key).hash_rows().n_unique() == len(rows):
        return pl.repeat(True, len(rows), eager=True)
    return rows.select(pl.struct(key).is_last_distinct()).to_series()


def among(rows: pl.DataFrame, column: str, known: Sequence[str], fix: str = "") -> pl.DataFrame:
    """Rows, which have `file` and `line`, with a column in its known spellings. Any other value is an error."""
    rows = rows.with_columns(respelled(rows[column], known)[0])
    if (unknown := rows.filter(~pl.col(column).is_in(list(known)))).height:
        value = unknown[column][0][:40]
        refuse(unknown, f"unknown {column.replace('_', ' ')} `{value}`. {nearest(value, known)} {fix}".strip())
    return rows


def _strings(rows: Sequence[Record]) -> dict[str, pa.Array]:
    schema = pa.schema(dict.fromkeys(chain.from_iterable(rows), pa.string()))
    try:
        columns = pa.array(rows, pa.struct(schema))
    except pa.ArrowTypeError:  # JSON and Parquet have other types too
        columns = pa.array([{name: cell_text(value) for name, value in row.items()} for row in rows], pa.struct(schema))
    return dict(zip(schema.names, columns.flatten(), strict=True))
