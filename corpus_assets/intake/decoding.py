"""Bytes to text. chardet names the encoding of what is not UTF-8, unless the source does."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from corpus_assets.errors import CorpusError
from corpus_assets.intake.records import BLOCK, MAX_RECORD, File, Skipped, Unreadable

# Each of these has bytes that it cannot decode. An encoding with none would fit any damaged file, and garble it all.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs"),
    *("cp932", "euc_jis_2004", "cp949", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255"),
)
# Files labelled with the narrow encodings are written by programs that use the wide ones.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "ascii": "utf-8", "utf-8-sig": "utf-8"}
BINARY = Unreadable("binary data, not text", damaged=False)
_SURE = 0.1
_HEAD, _ENOUGH, _MOST_CHUNKS = 4096, 100, 128
_ASCII = bytes(range(128))
_DECLARES = re.compile(rb"(?i)charset|coding *[:=]")
_LONG_ASCII = re.compile(rb"([\0-\x7f]{32})[\0-\x7f]+([\0-\x7f]{32})")


class Undecided(Exception):
    """The best guess is a poor one, as for GBK with a character cut in half, and would garble most of the text."""

    why = Unreadable("its encoding cannot be told: set the source's `encoding`", damaged=False)


def encoding_of(data: bytes, given: str | None = None) -> str | None:
    """None if the bytes are not text."""
    if given or _is_utf8(data):
        return _WIDER.get(given, given) if given else "utf-8"
    import chardet

    if b"\0" not in data[:_HEAD]:  # UTF-16 must stay whole
        # Much ASCII drowns the few bytes that tell. A start that declares the encoding stays.
        kept = _HEAD if _DECLARES.search(data, 0, _HEAD) else 0
        data = data[:kept] + _LONG_ASCII.sub(rb"\1\2", data[kept:])
    found = chardet.detect(
        data, max_bytes=len(data), compat_names=False, include_encodings=_CANDIDATES, no_match_encoding="utf-8"
    )
    name = found["encoding"]
    if (
        name
        and name.startswith("cp125")
        and found["confidence"] < _SURE
        and _beyond_ascii(data) > max(50, len(data) // 5)
    ):
        raise Undecided
    return name and _WIDER.get(name, name)


def _is_utf8(data: bytes) -> bool:
    """Whole, or with few faults and no more of them than sound characters. chardet rules it out for one stray byte."""
    text = data.decode(errors="replace")
    faults = text.count("\ufffd")
    few = not faults or (20 * faults <= len(data) and 2 * faults <= len(text) - len(text.encode("ascii", "ignore")))
    return few and b"\0" not in data


def _is_ascii(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data


def _beyond_ascii(data: bytes) -> int:
    return len(data.translate(None, _ASCII))


def text_of(data: bytes, given: str | None = None) -> str | Unreadable:
    """A byte that the encoding does not have becomes U+FFFD, which the quality rules count."""
    try:
        encoding = encoding_of(data, given)
    except Undecided:
        return Undecided.why
    return data.decode(encoding, "replace").removeprefix("\ufeff") if encoding else BINARY


def decode(data: bytes, path: object = "The file") -> str:
    """For a file that is of no use unless it is text."""
    if isinstance(text := text_of(data), Unreadable):
        raise CorpusError(f"{path} is not text in a known encoding. Save it as plain text, in UTF-8.")
    return text


def utf8_chunks(file: File) -> Iterator[bytes]:
    """A stream as UTF-8 with no BOM. It is judged where it stops being plain ASCII, however late that is."""
    chunks, given, started = iter(partial(_chunk, file), b""), file.reading.encoding, False
    for first in chunks:
        if given or not _is_ascii(first):
            break
        started = True
        yield first
    else:
        return
    # One stray byte says little, so the sample grows until it holds enough.
    sample, evidence = [first], _beyond_ascii(first)
    while not given and evidence < _ENOUGH and len(sample) < _MOST_CHUNKS and (chunk := next(chunks, b"")):
        sample.append(chunk)
        evidence += _beyond_ascii(chunk)
    encoding = encoding_of(b"".join(sample), given)
    if encoding is None and not started:
        raise Skipped(file.path, "a binary file")
    rest: Iterator[bytes] = chain(sample, chunks)
    if encoding and encoding != "utf-8":
        rest = map(str.encode, codecs.iterdecode(rest, encoding, "replace"))
    yield next(rest, b"").removeprefix(codecs.BOM_UTF8)
    yield from rest


def line_blocks(chunks: Iterator[bytes]) -> Iterator[tuple[int, bytes | None]]:
    """Runs of whole lines, each with the number of its first. None stands for one line over the limit."""
    import numpy as np

    held: list[bytes] = []
    line, size = 1, 0
    for chunk in chunks:
        if b"\n" not in chunk and b"\r" in chunk:  # the line ends of old Macs, which Excel still offers
            chunk = chunk.replace(b"\r", b"\n")
        first, last = chunk.find(b"\n") + 1, chunk.rfind(b"\n") + 1
        if not last:
            size += len(chunk)
            held = [*held, chunk] if size <= MAX_RECORD else []
            continue
        if size + first > MAX_RECORD:
            yield line, None
            line, block = line + 1, chunk[first:last]
        else:
            block = b"".join([*held, chunk[:last]]) if size else chunk[:last]
        yield line, block
        line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == 0x0A))  # four times as quick as `count`
        held, size = [chunk[last:]], len(chunk) - last
    if size:
        yield line, b"".join(held) if size <= MAX_RECORD else None


def _chunk(file: File) -> bytes:
    """It ends with a line where it can, so that the detector sees no half of a character."""
    return file.content.read(BLOCK // 4) + file.content.readline(BLOCK)
