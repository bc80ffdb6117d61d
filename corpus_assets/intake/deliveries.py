"""Finds a source's files, dates them, and groups them into partitions and parcels. It reads no record."""

from __future__ import annotations

import datetime as dt
import fnmatch
import glob
import os
import re
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import msgspec

from corpus_assets.errors import CorpusError
from corpus_assets.intake.remote import TAGGED, Remote
from corpus_assets.project import OWN_NAMES, Project
from corpus_assets.store.objects import file_digest, write_atomically
from corpus_assets.store.state import Parcel, Partition, SourceFile

UNDATED = "undated"
# A smaller file shares a parcel with its neighbours.
LARGE_FILE = 2 << 20
_PARCEL_BYTES = 8 << 20
# What one more file costs, in bytes of text; it keeps a parcel to a few thousand files.
_FILE_BYTES = 2 << 10
# Each suffix of compression, and the suffix that it implies beneath it.
COMPRESSED = {"gz": "", "gzip": "", "zst": "", "zstd": "", "bz2": "", "xz": ""}
COMPRESSED |= dict.fromkeys(("tgz", "tbz2", "txz", "tzst"), ".tar")
_NOT_UNICODE = re.compile("[\udc80-\udcff]")
_DATE = re.compile(
    r"(?<![0-9])((?:19|20)\d\d)(?:([-_./]?)(\d\d)\2(\d\d)|(?:/month=|[-/年])(\d\d?)(?:/day=|[-/月])(\d\d?))(?![0-9])"
)


@dataclass(frozen=True)
class Found:
    path: str
    """Relative to the source's folder."""
    location: str
    size: int
    mark: str
    """Changes whenever the content may have: a local file's size and times, or a remote one's tag."""
    changed_ns: int = 0


def source_folder(project: Project, source: str) -> Path | Remote:
    """The folder that the source's file paths are relative to."""
    start = _split(project, source)[0]
    return Remote(start) if "://" in start else project.locate(start)


def find_files(project: Project, source: str) -> list[Found]:
    """In order of path. Hidden files and what the project itself writes are not data."""
    settings = project.recipe.sources[source]
    start, pattern = _split(project, source)
    if "://" in start:
        files = [Found(path, f"{start}/{path}", size, tag) for path, size, tag in Remote(start).list(pattern)]
    else:
        own = own_files(project.root) | {os.path.abspath((project.store.beneath or project.store).root)}
        files = list_files(project.locate(start), pattern, own)
    found = [file for file in files if not is_excluded(file.path, settings.exclude)]
    if not found and not settings.allow_empty:
        state = "holds no files" if project.locate(settings.path).exists() else "matches nothing"
        raise CorpusError(
            f"{project.lines.at('sources', source, 'path')}: the path of source `{source}`, {settings.path}, {state}. "
            "Correct the path or mount its disk. If the data is really gone, remove the source from the recipe or "
            "give it `allow_empty: true`."
        )
    return found


def own_files(root: Path) -> set[str]:
    return {str(root / name) for name in (*OWN_NAMES, "decisions.csv", "takedowns.txt")}


def list_files(folder: Path, pattern: str, own: set[str]) -> list[Found]:
    tops = [os.path.normpath(folder / name) for name in glob.glob(pattern, root_dir=folder, recursive=True)]
    prefix = len(os.path.join(os.path.normpath(folder), ""))
    seen: set[str] = set()
    found = {}
    for location, stat in (entry for top in sorted(tops) for entry in _walk(top, own, seen)):
        mark = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {location!a}"
        found[location] = Found(location[prefix:].replace(os.sep, "/"), location, stat.st_size, mark, stat.st_ctime_ns)
    if odd := next((file for file in found.values() if _NOT_UNICODE.search(file.path)), None):
        raise CorpusError(f"The name of {odd.location!a} is not UTF-8. Rename it; `convmv` converts a whole folder.")
    return sorted(found.values(), key=lambda file: file.path)


def split_path(root: Path, written: str) -> tuple[str, str]:
    """A source's path as a folder and a glob within it. A path that exists is never a glob."""
    path = Path(written)
    if (root / path.expanduser()).is_dir():
        return str(path), "*"
    if (root / path.expanduser()).exists():
        return str(path.parent), glob.escape(path.name)
    start = next((parent for parent in path.parents if (root / parent.expanduser()).is_dir()), Path())
    return str(start), str(path.relative_to(start))


def suffix_of(path: str) -> str:
    """The suffix that tells the format: lower case, without the dot, and beneath those of compression."""
    stem, dot, suffix = path.rpartition("/")[2].lower().rpartition(".")
    if dot and suffix in COMPRESSED:
        return suffix_of(stem + COMPRESSED[suffix])
    return suffix if dot else ""


def is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """A pattern matches a file or a folder at any depth."""
    if not patterns:
        return False
    names = (pattern.removeprefix("./").removeprefix("**/").strip("/") for pattern in patterns)
    return any(fnmatch.fnmatchcase(f"/{path}/", f"*/{name}/*") for name in names)


def find_partitions(project: Project, *, remember: bool) -> dict[str, Partition]:
    """Every delivery, by key. With `remember`, digests are kept so that an unchanged file is not read again."""
    found = {source: find_files(project, source) for source in project.recipe.sources}
    digests = _digests(project, [file for files in found.values() for file in files], remember)
    partitions = []
    for source, files in found.items():
        start = _split(project, source)[0]
        settings = project.recipe.sources[source]
        fallback = str(settings.date or UNDATED)
        by_date = defaultdict(list)
        for file in files:
            entry = SourceFile(file.path, file.size, digests[file.location])
            dated = None if settings.one_delivery else date_in(f"{start}/{file.path}")
            by_date[dated or fallback].append(entry)
        partitions += [Partition(source, date, list(_parcels(entries))) for date, entries in by_date.items()]
    return {partition.key: partition for partition in sorted(partitions, key=lambda partition: partition.key)}


def date_in(path: str) -> str | None:
    """The last real date in a path."""
    for year, _, month, day, loose_month, loose_day in reversed(_DATE.findall(path)):
        try:
            return dt.date(int(year), int(month or loose_month), int(day or loose_day)).isoformat()
        except ValueError:
            continue
    return None


def _split(project: Project, source: str) -> tuple[str, str]:
    written = project.recipe.sources[source].path
    if "://" not in written:
        return split_path(project.root, written)
    folder, pattern = Remote.split(written)
    return folder.url, pattern


def _walk(location: str, own: set[str], seen: set[str]) -> Iterator[tuple[str, os.stat_result]]:
    if location in own:
        return
    try:
        stat = os.stat(location)
    except FileNotFoundError:
        raise CorpusError(f"{location} is a link to something that is not there. Mend or remove it.") from None
    if stat.st_mode & 0o170000 == 0o100000:
        yield location, stat
    elif os.path.isdir(location) and (real := os.path.realpath(location)) not in seen:  # links can form a loop
        seen.add(real)
        for name in sorted(os.listdir(location)):
            if not name.startswith("."):
                yield from _walk(os.path.join(location, name), own, seen)


def _digests(project: Project, files: list[Found], remember: bool) -> dict[str, str]:
    path = project.store.root / "inputs.json"
    known = msgspec.json.decode(path.read_bytes(), type=dict[str, str]) if path.exists() else {}
    started = time.time_ns()
    digests = {file.location: file.mark for file in files if file.mark.startswith(TAGGED)}
    local = [file for file in files if file.location not in digests]
    unknown = [file for file in local if file.mark not in known]
    if large := [file.location for file in unknown if file.size >= LARGE_FILE]:
        with ThreadPoolExecutor() as threads:
            digests |= zip(large, threads.map(file_digest, map(Path, large)), strict=True)
    for file in local:
        digests[file.location] = digests.get(file.location) or known.get(file.mark) or file_digest(Path(file.location))
    if remember and (unknown or len(known) != len({file.mark for file in local})):
        # A file written just now could be written again without its times moving.
        settled = [file for file in local if file.changed_ns < started - 20_000_000]
        write_atomically(path, msgspec.json.encode({file.mark: digests[file.location] for file in settled}))
    return digests


def _parcels(files: list[SourceFile]) -> Iterator[Parcel]:
    """A parcel ends where a file's own path says so, which lets a new file leave the other parcels as they were."""
    small: list[SourceFile] = []
    size = 0
    for file in files:
        if file.size >= LARGE_FILE:
            yield Parcel([file])
            continue
        small.append(file)
        size += file.size + _FILE_BYTES
        if zlib.crc32(os.fsencode(file.path)) % _PARCEL_BYTES < file.size + _FILE_BYTES or size > 2 * _PARCEL_BYTES:
            yield Parcel(small)
            small, size = [], 0
    if small:
        yield Parcel(small)
