"""Opens compressed files and archives as streams, so that nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from corpus_assets.errors import CorpusError
from corpus_assets.intake.decoding import Undecided, encoding_of
from corpus_assets.intake.deliveries import COMPRESSED, is_excluded, suffix_of
from corpus_assets.intake.records import BLOCK, File, Skipped

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_DEPTH = 6
MAX_EXPANSION = 200
FREE_EXPANSION = 256 << 20
DAMAGE = (
    EOFError,
    gzip.BadGzipFile,
    zlib.error,
    zstd.ZstdError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)

_CODECS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": lambda file: zstd.open(file, options={zstd.DecompressionParameter.window_log_max: 31}),
    b"\x50\x2a\x4d\x18": zstd.open,  # a skippable frame, as pzstd writes first
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d%s" % (level, block): bz2.open for level in range(1, 10) for block in (b"1AY&SY", b"\x17rE8P\x90")},
}
_MAGIC = tuple(_CODECS)


@dataclass
class Allowance:
    """How much more one delivered file may expand to."""

    path: str
    left: int

    @classmethod
    def for_size(cls, path: str, size: int) -> "Allowance":
        return cls(path, FREE_EXPANSION + MAX_EXPANSION * size)

    def require(self, size: int) -> None:
        if size > self.left:
            raise CorpusError(
                f"{self.path} expands to over {MAX_EXPANSION} times its size plus {FREE_EXPANSION >> 20} MB, which is "
                "the limit. If it really is data, unpack it yourself."
            )


class _Stream(io.RawIOBase):
    """What a decompressor gives, counted against an allowance."""

    def __init__(self, file: File, inner: IO[bytes], allowance: Allowance | None) -> None:
        self._file, self._inner, self._allowance = file, inner, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._inner.readinto(buffer)  # type: ignore[attr-defined]
        except (*DAMAGE, OSError) as error:  # bz2 has no error type of its own
            raise self._file.cut_short(error) from None
        if self._allowance:
            self._allowance.require(size)
            self._allowance.left -= size
        return size


def members(file: File, allowance: Allowance, depth: int = 0) -> Iterator[File | Skipped]:
    """The plain files within a file; each must be read before the next is asked for."""
    if depth > MAX_DEPTH:
        raise CorpusError(f"{file.path} is packed over {MAX_DEPTH} layers deep, which is the limit. Unpack it once.")
    head, suffix = file.head(16), suffix_of(file.path)
    if head.startswith(_MAGIC):
        codec = next(codec for magic, codec in _CODECS.items() if head.startswith(magic))
        yield from members(_opened(file, file.path, codec(file.content), allowance), allowance, depth + 1)
    elif head and any(magic.startswith(head) for magic in _MAGIC) and file.path.rpartition(".")[2] in COMPRESSED:
        raise file.cut_short("it ends within its header")
    elif head and suffix in ("tar", "zip"):
        try:
            for inner in _tar(file) if suffix == "tar" else _zip(file, allowance):
                yield from [inner] if isinstance(inner, Skipped) else members(inner, allowance, depth + 1)
        except DAMAGE as error:
            raise file.cut_short(error) from None
    else:
        yield file


def _opened(file: File, path: str, content: IO[bytes], allowance: Allowance | None) -> File:
    return File(path, io.BufferedReader(_Stream(file, content, allowance), BLOCK // 16), file.reading)


def _tar(file: File) -> Iterator[File | Skipped]:
    with tarfile.open(fileobj=file.content, mode="r|", errors="backslashreplace") as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it would hold every header
            if not entry.isdir() and (path := _member_path(file, entry.name)):
                content = archive.extractfile(entry) if entry.isreg() and not entry.issparse() else None
                yield _opened(file, path, content, None) if content else Skipped(path, "not a regular file")
        # tarfile takes a header that is missing or spoilt for the end; a whole archive ends in two empty blocks.
        rest = archive.fileobj.read(512)
        if rest != bytes(512):
            raise file.cut_short("it has no end marker")
    while file.content.read(BLOCK):  # a compressed file's checksum comes last
        pass


def _zip(file: File, allowance: Allowance) -> Iterator[File | Skipped]:
    with file.seekable() as content, zipfile.ZipFile(content) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        allowance.require(sum(entry.file_size for entry in entries))
        # Without the UTF-8 flag, names are in the code page of whichever Windows made the archive.
        local = {entry: entry.filename.encode("cp437") for entry in entries if not entry.flag_bits & 0x800}
        try:
            encoding = encoding_of(b"\n".join(local.values())) or "cp437"
        except Undecided:
            encoding = "cp437"
        for entry in sorted(entries, key=lambda entry: entry.filename):
            name = local[entry].decode(encoding, "backslashreplace") if entry in local else entry.filename
            if path := _member_path(file, name):
                try:
                    member = archive.open(entry)
                except RuntimeError:
                    raise CorpusError(f"{path} is encrypted, or packed by a rare method. Unpack it yourself.") from None
                yield _opened(file, path, member, allowance)


def _member_path(file: File, name: str) -> str | None:
    """None for what a folder's walk would leave out too."""
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    path = "/".join([file.path, *parts])
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in parts)
    return None if hidden or is_excluded(path, file.reading.exclude) else path
