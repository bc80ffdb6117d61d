"""Takes a shard through its stages. One task runs them all in turn, so the shard's text is read once."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from corpus_assets.engine.fingerprints import Fingerprints, whole_output
from corpus_assets.engine.graph import PARTITIONED, SHARD_STAGES, STAGES
from corpus_assets.stage.declare import Scope, ShardStage
from corpus_assets.store.objects import Output, Store, digest
from corpus_assets.store.state import State

# What a stage costs on a shard with next to no text, in bytes of text.
STAGE_EFFORT = 10_000


@dataclass(frozen=True)
class Route:
    """All that the shard stages need besides a shard, for one source and domain. It goes to workers with the shard."""

    store: Store
    scope: Scope
    settings: Mapping[str, Any]
    """For each stage to run."""
    prints: Mapping[str, str]
    """The fingerprint of each stage's settings."""
    shared: Mapping[str, Output]
    """The unpartitioned inputs that exist."""
    _versions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def plan(cls, store: Store, prints: Fingerprints, state: State, scope: Scope, stages: Collection[str]) -> Route:
        chosen = [stage for stage in SHARD_STAGES if stage.name in stages]
        inputs = {name for stage in chosen for name in stage.inputs if name not in PARTITIONED}
        shared = {name: output for name in inputs if (output := whole_output(state, STAGES[name], scope))}
        return cls(
            store,
            scope,
            {stage.name: stage.settings_for(prints.recipe, scope) for stage in chosen},
            {stage.name: prints.of_settings(stage, scope) for stage in chosen},
            shared,
            {name: output.version for name, output in shared.items()},
        )

    @property
    def stages(self) -> list[ShardStage]:
        return [stage for stage in SHARD_STAGES if stage.name in self.prints]

    def fingerprint(self, stage: ShardStage, outputs: Mapping[str, Output]) -> str | None:
        """None while an input is missing."""
        versions = [self._version(name, outputs) for name in stage.inputs]
        return digest([self.prints[stage.name], versions]) if all(versions) else None

    def row_key(self, stage: ShardStage, outputs: Mapping[str, Output]) -> str | None:
        """A gated stage's fingerprint without its gate. Two outputs with one key agree on every document in both."""
        versions = [
            self.row_key(other, outputs)
            if isinstance(other := STAGES[name], ShardStage) and other.gate
            else self._version(name, outputs)
            for name in stage.inputs
            if name != stage.gate
        ]
        return digest(["rows", self.prints[stage.name], versions]) if all(versions) else None

    def look_up(self, outputs: dict[str, Output]) -> None:
        """Adds the outputs that the store already has."""
        for stage in self.stages:
            if stage.name not in outputs:
                fingerprint = self.fingerprint(stage, outputs)
                if fingerprint and (output := self.store.result(fingerprint)):
                    outputs[stage.name] = output

    def costly(self, outputs: Mapping[str, Output]) -> list[ShardStage]:
        """The missing stages that will have to go through all of the shard's text."""
        return [
            stage
            for stage in self.stages
            if stage.name not in outputs
            and stage.reads_text
            and not (stage.gate and (key := self.row_key(stage, outputs)) and self.store.result(key))
        ]

    def effort(self, outputs: Mapping[str, Output]) -> int:
        """The work left on a shard, in bytes of text taken through all stages."""
        reading = outputs["extracted"].stats["bytes"] * (20 * len(self.costly(outputs)) + 1) // 100
        return int(reading + STAGE_EFFORT * len(self.prints.keys() - outputs.keys()))

    def _version(self, name: str, outputs: Mapping[str, Output]) -> str | None:
        # A shard's stats follow from its files, so the files alone are its version.
        return " ".join(outputs[name].files.values()) if name in outputs else self._versions.get(name)


def advance(task: tuple[Route, dict[str, Output]]) -> tuple[dict[str, Output], list[str]]:
    """The shard's outputs, and the stages that had to be computed. Each is committed as soon as it is made."""
    from corpus_assets.engine.rows import run_stage

    route, outputs = task[0], dict(task[1])
    computed = []
    held: dict[str, Any] = {}
    for stage in route.stages:
        if stage.name in outputs:
            continue
        fingerprint = route.fingerprint(stage, outputs)
        assert fingerprint, f"{stage.name} comes before one of its inputs"
        output = route.store.result(fingerprint)
        if output is None:
            key = route.row_key(stage, outputs) if stage.gate else None
            inputs = {name: outputs.get(name) or route.shared[name] for name in stage.inputs}
            earlier = route.store.result(key) if key else None
            output = run_stage(stage, route.store, route.scope, route.settings[stage.name], inputs, earlier, held)
            if key:
                route.store.record(key, output)
            output = route.store.record(fingerprint, output)
            computed.append(stage.name)
        outputs[stage.name] = output
    return outputs, computed
