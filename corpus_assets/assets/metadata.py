"""What the Dagster UI shows for a materialisation. Counts are numbers, so that they plot across materialisations."""

import functools
from collections.abc import Mapping
from typing import Any

import dagster as dg

from corpus_assets.assets.examples import Examples
from corpus_assets.assets.snapshots import describe_snapshot
from corpus_assets.assets.tables import md
from corpus_assets.engine.causes import Comparison
from corpus_assets.engine.graph import SNAPSHOT, STAGES
from corpus_assets.engine.plan import cause_text, make_plan
from corpus_assets.engine.survey import Survey
from corpus_assets.errors import listed
from corpus_assets.recipe.keys import pick
from corpus_assets.stage.declare import Scope, ShardStage, WholeStage
from corpus_assets.store.state import Partition, total


class Describer:
    def __init__(self, survey: Survey, comparison: Comparison | None) -> None:
        self._survey = survey
        self._comparison = comparison
        self._examples = Examples(survey.store)
        self._settings = functools.cache(self._find_settings)

    def describe(self, asset: str, key: str) -> dict[str, Any]:
        if asset == SNAPSHOT.name:
            return describe_snapshot(self._survey.snapshots, self._comparison)
        cause = cause_text(self._comparison, asset, key, otherwise="as in the last snapshot")
        return {"cause": cause} | (self._partition(asset, self._survey.partitions[key]) if key else self._whole(asset))

    def plan(self) -> dict[str, Any]:
        plan = make_plan(self._survey)
        rows = [{"asset": r.asset, "partitions": listed(r.partitions), "cause": r.cause} for r in plan.causes]
        return {
            "stale assets": len(plan.stale),
            "stale partitions": len({key for keys in plan.stale.values() for key in keys}),
            "out of date": md(rows) if rows else "Nothing.",
        } | ({"notes": " ".join(plan.notes)} if plan.notes else {})

    def _partition(self, asset: str, partition: Partition) -> dict[str, Any]:
        stage = STAGES[asset]
        counts = dict(total(partition.outputs(asset) or []))
        found: dict[str, Any] = {}
        if isinstance(stage, ShardStage):
            seen = counts.pop("documents", 0)
            found = {"documents in": seen, "documents out": counts.pop("passed", seen)}
            found |= self._examples.volume(asset, partition)
        if examples := self._examples.rows(asset, partition):
            found["examples"] = md(examples)
        routed = sorted({shard.domain for shard in partition.shards}) if isinstance(stage, ShardStage) else []
        domains = routed or [self._survey.project.recipe.sources[partition.source].domain]
        return found | counts | self._settings(asset, *(Scope(partition.source, name) for name in domains))

    def _whole(self, asset: str) -> dict[str, Any]:
        stage, outputs = STAGES[asset], self._survey.state.whole[asset]
        assert isinstance(stage, WholeStage)
        found = {}
        for scope, output in outputs.items():
            for name, value in output.stats.items():
                if name == "windows":  # the report plots them
                    continue
                label = f"{scope} {name}" if len(outputs) > 1 else name
                found[label] = _value(value)
                if name == "domains" and isinstance(value, Mapping):
                    found |= {f"tokens of {domain}": row["tokens"] for domain, row in value.items() if "tokens" in row}
        return found | self._settings(asset, *self._survey.whole.scopes(stage).values())

    def _find_settings(self, asset: str, *scopes: Scope) -> dict[str, Any]:
        paths = [scope.path(key) for scope in scopes for key in STAGES[asset].keys]
        values = {".".join(path): pick(self._survey.prints.tree, path) for path in paths}
        return {"settings": dg.MetadataValue.json(values)} if values else {}


def _value(value: Any) -> Any:
    if isinstance(value, Mapping) and value and all(isinstance(row, Mapping) for row in value.values()):
        value = [{"name": name, **row} for name, row in value.items()]
    if isinstance(value, list) and value and all(isinstance(row, Mapping) for row in value):
        return md(value)
    return value
