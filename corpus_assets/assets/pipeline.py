"""The whole graph as one Dagster step, which can be run for any subset of assets and partitions.

With one step, a shard goes through all its stages while its text is in memory, a run costs the same to start whether
it has one partition or thousands, and no step can be skipped because an earlier one had nothing to do.
"""

from collections.abc import Collection, Iterator
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource
from pydantic import Field

from corpus_assets.assets.events import Reporter
from corpus_assets.assets.specs import DELIVERIES, PLAN, asset_specs, check_specs, sync_partitions
from corpus_assets.engine.build import Build
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.errors import CorpusError
from corpus_assets.resources.compute import ComputeResource
from corpus_assets.resources.project import ProjectResource


class BuildConfig(dg.Config):
    message: str = Field(default="", description="The snapshot's message. Left out: what changed.")
    partitions: list[str] | None = Field(default=None, description="For a run that has no partitions of its own.")


@dg.multi_asset(
    name="corpus",
    specs=asset_specs(),
    check_specs=check_specs(),
    can_subset=True,
    backfill_policy=dg.BackfillPolicy.single_run(),
)
def pipeline(
    context: dg.AssetExecutionContext,
    config: BuildConfig,
    project: ProjectResource,
    compute: ComputeResource,
    duckdb: DuckDBResource,
) -> Iterator[Any]:
    assets = {key.to_user_string() for key in context.selected_asset_keys} - {PLAN}
    targets = Targets(assets, _partitions(context, config))
    try:
        opened = project.open()
        with opened.store.locked():
            survey = Survey(opened)
            sync_partitions(context.instance, list(survey.partitions))
            reporter = Reporter(context, survey)
            with compute.open(opened) as workers:
                build = Build(survey, workers, duckdb.get_connection)
                try:
                    build.run(targets, config.message)
                except CorpusError:
                    yield from reporter.events(build.computed, None)
                    raise
            yield from reporter.events(build.computed, targets)
    except CorpusError as error:
        raise dg.Failure(str(error), allow_retries=False) from None


def _partitions(context: dg.AssetExecutionContext, config: BuildConfig) -> Collection[str] | None:
    if not (context.has_partition_key or context.has_partition_key_range):
        return config.partitions
    # Whoever chooses all that the UI lists also means the deliveries that it has not heard of yet.
    chosen = set(context.partition_keys)
    return None if chosen.issuperset(context.instance.get_dynamic_partitions(str(DELIVERIES.name))) else chosen
