"""JSON as it comes: an object a line, one array, or indented objects one after another. The content decides which."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import msgspec

from corpus_assets.intake.decoding import line_blocks, utf8_chunks
from corpus_assets.intake.deliveries import suffix_of
from corpus_assets.intake.fields import holds_document
from corpus_assets.intake.records import (
    MAX_RECORD,
    TOO_DEEP,
    TOO_LARGE,
    Batch,
    File,
    Record,
    Records,
    Unreadable,
    batched,
    rejected,
)
from corpus_assets.recipe.reading import Fields

_DECODE = msgspec.json.Decoder().decode
_LENIENT = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read_json(file: File) -> Iterator[Batch]:
    chunks = utf8_chunks(file)
    head = b"".join(islice(chunks, 2))
    chunks = chain([head], chunks)
    if not _in_lines(head.strip(), file.path):
        yield from batched(file, _values(file, chunks))
        return
    for line, block in line_blocks(chunks):
        if block is None:
            yield rejected(file, line, TOO_LARGE)
            continue
        if not block.endswith(b"\n") and _is_unfinished(block):
            raise file.cut_short(f"it ends in the middle of the record on line {line}")
        yield Batch(file.path, len(block), partial(_lines, block, line))


def _in_lines(head: bytes, path: str) -> bool:
    first, _, rest = head.partition(b"\n")
    if not head.startswith((b"[", b"{")):
        return True
    if not rest:
        return head.startswith(b"{") and suffix_of(path) != "json"
    if first.rstrip().endswith((b"}", b"]")) and not rest.lstrip().startswith((b",", b"]", b"}")):
        return True
    # The first line may be the one bad record.
    return head.startswith(b"{") and bool(re.match(rb"\s*\{.*\}\r?$", rest, re.MULTILINE)) and rest[:1] in b"{\r\n"


def _is_unfinished(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (ValueError, RecursionError) as error:
        return "truncated" in str(error) and line.lstrip().startswith(b"{")
    return False


def _lines(block: bytes, first: int) -> Records:
    for number, line in enumerate(io.BytesIO(block), first):
        try:
            value = _DECODE(line)
        except (ValueError, RecursionError):
            if not line.strip(b" \t\r\n\x1a\xef\xbb\xbf"):
                continue
            value = _mended(line)
        yield number, value if type(value) is dict else _record(value)


def _mended(line: bytes) -> Any:
    """Python's own parser takes what Python writes: NaN, half of a surrogate pair, a raw tab."""
    try:
        return _whole_characters(_LENIENT.decode(line.decode("utf-8-sig").rstrip(", \r\n")))
    except RecursionError:
        return TOO_DEEP
    except UnicodeDecodeError:
        return Unreadable("not valid UTF-8")
    except ValueError:
        return Unreadable("not valid JSON")


def _whole_characters(value: Any) -> Any:
    text, count = _SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
    return json.loads(text) if count else value


def _record(value: Any) -> Record | Unreadable:
    if isinstance(value, dict | Unreadable):
        return value
    if isinstance(value, list) and value and isinstance(value[0], dict) and value[0].keys() & {"role", "from"}:
        return {"messages": value}
    return Unreadable("not a JSON object")


def _unwrapped(value: Any, fields: Fields) -> list[Any]:
    """The records of a file that is one object: under its one list, under their ids, or in columns as pandas writes."""
    given = {name for _, name in fields if name}

    def is_record(item: Any) -> bool:
        return isinstance(item, dict) and (bool(given & item.keys()) if given else holds_document(item))

    if not isinstance(value, dict) or not value:
        return [value]
    items = list(value.values())
    if all(isinstance(item, dict) for item in items):
        if all(map(is_record, items)):
            return [{"id": key} | item for key, item in value.items()]
        if is_record(value) and all(key.isdecimal() for item in items for key in item):
            return [{name: column.get(row) for name, column in value.items()} for row in items[0]]
    lists = [item for item in items if isinstance(item, list) and item and is_record(item[0])]
    wraps = len(lists) == 1 and not is_record(value) and not lists[0][0].keys() & {"role", "from"}
    return lists[0] if wraps else [value]


def _values(file: File, chunks: Iterator[bytes]) -> Iterator[tuple[int, Record | Unreadable, int]]:
    """The items of an array, or values one after another, holding little more than one at a time."""
    texts = codecs.iterdecode(chunks, "utf-8", "replace")
    text, at, line, in_array, ended, first = "", 0, 1, False, False, True
    while True:
        start = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        line, at = line + text.count("\n", at, start), start
        if text[at : at + 1] == "[]"[in_array]:
            at, in_array = at + 1, not in_array
            continue
        try:
            value, end = _LENIENT.raw_decode(text, at)
            if _ESCAPED_SURROGATE.search(text, at, end):
                value = _whole_characters(value)
        except RecursionError:
            raise file.cut_short(f"line {line} is {TOO_DEEP.reason}") from None
        except ValueError as error:
            if ended and at == len(text) and not in_array:
                return
            if ended or len(text) - at > MAX_RECORD:
                where = line + text.count("\n", at, getattr(error, "pos", at))
                sign = "is not valid JSON" if ended else f"is not valid JSON, or is {TOO_LARGE.reason}"
                raise file.cut_short(f"line {where} {sign}") from None
            # Twice as much each time, so that a long value is not parsed over and over.
            more = list(islice(texts, 1 + ((len(text) - at) >> 17)))
            text, at, ended = "".join([text[at:], *more]), 0, not more
            continue
        if in_array and isinstance(value, str):
            value = {file.reading.fields.text or "text": value}
        alone = first and not in_array and not text[end:].strip()
        values, first = _unwrapped(value, file.reading.fields) if alone else [value], False
        yield from ((line, _record(item), (end - at) // len(values)) for item in values)
        line, at = line + text.count("\n", at, end), end
