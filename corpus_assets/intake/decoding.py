"""Bytes to text. chardet names the encoding, unless the source does."""

import codecs
from collections.abc import Iterator
from functools import partial

from corpus_assets.intake.records import BLOCK, MAX_RECORD, File, Skipped, Unreadable

# Each of these has bytes that it cannot decode. An encoding with none would fit UTF-8 that has one spoilt character,
# and turn the whole file into mojibake.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs"),
    *("cp932", "euc_jis_2004", "cp949", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255"),
)
# Files labelled with the narrow encodings are written by programs that use the wide ones.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "ascii": "utf-8", "utf-8-sig": "utf-8"}
BINARY = Unreadable("binary data, not text", damaged=False)
_SURE = 0.1
_HEAD = 4096
_ASCII = bytes(range(128))


class Undecided(Exception):
    """The best guess is a poor one, as for GBK with a character cut in half, and would garble most of the text."""

    why = Unreadable("its encoding cannot be told: set the source's `encoding`", damaged=False)


def encoding_of(data: bytes, given: str | None = None) -> str | None:
    """None if the bytes are not text."""
    if given or _is_ascii(data):
        return _WIDER.get(given or "ascii", given)
    import chardet

    if len(data) > 2 * _HEAD and _is_ascii(data[:_HEAD]):  # it weighs only so much, so a long ASCII start is left out
        data = data[:_HEAD] + data[_HEAD:].lstrip(_ASCII)
    found = chardet.detect(
        data, max_bytes=len(data), compat_names=False, include_encodings=_CANDIDATES, no_match_encoding="utf-8"
    )
    name = found["encoding"]
    if (
        name
        and name.startswith("cp125")
        and found["confidence"] < _SURE
        and len(data.translate(None, _ASCII)) > max(50, len(data) // 5)
    ):
        raise Undecided
    return name and _WIDER.get(name, name)


def _is_ascii(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data


def decode(data: bytes, given: str | None = None) -> str | None:
    """A byte that the encoding does not have becomes U+FFFD, which the quality rules count."""
    encoding = encoding_of(data, given)
    return encoding and data.decode(encoding, "replace").removeprefix("\ufeff")


def text_of(data: bytes, given: str | None = None) -> str | Unreadable:
    """For the bytes of one document, whose trouble must not stop its neighbours."""
    try:
        text = decode(data, given)
    except Undecided:
        return Undecided.why
    return BINARY if text is None else text


def utf8_chunks(file: File) -> Iterator[bytes]:
    """A stream as UTF-8 with no BOM. It is judged by its first chunk that is not plain ASCII, however late that is."""
    chunks = iter(partial(_chunk, file), b"")
    for place, chunk in enumerate(chunks):
        if _is_ascii(chunk) and not file.reading.encoding:
            yield chunk
            continue
        encoding = encoding_of(chunk, file.reading.encoding)
        if encoding is None and place == 0:
            raise Skipped(file.path, "a binary file")
        if encoding in ("utf-8", None):
            yield chunk.removeprefix(codecs.BOM_UTF8)
            yield from chunks
            return
        decoder = codecs.getincrementaldecoder(encoding or "")("replace")
        yield decoder.decode(chunk).removeprefix("\ufeff").encode()
        yield from (decoder.decode(later).encode() for later in chunks)
        yield decoder.decode(b"", final=True).encode()


def line_blocks(chunks: Iterator[bytes]) -> Iterator[tuple[int, bytes | None]]:
    """Runs of whole lines, each with the number of its first. None stands for one line over the limit."""
    held: list[bytes] = []
    line, size = 1, 0
    for chunk in chunks:
        if b"\n" not in chunk and b"\r" in chunk[:-1]:  # the line ends of old Macs, which Excel still offers
            chunk = chunk[:-1].replace(b"\r", b"\n") + chunk[-1:]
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
        line += block.count(b"\n")
        held, size = [chunk[last:]], len(chunk) - last
    if size:
        yield line, b"".join(held) if size <= MAX_RECORD else None


def _chunk(file: File) -> bytes:
    """It ends with a line where it can, so that the detector sees no half of a character."""
    return file.content.read(BLOCK // 4) + file.content.readline(BLOCK)
