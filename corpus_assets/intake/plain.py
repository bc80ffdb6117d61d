"""Text, Markdown and source code: a document a file, a line, or a block between blank lines."""

from collections.abc import Iterator
from functools import partial

from corpus_assets.intake.decoding import BINARY, line_blocks, text_of, utf8_chunks
from corpus_assets.intake.records import (
    BLOCK,
    MAX_RECORD,
    TOO_LARGE,
    Batch,
    File,
    Record,
    Records,
    Skipped,
    Unreadable,
    batched,
    rejected,
)

_LARGE_FILE = Unreadable(f"{TOO_LARGE.reason}; `split: line` or `split: block` reads a file in parts", damaged=False)


def read_text(file: File) -> Iterator[Batch]:
    field = file.reading.fields.text or "text"
    if file.reading.split == "block":
        yield from batched(file, _blocks(file, field))
    elif file.reading.split == "line":
        for line, block in line_blocks(utf8_chunks(file)):
            if block is None:
                yield rejected(file, line, TOO_LARGE)
            else:
                yield Batch(file.path, len(block), partial(_lines, block, line, field))
    elif (data := _whole(file)) is None:
        yield rejected(file, 1, _LARGE_FILE)
    elif (text := text_of(data, file.reading.encoding)) is BINARY:
        raise Skipped(file.path, "a binary file")
    elif isinstance(text, Unreadable):
        yield rejected(file, 1, text)
    else:
        record = {file.reading.fields.id or "id": file.path, field: text}
        yield Batch(file.path, len(data), partial(iter, [(1, record)]))


def _whole(file: File) -> bytes | None:
    """None if it is over the limit. Asking for the limit at once would reserve that much for every small file."""
    data = file.content.read(BLOCK)
    if len(data) == BLOCK:
        data += file.content.read(MAX_RECORD + 1 - BLOCK)
    return data if len(data) <= MAX_RECORD else None


def _split(block: bytes) -> list[str]:
    return block.decode(errors="replace").replace("\r\n", "\n").removesuffix("\n").split("\n")


def _lines(block: bytes, first: int, field: str) -> Records:
    return ((number, {field: line}) for number, line in enumerate(_split(block), first) if line.strip())


def _blocks(file: File, field: str) -> Iterator[tuple[int, Record | Unreadable, int]]:
    held: list[str] = []
    start = size = 0
    for first, block in line_blocks(utf8_chunks(file)):
        if block is None:
            start, size = start or first, MAX_RECORD + 1
            continue
        for number, line in enumerate(_split(block), first):
            if line.strip():
                start, size = start or number, size + len(line) + 1
                if size <= MAX_RECORD:
                    held.append(line)
            elif start:
                yield start, {field: "\n".join(held)}, size
                held, start, size = [], 0, 0
    if start:
        yield start, {field: "\n".join(held)}, size
