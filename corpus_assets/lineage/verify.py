"""Checks stored files and packed releases against their hashes."""

import json
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from corpus_assets.store.objects import Store, file_digest
from corpus_assets.store.snapshots import Snapshot, Snapshots


@dataclass(frozen=True)
class Verified:
    checked: int
    damaged: list[Path]
    """Missing, or not what was recorded."""


def verify_snapshots(store: Store, chosen: Iterable[Snapshot], *, everything: bool) -> Verified:
    """All that these snapshots name, and their packed releases; with `everything`, all other objects too."""
    snapshots = Snapshots(store)
    expected: dict[Path, str] = {}
    for snapshot in chosen:
        for name in {*snapshot.partitions.values()}:
            if store.path(name) not in expected and _intact(store.path(name), name):
                for output in snapshots.partition(name).all_outputs():
                    expected |= {store.path(stored): stored for stored in output.files.values()}
            expected[store.path(name)] = name
        for output in (output for scopes in snapshot.whole.values() for output in scopes.values()):
            expected |= {store.path(stored): stored for stored in output.files.values()}
        for release in snapshot.releases.values():
            if (folder := store.release_folder(release.stats["folder"])).exists():
                expected |= {folder / name: facts["sha256"] for name, facts in release.stats["files"].items()}
    expected |= {path: path.name for path in store.root.glob("objects/*/*")} if everything else {}
    return Verified(len(expected), _damaged(expected))


def verify_folder(folder: Path) -> Verified:
    """A release that was copied elsewhere, against its own manifest."""
    files = json.loads((folder / "manifest.json").read_bytes())["files"]
    return Verified(len(files), [folder / name for name in damaged_release_files(folder, files)])


def damaged_release_files(folder: Path, files: Mapping[str, Mapping[str, Any]]) -> list[str]:
    expected = {folder / name: facts["sha256"] for name, facts in files.items()}
    return [path.relative_to(folder).as_posix() for path in _damaged(expected)]


def discard(store: Store, damaged: Iterable[Path]) -> None:
    """Deletes damaged files, so that the next build makes again those that it needs."""
    snapshots = Snapshots(store)
    snapshots.save_refs(msgspec.structs.replace(snapshots.refs(), basis=None))
    for path in damaged:
        path.unlink(missing_ok=True)


def _damaged(expected: Mapping[Path, str]) -> list[Path]:
    with ThreadPoolExecutor() as threads:
        intact = threads.map(_intact, expected, expected.values())
        return sorted(path for path, good in zip(expected, intact, strict=True) if not good)


def _intact(path: Path, sha256: str) -> bool:
    return path.is_file() and file_digest(path) == sha256
