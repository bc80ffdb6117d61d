"""Writes materialisations to Dagster's event log, many at a time.

Dagster would write two events for each selected partition, changed or not, one by one and all with one data version.
Doing better needs its version tags and the shape of its events, which are not public API: they stay in this module,
and tests/assets holds Dagster to them.
"""

import logging
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import dagster as dg
from dagster._core.events import StepMaterializationData

_BATCH = 500


@dataclass(frozen=True)
class Made:
    partition: str | None
    version: str
    inputs: Mapping[str, str]
    """The version of each."""
    metadata: Mapping[str, Any]


def awaited(context: dg.AssetExecutionContext) -> dict[str, Collection[str | None]]:
    """By asset, the partitions that were asked for by name. A backfill fails unless each gets an event."""
    if not (context.has_partition_key or context.has_partition_key_range or "dagster/backfill" in context.run.tags):
        return {}
    # Not `context.partition_keys`, which fails once a delivery at either end of the range has been removed.
    planned = dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED
    found = context.instance.event_log_storage.get_asset_partitions_for_run(context.run.run_id, planned)
    return {asset.to_user_string(): keys for asset, keys in found.items()}


def write(context: dg.AssetExecutionContext, asset: str, code: int, made: Iterable[Made]) -> Iterator[dg.DagsterEvent]:
    """Call it for an asset after its inputs. A step that yields these events passes them on and writes nothing more."""
    log, step = context.instance.event_log_storage, context.get_step_execution_context().step
    # Every input has had its events by now, which is all that Dagster reads from this pointer.
    pointer = str(log.get_maximum_record_id() or 0)

    def event(one: Made) -> dg.DagsterEvent:
        tags = {"data_version": one.version, "data_version_is_user_provided": "true", "code_version": str(code)}
        for name, version in one.inputs.items():
            tags |= {f"input_data_version/{name}": version, f"input_event_pointer/{name}": pointer}
        tags = {f"dagster/{name}": value for name, value in tags.items()}
        materialisation = dg.AssetMaterialization(asset, partition=one.partition, metadata=one.metadata)
        return dg.DagsterEvent(
            dg.DagsterEventType.ASSET_MATERIALIZATION.value,
            context.job_name,
            step_handle=step.handle,
            # The constructor would check each tag against patterns, which takes longer than writing the event.
            event_specific_data=StepMaterializationData(materialisation._replace(tags=tags)),
            message=f"Materialized value {asset}.",
        )

    entry: Any = dg.EventLogEntry
    events, run = map(event, made), context.run.run_id
    # A batch is of one asset, since PostgreSQL's storage updates only the asset of the last event.
    while batch := list(islice(events, _BATCH)):
        log.store_event_batch(
            [entry(None, logging.DEBUG, "", run, time.time(), step.key, e.job_name, e) for e in batch]
        )
        yield from batch
