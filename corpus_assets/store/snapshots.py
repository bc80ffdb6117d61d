"""Snapshots: one small manifest for each build that changed something, in a chain like commits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from corpus_assets.errors import CorpusError, listed, nearest
from corpus_assets.store.objects import FORMAT, Output, Store, write_atomically
from corpus_assets.store.state import Partition, State


class StageRecord(msgspec.Struct, frozen=True):
    """A stage as it was declared, so that an old snapshot can be explained by later code."""

    version: int
    inputs: tuple[str, ...]
    keys: tuple[str, ...]
    partitioned: bool


class Finding(msgspec.Struct, frozen=True):
    """The outcome of a check."""

    passed: bool
    message: str
    evidence: list[dict[str, Any]] = []
    """Rows for a small table. They hold no unmasked text."""


class Snapshot(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    parent: str | None
    time: str
    message: str
    product: str
    """The version of corpus-assets that built it."""
    commit: str | None
    """The project's git commit, if it has one."""
    recipe: dict[str, Any]
    stages: dict[str, StageRecord]
    partitions: dict[str, str]
    """For each key, the object that lists the partition's files and outputs. Snapshots share the unchanged ones."""
    whole: dict[str, dict[str, Output]]
    checks: dict[str, Finding]
    format: int = FORMAT

    @property
    def releases(self) -> dict[str, Output]:
        """By mixture, in the recipe's order."""
        return {name: self.whole["release"][name] for name in self.recipe["mixtures"]}

    def mixture(self, name: str | None) -> str:
        """Left out, the recipe's first."""
        if name is not None and name not in self.releases:
            raise CorpusError(f"{self.id} has no mixture `{name}`. {nearest(name, self.releases)}")
        return name or next(iter(self.releases))


class Refs(msgspec.Struct):
    """The little about snapshots that can change."""

    latest: str | None = None
    basis: str | None = None
    """A digest of all that the latest was built from, which tells a build with nothing to do at a glance."""
    tags: dict[str, str] = {}
    runs: dict[str, str] = {}
    """The snapshot that each training run used. Like a tag, a run keeps its snapshot from being retired."""
    retired: dict[str, str] = {}
    """Why each retired snapshot can no longer be restored."""


@dataclass(frozen=True)
class Snapshots:
    store: Store

    def refs(self) -> Refs:
        self.store.check_format()
        path = self.store.root / "refs.json"
        return msgspec.json.decode(path.read_bytes(), type=Refs) if path.exists() else Refs()

    def save_refs(self, refs: Refs) -> None:
        write_atomically(self.store.root / "refs.json", msgspec.json.encode(refs))

    def add(self, snapshot: Snapshot) -> None:
        content = msgspec.json.format(msgspec.json.encode(snapshot))
        write_atomically(self.store.root / "snapshots" / f"{snapshot.id}.json", content)

    def load(self, name: str) -> Snapshot:
        return msgspec.json.decode((self.store.root / "snapshots" / f"{name}.json").read_bytes(), type=Snapshot)

    def latest(self) -> Snapshot | None:
        return next(self.history(), None)

    def history(self) -> Iterator[Snapshot]:
        """Newest first."""
        name = self.refs().latest
        while name:
            snapshot = self.load(name)
            yield snapshot
            name = snapshot.parent

    def find(self, name: str = "latest") -> Snapshot:
        """By id, by any part of one that is unique, by tag, or as `latest` or `latest~2`."""
        refs = self.refs()
        if refs.latest is None:
            raise CorpusError("This project has no snapshot yet. Run `corpus build`.")
        if name in ("latest", "HEAD") or name in refs.tags:
            return self.load(refs.tags.get(name, refs.latest))
        history = {snapshot.id: snapshot for snapshot in self.history()}
        if back := re.fullmatch(r"(.+)~(\d+)", name):
            place = list(history).index(self.find(back[1]).id) + int(back[2])
            if place >= len(history):
                raise CorpusError(f"`{name}` is before the first snapshot; there are {len(history)}.")
            return list(history.values())[place]
        matches = [name] if name in history else [other for other in history if name in other]
        if len(matches) > 1:
            raise CorpusError(f"`{name}` fits several snapshots: {listed(matches)}. Give more of the name.")
        if not matches:
            raise CorpusError(f"There is no snapshot `{name}`. {nearest(name, [*history, *refs.tags], most=3)}")
        return history[matches[0]]

    def state(self, snapshot: Snapshot, *, forgiving: bool = False) -> State:
        """`forgiving` leaves out a partition whose record is lost, so that a build can go on and replace it."""
        names = {
            key: name for key, name in snapshot.partitions.items() if not forgiving or self.store.path(name).exists()
        }
        partitions = {key: self.partition(name) for key, name in names.items()}
        return State(snapshot.recipe, partitions, snapshot.whole)

    def partition(self, name: str) -> Partition:
        try:
            return msgspec.json.decode(self.store.read(name), type=Partition)
        except (FileNotFoundError, ValueError) as error:
            raise self.store.damaged(name, error) from None

    def require_data(self, snapshot: Snapshot) -> None:
        if reason := self.refs().retired.get(snapshot.id):
            raise CorpusError(f"The data of {snapshot.id} is gone: {reason}. Only its manifest is left.")
