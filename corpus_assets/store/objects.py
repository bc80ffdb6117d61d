"""Files named by their SHA-256, and the results that name them.

Nothing is ever changed in place: a file is written under a temporary name and then renamed, so a process that dies
leaves nothing half-written where it could be used. Any process that sees the folder may read and add to it.
"""

from __future__ import annotations

import hashlib
import logging
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from corpus_assets.errors import CorpusError

FORMAT = 1


def canonical(value: Any) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name beside `path`, for a file or a folder, which takes its place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        _remove(draft)


def write_atomically(path: Path | str, content: bytes | memoryview, drafts: Path | None = None) -> None:
    """Through a temporary name in `drafts`, or else beside it. It avoids `pathlib`, since a shard calls it 30 times."""
    draft = f"{drafts or os.path.dirname(os.path.abspath(path))}/.{os.urandom(16).hex()}.tmp"
    try:
        with _in_new_folder(draft, lambda: open(draft, "wb")) as file:
            file.write(content)
        _in_new_folder(path, lambda: os.replace(draft, path))
    except BaseException:
        _remove(Path(draft))
        raise


def _in_new_folder(path: Path | str, write: Callable[[], Any]) -> Any:
    try:
        return write()
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return write()


def link_atomically(link: Path, target: Path) -> None:
    """Points a link at a target, by a relative path so that the project folder can move."""
    with replacing(link) as draft:
        draft.symlink_to(os.path.relpath(target, link.parent))


class Output(msgspec.Struct, frozen=True):
    """What one run of a stage made. Both parts are functions of the stage's inputs and settings alone."""

    files: dict[str, str]
    """The digest of each stored file, by name."""
    stats: dict[str, Any] = {}
    """Small facts about them. For a shard these are counts, which add up over shards."""

    @property
    def version(self) -> str:
        return digest(self)


@dataclass(frozen=True)
class Store:
    root: Path
    beneath: Store | None = None
    """A store whose files and results show through this one, and which is never written to."""

    def path(self, name: str) -> Path:
        return Path(self.location(name))

    def location(self, name: str) -> str:
        """`path` as text, for the places that handle thousands."""
        if self.beneath and os.path.exists(older := self.beneath.location(name)):
            return older
        return f"{self.root}/objects/{name[:2]}/{name}"

    def read(self, name: str) -> bytes:
        return self.path(name).read_bytes()

    def damaged(self, name: str, cause: object) -> CorpusError:
        return CorpusError(f"{self.path(name)} is damaged ({cause}). Run `corpus verify --repair`, then build again.")

    def put(self, content: bytes | memoryview) -> str:
        name = hashlib.sha256(content).hexdigest()
        if not os.path.exists(location := self.location(name)):
            write_atomically(location, content, self.root / "scratch")
        return name

    def adopt(self, draft: Path, name: str | None = None) -> str:
        """Moves a finished scratch file into the store."""
        name = name or file_digest(draft)
        if not (self.beneath and self.beneath.path(name).exists()):
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(self.path(name))
        return name

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An unused name on the store's file system; whatever is left under it afterwards is deleted."""
        draft = self.root / "scratch" / uuid.uuid4().hex
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
        finally:
            _remove(draft)

    def result(self, fingerprint: str) -> Output | None:
        """The output recorded for a fingerprint, if all its files are still here."""
        try:
            with open(self._result_location(fingerprint), "rb") as file:
                output = msgspec.json.decode(file.read(), type=Output)
        except (FileNotFoundError, msgspec.DecodeError):
            return self.beneath.result(fingerprint) if self.beneath else None
        return output if all(os.path.exists(self.location(name)) for name in output.files.values()) else None

    def record(self, fingerprint: str, output: Output) -> Output:
        """Commits an output, and returns it as a later `result` will."""
        content = msgspec.json.encode(output)
        write_atomically(self._result_location(fingerprint), content)
        return msgspec.json.decode(content, type=Output)

    def remembered(self, key: Any, make: Callable[[], Output]) -> Output:
        """For a part of a stage's work that is worth keeping by itself. `key` is all that it depends on."""
        return self.result(digest(key)) or self.record(digest(key), make())

    def _result_location(self, fingerprint: str) -> str:
        return f"{self.root}/results/{fingerprint[:2]}/{fingerprint}"

    def release_folder(self, name: str) -> Path:
        return self.root / "releases" / name

    def check_format(self) -> None:
        marker = self.root / "format"
        if marker.exists() and int(marker.read_text()) > FORMAT:
            raise CorpusError(f"The store {self.root} was written by a newer corpus-assets. Upgrade to open it.")

    def busy(self) -> bool:
        import filelock

        try:
            with filelock.FileLock(self.root / "lock", blocking=False):
                return False
        except filelock.Timeout:
            return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held by whatever builds or deletes. A second holder waits; the lock dies with its process."""
        import filelock

        self.check_format()
        self.root.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.root / "lock", is_singleton=True)  # so that one thread may take it again
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            logging.getLogger(__name__).warning("Waiting for another build of this project to finish.")
            lock.acquire()
        try:
            if not (self.root / "format").exists():
                write_atomically(self.root / "format", f"{FORMAT}\n".encode())
            if lock.lock_counter == 1:
                _remove(self.root / "scratch")
            yield
        finally:
            lock.release()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
