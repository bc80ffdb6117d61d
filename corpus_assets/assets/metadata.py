"""What the Dagster UI shows for a materialisation."""

from collections.abc import Mapping
from typing import Any

import dagster as dg

from corpus_assets import markdown
from corpus_assets.engine.causes import Comparison
from corpus_assets.engine.graph import SNAPSHOT, STAGES
from corpus_assets.engine.plan import cause_text, make_plan
from corpus_assets.engine.survey import Survey
from corpus_assets.errors import listed
from corpus_assets.stage.declare import Scope
from corpus_assets.store.state import total


class Describer:
    def __init__(self, survey: Survey, comparison: Comparison | None) -> None:
        self._survey = survey
        self._comparison = comparison

    def describe(self, asset: str, key: str, ran: bool) -> dict[str, Any]:
        if asset == SNAPSHOT.name:
            return {"snapshot": self._survey.snapshots.find().id}
        found = {"cause": cause_text(self._comparison, asset, key)} if ran else {}
        return found | (self._partition(asset, key) if key else self._whole(asset))

    def plan(self) -> dict[str, Any]:
        plan = make_plan(self._survey)
        rows = [{"asset": r.asset, "partitions": listed(r.partitions), "cause": r.cause} for r in plan.causes]
        return {
            "stale assets": len(plan.stale),
            "stale partitions": len({key for keys in plan.stale.values() for key in keys}),
            "out of date": dg.MetadataValue.md(markdown.table(rows, most=200) if rows else "Nothing."),
        }

    def _partition(self, asset: str, key: str) -> dict[str, Any]:
        partition = self._survey.partitions[key]
        counts = total(partition.outputs(asset) or [])
        domains = sorted({shard.domain for shard in partition.shards})
        settings = {
            name: STAGES[asset].values(self._survey.prints.tree, Scope(partition.source, name)) for name in domains
        }
        return {**counts, "settings": dg.MetadataValue.json(settings)}

    def _whole(self, asset: str) -> dict[str, Any]:
        return {
            f"{scope} {name}".strip(): _value(value)
            for scope, output in self._survey.state.whole[asset].items()
            for name, value in output.stats.items()
        }


def _value(value: Any) -> Any:
    if isinstance(value, Mapping) and value and all(isinstance(row, Mapping) for row in value.values()):
        value = [{"name": name, **row} for name, row in value.items()]
    if isinstance(value, list) and value and all(isinstance(row, Mapping) for row in value):
        return dg.MetadataValue.md(markdown.table(value, most=100))
    return value
