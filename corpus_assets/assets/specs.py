"""An asset and its checks for each declared stage."""

import dagster as dg

from corpus_assets.engine.graph import PARTITIONED, STAGES, upstream
from corpus_assets.stage.declare import CorpusStage, ShardStage, Stage

PLAN = "plan"
_NEEDED = {
    layer: upstream(*(name for name, stage in STAGES.items() if stage.layer == layer))
    for layer in ("raw", "cleaned", "labeled", "training_ready")
}
# One key `source|date` for each delivery that exists. Two dimensions would make a cell of every source on every day.
DELIVERIES = dg.DynamicPartitionsDefinition(name="deliveries")


def asset_specs() -> list[dg.AssetSpec]:
    plan = dg.AssetSpec(
        PLAN,
        group_name="raw",
        skippable=True,
        description="What is out of date and why. Materialise it after editing corpus.yaml; it builds nothing.",
    )
    return [plan, *map(_spec, STAGES.values())]


def check_specs() -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(check.name, asset=stage.name, description=check.about)
        for stage in STAGES.values()
        for check in stage.checks
    ]


def _spec(stage: Stage) -> dg.AssetSpec:
    return dg.AssetSpec(
        stage.name,
        deps=stage.inputs,
        description=stage.about,
        group_name=_group(stage),
        code_version=str(stage.version),
        partitions_def=DELIVERIES if stage.name in PARTITIONED else None,
        kinds={
            "duckdb" if isinstance(stage, CorpusStage) else "parquet" if isinstance(stage, ShardStage) else "python"
        },
        metadata={"recipe keys": ", ".join(stage.keys) or "none"},
        skippable=True,
    )


def _group(stage: Stage) -> str:
    """The earliest layer that needs it, so that the layers are drawn in their order, with no arrow going back."""
    return next(layer for layer, needed in _NEEDED.items() if stage.name in needed)


def sync_partitions(instance: dg.DagsterInstance, keys: list[str]) -> None:
    """Makes Dagster's partitions the deliveries that are on disk."""
    assert DELIVERIES.name
    known = set(instance.get_dynamic_partitions(DELIVERIES.name))
    if new := [key for key in keys if key not in known]:
        instance.add_dynamic_partitions(DELIVERIES.name, new)
    for key in known - set(keys):
        instance.delete_dynamic_partition(DELIVERIES.name, key)
