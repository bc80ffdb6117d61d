"""Typed tables: Parquet, Arrow, and a table or query of a SQLite or DuckDB file."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from corpus_assets.errors import CorpusError, listed, nearest
from corpus_assets.intake.records import BLOCK, MAX_RECORD, TOO_LARGE, Batch, File, Records, Skipped, batched

_ROWS = 512


class ManyTables(CorpusError):
    tables: list[str]


def read_parquet(file: File) -> Iterator[Batch]:
    with file.seekable() as content, _arrow_errors(file):
        table = pq.ParquetFile(content, buffer_size=BLOCK, pre_buffer=False)
        yield from _batches(file, table.iter_batches(_ROWS, use_threads=False))


def read_arrow(file: File) -> Iterator[Batch]:
    with _arrow_errors(file):
        if file.head(6) != b"ARROW1":
            yield from _batches(file, pa.ipc.open_stream(file.content))
            return
        with file.seekable() as content:
            table = pa.ipc.open_file(content)
            yield from _batches(file, map(table.get_batch, range(table.num_record_batches)))


def read_database(file: File) -> Iterator[Batch]:
    """`.db` serves both kinds, so the content decides."""
    head = file.head(16)
    if not head.startswith(b"SQLite format 3") and head[8:12] != b"DUCK":
        raise Skipped(file.path, "neither a SQLite nor a DuckDB file")
    with _on_disk(file) as path:
        yield from _duckdb(file, path) if head[8:12] == b"DUCK" else _sqlite(file, path)


def _sqlite(file: File, path: Path) -> Iterator[Batch]:
    def reads_only(action: int, *_: object) -> int:
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK

    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as db:
            db.set_authorizer(reads_only)
            db.text_factory = lambda data: data.decode(file.reading.encoding or "utf-8", "replace")
            tables = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            rows = db.execute(_query(file, db.execute(tables).fetchall()))
            names = [column[0] for column in rows.description or ()]
            records = ((n, dict(zip(names, row, strict=True)), _size(row)) for n, row in enumerate(rows, 1))
            yield from batched(file, records)
    except sqlite3.Error as error:
        raise _refused(file, error) from None


def _duckdb(file: File, path: Path) -> Iterator[Batch]:
    import duckdb

    # One thread keeps the order of rows; and a query that read other files would escape the fingerprint.
    config: dict[str, Any] = {"threads": 1, "enable_external_access": False, "autoinstall_known_extensions": False}
    try:
        with duckdb.connect(str(path), read_only=True, config=config) as db:
            query = _query(file, db.execute("SHOW TABLES").fetchall())
            yield from _batches(file, db.sql(query).to_arrow_reader(_ROWS))
    except (duckdb.Error, OSError) as error:
        raise _refused(file, error) from None


def _query(file: File, found: list[tuple[Any, ...]]) -> str:
    if file.reading.query:
        return file.reading.query
    tables = sorted(row[0] for row in found)
    if not tables:
        raise Skipped(file.path, "a database with no tables")
    if not file.reading.table and len(tables) > 1:
        error = ManyTables(f"{file.path} has the tables {listed(tables)}. Give the source a `table` or a `query`.")
        error.tables = tables
        raise error
    table = file.reading.table or tables[0]
    if table.lower() not in map(str.lower, tables):
        raise CorpusError(f"{file.path} has no table `{table}`. {nearest(table, tables)}")
    return 'SELECT * FROM "{}"'.format(table.replace('"', '""'))


def _refused(file: File, error: Exception) -> CorpusError:
    cause = str(error).partition("\n")[0]
    if file.reading.query:
        return CorpusError(f"The source's `query` failed on {file.path}: {cause}")
    return file.cut_short(cause)


@contextmanager
def _on_disk(file: File) -> Iterator[Path]:
    """A database opens by name only."""
    if isinstance(name := getattr(file.content, "name", None), str):
        yield Path(name)
        return
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "source.db")).open("wb") as copy:
            shutil.copyfileobj(file.content, copy)
        yield path


@contextmanager
def _arrow_errors(file: File) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise file.cut_short(str(error).partition("\n")[0].rstrip(".")) from None


def _size(values: Iterable[Any]) -> int:
    return sum(len(value) if isinstance(value, str | bytes) else 8 for value in values)


def _batches(file: File, tables: Iterable[pa.RecordBatch]) -> Iterator[Batch]:
    line = 1
    for table in tables:
        step = max(1, len(table) * BLOCK // max(table.nbytes, 1))
        for start in range(0, len(table), step):
            # A copy, since a slice would take its whole table along to a worker.
            part = table if step >= len(table) else pa.concat_batches([table.slice(start, step)])
            yield Batch(file.path, part.nbytes, partial(_records, part, line + start))
        line += len(table)


def _records(table: pa.RecordBatch, first: int) -> Records:
    names, large = table.schema.names, table.nbytes > MAX_RECORD
    for line, row in enumerate(zip(*map(_values, table.columns), strict=True), first):
        yield line, TOO_LARGE if large and _size(row) > MAX_RECORD else dict(zip(names, row, strict=True))


def _values(column: pa.Array) -> list[Any]:
    values: list[Any]
    if pa.types.is_timestamp(column.type):  # Python has no nanoseconds
        values = column.cast(pa.timestamp("us", column.type.tz), safe=False).to_pylist()
    elif pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        try:
            values = column.to_pylist()
        except UnicodeDecodeError:
            values = [data and data.decode(errors="replace") for data in column.cast(pa.large_binary()).to_pylist()]
    else:
        values = column.to_pylist()
    return values
