"""The sizes and hashes of a release's files."""

import hashlib
import mmap
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

_KINDS = ("sha256", "md5")
_CHUNK = 1 << 24


class Hashes:
    """Hashes files on threads of its own while they are still being written, since MD5 is slower than packing."""

    def __init__(self) -> None:
        self._threads = {kind: ThreadPoolExecutor(1) for kind in _KINDS}
        self._states: dict[Path, dict[str, Any]] = {}
        self._sizes: dict[Path, int] = {}
        self._pending: list[Future[None]] = []

    def written(self, path: Path, size: int) -> None:
        """Says that this much of a file is final."""
        states = self._states.setdefault(path, {kind: hashlib.new(kind, usedforsecurity=False) for kind in _KINDS})
        start, self._sizes[path] = self._sizes.get(path, 0), size
        self._pending += [self._threads[kind].submit(_absorb, states[kind], path, start, size) for kind in _KINDS]

    def describe(self, folder: Path) -> dict[str, dict[str, Any]]:
        """Every file in a finished folder, by its path within it."""
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        for path in paths:
            self.written(path, path.stat().st_size)
        while self._pending:
            self._pending.pop().result()
        return {
            path.relative_to(folder).as_posix(): {"bytes": self._sizes[path]}
            | {kind: state.hexdigest() for kind, state in self._states[path].items()}
            for path in paths
        }


def _absorb(state: Any, path: Path, start: int, end: int) -> None:
    with path.open("rb", buffering=0) as file:
        for place in range(start - start % mmap.ALLOCATIONGRANULARITY, end if end > start else 0, _CHUNK):
            with mmap.mmap(file.fileno(), min(_CHUNK, end - place), prot=mmap.PROT_READ, offset=place) as chunk:
                state.update(memoryview(chunk)[max(start - place, 0) :])
