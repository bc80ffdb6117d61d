"""Dagster's daemon, with a backfill as one run.

Dagster starts a new run wherever a partitioned asset meets one that is not, which makes six or more of this graph,
though our one step can do them all. So the first run is chosen here, and whatever remains is left to Dagster.
"""

import logging
from typing import Any

import dagster as dg
from dagster._core.asset_graph_view.asset_graph_view import AssetGraphView
from dagster._core.execution import asset_backfill
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill
from dagster._core.storage.tags import ASSET_PARTITION_RANGE_END_TAG, ASSET_PARTITION_RANGE_START_TAG
from dagster._daemon import backfill as backfill_loop
from dagster._daemon import controller

from corpus_assets.server.children import become

_dagsters_choice = asset_backfill.execute_asset_backfill_iteration_inner
_dagsters_range = AssetGraphView.get_entity_subset_in_range


def _choose_runs(**given: Any) -> asset_backfill.AssetBackfillIterationResult:
    result = _dagsters_choice(**given)
    data, graph = given["asset_backfill_data"], given["asset_graph_view"].asset_graph
    assets, subsets = data.target_subset.asset_keys, data.target_subset.partitions_subsets_by_asset_key
    if data.requested_runs_for_target_roots or not subsets:
        return result
    first, chosen = next(iter(subsets.items()))
    deliveries = graph.get(first).partitions_def
    ranges = chosen.get_partition_key_ranges(deliveries)
    if len(ranges) != 1 or any(subset != chosen for subset in subsets.values()):
        return result
    if len(chosen) < deliveries.get_num_partitions():
        # A stale partition elsewhere makes the whole-corpus assets refuse, and the chosen ones are wanted even so.
        partitioned = {node.key for node in graph.asset_nodes if node.is_partitioned}
        assets = {key for key in assets if key in subsets or partitioned.isdisjoint(graph.get_ancestor_asset_keys(key))}
    tags = {ASSET_PARTITION_RANGE_START_TAG: ranges[0].start, ASSET_PARTITION_RANGE_END_TAG: ranges[0].end}
    request = dg.RunRequest(run_config=given["run_config"], tags=tags, asset_selection=sorted(assets))
    return result._replace(run_requests=[request], reserved_run_ids=result.reserved_run_ids[:1])


def _in_range(view: AssetGraphView, asset: dg.AssetKey, keys: dg.PartitionKeyRange) -> Any:
    """What a run over a range makes of an asset. Dagster expects only partitioned ones in such a run."""
    return (
        _dagsters_range(view, asset, keys)
        if view.asset_graph.get(asset).is_partitioned
        else view.get_full_subset(key=asset)
    )


async def _advance(backfill: PartitionBackfill, log: logging.Logger, server: Any, instance: dg.DagsterInstance) -> None:
    """Waits for the run in progress: the next could not start, and each look at the graph would slow it."""
    waiting = backfill.status == BulkActionStatus.REQUESTED and not backfill.submitting_run_requests
    if not waiting or asset_backfill.backfill_runs_are_complete(backfill.backfill_id, instance, log):
        await asset_backfill.execute_asset_backfill_iteration(backfill, log, server, instance)


if __name__ == "__main__":
    for owner, name, ours in (
        (controller, "DEFAULT_DAEMON_INTERVAL_SECONDS", 0.5),  # between looks at the backfills; it has no setting
        (backfill_loop, "execute_asset_backfill_iteration", _advance),
        (asset_backfill, "execute_asset_backfill_iteration_inner", _choose_runs),
        (AssetGraphView, "get_entity_subset_in_range", _in_range),
    ):
        setattr(owner, name, ours)
    become("dagster-daemon")
