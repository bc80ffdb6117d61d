"""What exists for a project as it stands now, and so what is stale. A survey computes nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property

from corpus_assets.engine.causes import stage_records
from corpus_assets.engine.fingerprints import Fingerprints
from corpus_assets.engine.graph import PARTITIONED, PIN_STAGES, SNAPSHOT, STAGES, WHOLE_STAGES, reads_partitions
from corpus_assets.engine.intake import look_up_intake
from corpus_assets.engine.shards import Route
from corpus_assets.engine.whole import Whole
from corpus_assets.intake.deliveries import find_partitions
from corpus_assets.mixing.stages import is_packed
from corpus_assets.project import Project
from corpus_assets.stage.declare import Scope
from corpus_assets.store.objects import digest
from corpus_assets.store.pins import Pins
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.state import Partition, ShardState, State

Keys = dict[str, list[str]]
"""Partition keys by asset; an unpartitioned asset has none."""


class Survey:
    def __init__(self, project: Project, *, remember: bool = True) -> None:
        self.project = project
        self.store = project.store
        self.snapshots = Snapshots(self.store)
        self.prints = Fingerprints(project.recipe)
        self.pins = Pins(project.sandbox or project.root)
        self.partitions = find_partitions(project, remember=remember)

    @property
    def basis(self) -> str:
        """A digest of all that a build starts from."""
        files = {key: partition.files for key, partition in self.partitions.items()}
        versions = {name: stage.version for name, stage in STAGES.items()}
        # The folders count because the catalog names them: a project that has moved needs a new one.
        return digest([self.prints.tree, self.pins.lock, files, versions, f"{self.project.root} {self.store.root}"])

    def settled(self) -> Snapshot | None:
        """The latest snapshot, if nothing has changed since. This looks at no stage, however many partitions."""
        latest = self.snapshots.latest()
        same = latest and self.snapshots.refs().basis == self.basis
        return latest if latest and same and all(is_packed(self.store, r) for r in latest.releases.values()) else None

    @cached_property
    def whole(self) -> Whole:
        """Holds the state, with every output that the store has for it."""
        whole = Whole(self.store, self.prints, self.pins, State(self.prints.tree, self.partitions))
        for partition in self.partitions.values():
            look_up_intake(self.store, self.prints, partition)
        for stage in WHOLE_STAGES:
            if not reads_partitions(stage.name):
                whole.look_up(stage)
        for route, _, shard in self._routed(whole.state, self.partitions, STAGES):
            route.look_up(shard.outputs)
        for stage in WHOLE_STAGES:
            whole.look_up(stage)
        return whole

    @property
    def state(self) -> State:
        return self.whole.state

    def routed(self, keys: Collection[str], stages: Collection[str]) -> Iterator[tuple[Route, Partition, ShardState]]:
        """Each shard of these partitions, with its route through these stages."""
        return self._routed(self.state, keys, stages)

    def _routed(
        self, state: State, keys: Collection[str], stages: Collection[str]
    ) -> Iterator[tuple[Route, Partition, ShardState]]:
        routes: dict[Scope, Route] = {}
        for key in keys:
            for shard in self.partitions[key].shards:
                scope = Scope(self.partitions[key].source, shard.domain)
                if scope not in routes:
                    routes[scope] = Route.plan(self.store, self.prints, state, scope, stages)
                yield routes[scope], self.partitions[key], shard

    def stale(self) -> Keys:
        """The most that a build would redo: it stops early wherever an output comes out unchanged."""
        if self.settled():
            return {}
        partitions = self.state.partitions
        stale = {name: [key for key in partitions if partitions[key].outputs(name) is None] for name in PARTITIONED}
        stale = {name: keys for name, keys in stale.items() if keys}
        stale |= {stage.name: [] for stage in WHOLE_STAGES if self.whole.missing(stage)}
        if stale or not self.is_recorded():
            stale[SNAPSHOT.name] = []
        return {name: stale[name] for name in STAGES if name in stale}

    def is_recorded(self) -> bool:
        """Whether the latest snapshot is of exactly this state."""
        latest = self.snapshots.latest()
        records = {key: digest(partition) for key, partition in self.state.partitions.items()}
        mine = [self.state.recipe, records, self.state.whole, stage_records()]
        theirs = latest and [latest.recipe, latest.partitions, latest.whole, latest.stages]
        return digest(theirs) == digest(mine)

    def outgrown_pins(self) -> list[str]:
        """Pins that were fitted when there was under a tenth of today's text."""
        grown, settled = [], self.settled()
        state = self.snapshots.state(settled) if settled else self.state
        for stage in PIN_STAGES:
            for name, pin in self.pins.lock.pins.get(stage.name, {}).items():
                now = sum(
                    shard.outputs["extracted"].stats["bytes"]
                    for partition, shard in state.shards()
                    if name in ("", partition.source if stage.per == "source" else shard.domain)
                )
                if 0 < 10 * pin.corpus_bytes <= now:
                    grown.append(f"{stage.name} {name}".strip())
        return grown
