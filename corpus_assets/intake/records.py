"""What a reader is handed and what it yields, and the limits that all readers share."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from corpus_assets.errors import CorpusError
from corpus_assets.recipe.reading import Reading

MAX_RECORD = 128 << 20
MAX_NESTING = 200
BLOCK = 1 << 20

Record = dict[str, Any]


@dataclass(frozen=True)
class Unreadable:
    """A record that becomes a reject. The reason quotes nothing of it."""

    reason: str
    damaged: bool = True
    """Whether many of these mean that the file is being misread."""


TOO_LARGE = Unreadable(f"over the limit of {MAX_RECORD >> 20} MB a record", damaged=False)
TOO_DEEP = Unreadable(f"over the limit of {MAX_NESTING} levels of nesting", damaged=False)

Records = Iterable[tuple[int, Record | Unreadable]]
"""Each record with its line, or its number where the format has no lines."""


@dataclass(frozen=True)
class File:
    path: str
    """Relative to the source's folder; a member of an archive is `archive.zip/member`."""
    content: IO[bytes]
    reading: Reading

    def head(self, size: int) -> bytes:
        """The first bytes, which are left unread."""
        if isinstance(self.content, io.BufferedReader):
            return self.content.peek(size)[:size]
        start = self.content.read(size)
        self.content.seek(0)
        return start

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read from their end, which a compressed stream cannot offer."""
        if self.content.seekable():
            yield self.content
            return
        with tempfile.SpooledTemporaryFile(MAX_RECORD) as copy:
            shutil.copyfileobj(self.content, copy)
            copy.seek(0)
            yield copy

    def cut_short(self, sign: object) -> CorpusError:
        return CorpusError(f"{self.path} is cut short or damaged ({sign}). Fetch it again, or remove it.")


@dataclass(frozen=True)
class Batch:
    """A run of one file's records. Cutting it is cheap; parsing it is left to whichever process calls `records`."""

    path: str
    size: int
    records: Callable[[], Records]


@dataclass  # not frozen: an exception is unpickled, and given its traceback, by setting attributes
class Skipped(Exception):
    """A file that holds no documents. A reader raises it before its first batch."""

    path: str
    reason: str


def batched(file: File, records: Iterable[tuple[int, Record | Unreadable, int]]) -> Iterator[Batch]:
    """Batches of records that had to be parsed to find their ends; each comes with its line and its size."""
    held: list[tuple[int, Record | Unreadable]] = []
    total = 0
    for line, record, size in records:
        held.append((line, record if size <= MAX_RECORD else TOO_LARGE))
        total += size + 16
        if total >= BLOCK:
            yield Batch(file.path, total, partial(iter, held))
            held, total = [], 0
    if held:
        yield Batch(file.path, total, partial(iter, held))


def rejected(file: File, line: int, why: Unreadable) -> Batch:
    return Batch(file.path, 0, partial(iter, [(line, why)]))
