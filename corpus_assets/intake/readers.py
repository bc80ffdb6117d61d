"""One reader for each file format, and the registry that picks one by a file's name."""

import gzip
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, BinaryIO

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from corpus_assets.errors import CorpusError
from corpus_assets.recipe.reading import Fields

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_RECORD = 128 << 20


@dataclass(frozen=True)
class Unreadable:
    reason: str


Records = Iterator[tuple[int, dict[str, Any] | Unreadable]]
"""Each record with its line, or its number where the format has no lines."""


def read_jsonl(content: BinaryIO, path: str, fields: Fields) -> Records:
    for number, line in enumerate(iter(lambda: content.readline(MAX_RECORD), b""), 1):
        if len(line) == MAX_RECORD:
            while line and not line.endswith(b"\n"):
                line = content.readline(MAX_RECORD)
            yield number, Unreadable(f"over the limit of {MAX_RECORD >> 20} MB a record")
        elif not line.isspace():
            yield number, _json_object(line)


def _json_object(line: bytes) -> dict[str, Any] | Unreadable:
    try:
        try:
            record = msgspec.json.decode(line)
        except ValueError:  # Python's own parser takes what Python writes: NaN, a lone surrogate, a BOM
            record = json.loads(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return Unreadable("not valid JSON")
    return record if isinstance(record, dict) else Unreadable("not a JSON object")


def read_parquet(content: BinaryIO, path: str, fields: Fields) -> Records:
    batches = pq.ParquetFile(content).iter_batches(batch_size=1024, use_threads=False)
    yield from enumerate((record for batch in batches for record in batch.to_pylist()), 1)


def read_text(content: BinaryIO, path: str, fields: Fields) -> Records:
    data = content.read(MAX_RECORD)
    if len(data) == MAX_RECORD:
        yield 1, Unreadable(f"over the limit of {MAX_RECORD >> 20} MB a record")
    elif b"\0" in data:
        yield 1, Unreadable("a binary file")
    elif data:
        try:
            yield 1, {fields.id: path, fields.text: data.decode("utf-8-sig")}
        except UnicodeDecodeError:
            yield 1, Unreadable("not UTF-8 text")


READERS = {".jsonl": read_jsonl, ".ndjson": read_jsonl, ".json": read_jsonl, ".parquet": read_parquet}
CODECS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".zst": zstd.open}


def read_file(content: BinaryIO, path: str, fields: Fields) -> Records:
    name = PurePosixPath(path.lower())
    if name.suffix in CODECS:
        content, name = CODECS[name.suffix](content), name.with_suffix("")
    try:
        yield from READERS.get(name.suffix, read_text)(content, path, fields)
    except (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError, pa.ArrowInvalid) as error:
        raise CorpusError(f"{path} is cut short or damaged ({error}). Fetch it again, or remove it.") from None
