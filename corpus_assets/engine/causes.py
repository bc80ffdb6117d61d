"""Why an asset differs between two states of a project: a recipe key, a delivery, a code version or a refit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from corpus_assets.engine.graph import PARTITIONED, STAGES
from corpus_assets.errors import listed
from corpus_assets.recipe.keys import Change, changes
from corpus_assets.stage.declare import PinStage, Scope, WholeStage
from corpus_assets.store.snapshots import StageRecord
from corpus_assets.store.state import Partition, State


@dataclass(frozen=True)
class Cause:
    kind: Literal["recipe", "delivery", "code", "refit"]
    asset: str
    """Where it entered the graph."""
    subject: str
    """The recipe key, the partition or the stage."""
    text: str

    @classmethod
    def of_change(cls, asset: str, change: Change) -> Cause:
        return cls("recipe", asset, change.key, f"{change.key}: {_brief(change.before)} → {_brief(change.after)}")


def stage_records() -> dict[str, StageRecord]:
    return {name: StageRecord(s.version, s.inputs, s.keys, name in PARTITIONED) for name, s in STAGES.items()}


@dataclass(frozen=True)
class Comparison:
    """Two states. An output that `after` lacks counts as changed, so `after` may be a build that is yet to run.

    Answers are remembered, so neither state may change once one has been asked for.
    """

    before: State
    before_stages: Mapping[str, StageRecord]
    after: State
    after_stages: Mapping[str, StageRecord]
    _differing: dict[tuple[str, str], bool] = field(default_factory=dict)
    _known: dict[tuple[str, str], list[Cause]] = field(default_factory=dict)
    _changes: dict[tuple[str, Scope], list[Change]] = field(default_factory=dict)

    def changed(self, asset: str) -> list[str] | None:
        """The partitions in which an asset differs, which is none if it is unpartitioned; None if it is the same."""
        if self.after_stages[asset].partitioned:
            keys = sorted(self.before.partitions.keys() | self.after.partitions.keys())
            return [key for key in keys if self.differs(asset, key)] or None
        return [] if self.differs(asset, "") else None

    def differs(self, asset: str, key: str) -> bool:
        if (asset, key) not in self._differing:
            self._differing[asset, key] = self._differs(asset, key)
        return self._differing[asset, key]

    def _differs(self, asset: str, key: str) -> bool:
        if not self.after_stages[asset].partitioned:
            return self.before.whole.get(asset) != self.after.whole.get(asset)
        old, new = self.before.partitions.get(key), self.after.partitions.get(key)
        return not old or not new or (made := new.outputs(asset)) is None or old.outputs(asset) != made

    def causes(self, asset: str, key: str = "") -> list[Cause]:
        """The root causes, the farthest upstream first. A change whose output came out the same is no cause."""
        if (asset, key) not in self._known:
            found = []
            for name in self.after_stages[asset].inputs:
                if not self.after_stages[name].partitioned:
                    keys = [""] if self._serves(name, key) else []
                else:
                    keys = [key] if key else self.changed(name) or []
                found += [cause for other in keys if self.differs(name, other) for cause in self.causes(name, other)]
            whole_partition = key and (key not in self.before.partitions or key not in self.after.partitions)
            own = self._own(asset, key) if asset == "raw" or not whole_partition else []
            self._known[asset, key] = list(dict.fromkeys([*found, *own]))
        return self._known[asset, key]

    def upgrade(self, asset: str) -> list[Cause]:
        """The change in a stage's version, if there is one."""
        old, new = self.before_stages.get(asset), self.after_stages[asset]
        if old and old.version == new.version:
            return []
        text = f"version {old.version} → {new.version}" if old else "is new"
        return [Cause("code", asset, asset, f"code: stage {asset} {text}")]

    def _serves(self, asset: str, key: str) -> bool:
        """Whether the change in an unpartitioned asset is in the part of it that a partition uses."""
        per = getattr(STAGES.get(asset), "per", None)
        if not key or not per:
            return True
        old, new = self.before.whole.get(asset, {}), self.after.whole.get(asset, {})
        names = {getattr(scope, per) for scope in self._scopes(asset, key)}
        return any(name in old and old[name] != new.get(name) for name in names)

    def _own(self, asset: str, key: str) -> list[Cause]:
        if asset == "raw":
            text = _delivery(self.before.partitions.get(key), self.after.partitions.get(key))
            return [Cause("delivery", asset, key, f"delivery {key}: {text}")] if text else []
        upgrade = self.upgrade(asset)
        found = [change for scope in self._scopes(asset, key) for change in self._settings_changes(asset, scope)]
        if found or upgrade:
            # A profile brings its own limits; it is the key that the user changed.
            found.sort(key=lambda change: not change.key.endswith(".profile"))
            return [*(Cause.of_change(asset, change) for change in found), *upgrade]
        fitted, now = self.before.whole.get(asset, {}), self.after.whole.get(asset, {})
        if isinstance(STAGES.get(asset), PinStage) and any(
            fitted[name] != now.get(name) for name in fitted if name in now or not name or not now
        ):
            return [Cause("refit", asset, asset, f"refit: {asset} was fitted again")]
        return []

    def _settings_changes(self, asset: str, scope: Scope) -> list[Change]:
        if (asset, scope) not in self._changes:
            old, new = self.before.recipe, self.after.recipe
            keys = self.after_stages[asset].keys
            found = [change for key in keys for change in changes(old, new, scope.path(key))]
            stage = STAGES.get(asset)
            if found and stage and stage.keys == keys and stage.values(old, scope) == stage.values(new, scope):
                found = []
            if found and scope.domain:
                found = [*changes(old, new, ["domains", scope.domain, "profile"]), *found]
            self._changes[asset, scope] = found
        return self._changes[asset, scope]

    def _scopes(self, asset: str, key: str) -> list[Scope]:
        recipe = self.after.recipe
        if key:
            partition = self.after.partitions.get(key) or self.before.partitions[key]
            source = recipe["sources"].get(partition.source, {})
            domains = [source.get("domain", ""), *(shard.domain for shard in partition.shards)]
            own = domains[:1] if asset == "extracted" or not partition.shards else domains[1:]
            return [Scope(partition.source, domain) for domain in dict.fromkeys(own)]
        stage = STAGES.get(asset)
        per = stage.per if isinstance(stage, WholeStage) else None
        if per == "source":
            names = recipe["sources"].keys() & self.before.recipe["sources"].keys()
            return [Scope(name, recipe["sources"][name]["domain"]) for name in sorted(names)]
        return [Scope(**{per: name}) for name in recipe[f"{per}s"]] if per else [Scope()]


def _delivery(old: Partition | None, new: Partition | None) -> str:
    if not old or not new:
        return f"new ({listed([file.path for file in new.files], most=3)})" if new else "removed"
    before, after = ({file.path: file.sha256 for file in partition.files} for partition in (old, new))
    kinds = {
        "added": [path for path in after if path not in before],
        "changed": [path for path in after if before.get(path, after[path]) != after[path]],
        "removed": [path for path in before if path not in after],
    }
    return "; ".join(f"{listed(paths, most=3)} {kind}" for kind, paths in kinds.items() if paths)


def _brief(value: object) -> str:
    text = "unset" if value is None else msgspec.json.encode(value).decode().removesuffix(".0").strip('"')
    return text if len(text) <= 60 else f"{text[:59]}…"
