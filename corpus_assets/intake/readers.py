"""The registry that picks a reader for a file. A reader's module is imported when its format is first met."""

import functools
import io
import re
from collections.abc import Callable, Iterator
from typing import IO

from corpus_assets.errors import CorpusError
from corpus_assets.intake.containers import Allowance, members
from corpus_assets.intake.decoding import Undecided
from corpus_assets.intake.deliveries import suffix_of
from corpus_assets.intake.records import Batch, File, Record, Skipped, Unreadable
from corpus_assets.recipe.reading import Fields, Format, Reading
from corpus_assets.stage.declare import load

# Each format's reader, and the suffixes that name it.
FORMATS: dict[Format, tuple[str, tuple[str, ...]]] = {
    "jsonl": ("json_files:read_json", ("jsonl", "ndjson", "jsonlines")),
    "json": ("json_files:read_json", ("json",)),
    "csv": ("sheets:read_csv", ("csv",)),
    "tsv": ("sheets:read_csv", ("tsv", "tab")),
    "xlsx": ("sheets:read_workbook", ("xlsx", "xlsm", "xls", "xlsb", "ods")),
    "parquet": ("columnar:read_parquet", ("parquet", "pq")),
    "arrow": ("columnar:read_arrow", ("arrow", "arrows", "feather", "ipc")),
    "sqlite": ("columnar:read_database", ("sqlite", "sqlite3", "db", "db3")),
    "duckdb": ("columnar:read_database", ("duckdb", "ddb")),
    "html": ("web:read_html", ("html", "htm", "xhtml", "shtml")),
    "warc": ("web:read_warc", ("warc", "wet")),
    "text": ("plain:read_text", ("txt", "md", "markdown", "rst", "tex")),
}
_BY_SUFFIX = {suffix: name for name, (_, suffixes) in FORMATS.items() for suffix in suffixes}
# Some of these can pass for text, and none is worth opening to find out.
_NOT_TEXT = re.compile(r"pdf|e?ps|rtf|svg|docx?|pptx?|epub|png|jpe?g|gif|webp|ico|mp[34]|wav|pyc|so|exe|bin|7z|rar|crc")
_OPENINGS: dict[bytes, Format] = {b"PAR1": "parquet", b"ARROW1": "arrow", b"WARC/1.": "warc", b'{"': "jsonl"}
_EMPTY, _NO_RECORDS = "an empty file", "a file with no records"
_DEFAULTS = Reading()


def read_records(content: bytes, name: str, reading: Reading = _DEFAULTS) -> Iterator[tuple[int, Record]]:
    """Each record of a small file of any format, with its line. One that cannot be read is an error."""
    for batch in read_batches(io.BytesIO(content), name, len(content), reading):
        if isinstance(batch, Skipped):
            if batch.path == name and batch.reason not in (_EMPTY, _NO_RECORDS):
                raise CorpusError(f"{batch.path} cannot be read: it is {batch.reason}.")
            continue
        for line, record in batch.records():
            if isinstance(record, Unreadable):
                raise CorpusError(f"{batch.path}, line {line}: {record.reason}. Mend or remove that record.")
            yield line, record


def under(*header: str) -> Reading:
    """How to read a table that is no source. These names tell its header from a title above it."""
    parts = [part for part in Fields.model_fields if part != "text"]
    return Reading(fields=Fields(**dict(zip(parts, header, strict=False))))


def read_batches(content: IO[bytes], path: str, size: int, reading: Reading) -> Iterator[Batch | Skipped]:
    """Every file within a delivered file gives at least one of the two."""
    for file in members(File(path, content, reading), Allowance.for_size(path, size)):
        if isinstance(file, Skipped):
            yield file
            continue
        try:
            batch = None
            for batch in _reader(_format_of(file))(file):
                yield batch
            if batch is None:
                yield Skipped(file.path, _NO_RECORDS)
        except Skipped as skipped:
            yield Skipped(skipped.path, skipped.reason)
        except Undecided:
            raise CorpusError(f"{file.path} cannot be read, since {Undecided.why.reason}.") from None


def named_format(path: str) -> Format | None:
    return _BY_SUFFIX.get(suffix_of(path))


def _format_of(file: File) -> Format:
    head, suffix = file.head(8), suffix_of(file.path)
    if not head:
        raise Skipped(file.path, _EMPTY)
    if re.fullmatch(r"(db3?|sqlite3?)-wal", suffix) or file.path.endswith((".duckdb.wal", ".ddb.wal", ".db.wal")):
        raise CorpusError(f"{file.path} holds changes that are not in its database yet. Close the program that has it.")
    if _NOT_TEXT.fullmatch(suffix) and file.reading.format in (None, "text"):
        raise Skipped(file.path, f"a .{suffix} file, which is not a supported format")
    if file.path.rpartition("/")[2].startswith("~$"):
        raise Skipped(file.path, "a lock file of Excel")
    if named := file.reading.format or _BY_SUFFIX.get(suffix):
        return named
    unnamed = not suffix.isalpha()  # `part-00000`, `dump.2026`
    return next((name for start, name in _OPENINGS.items() if unnamed and head.startswith(start)), "text")


@functools.cache
def _reader(name: Format) -> Callable[[File], Iterator[Batch | Skipped]]:
    return load(f"intake.{FORMATS[name][0]}")
