"""The job that the terminal and the sensors launch."""

from collections.abc import Collection
from typing import Any

import dagster as dg

from corpus_assets.assets.pipeline import pipeline
from corpus_assets.engine.graph import PARTITIONED, STAGES, upstream

BUILD = dg.define_asset_job("build", [pipeline], description="Materialises whatever is stale, in one run.")


def run_config(partitions: Collection[str] | None, message: str = "") -> dict[str, Any]:
    keys = None if partitions is None else sorted(partitions)
    return {"ops": {"corpus": {"config": {"message": message, "partitions": keys}}}}


def selection(assets: Collection[str]) -> list[dg.AssetKey]:
    """In a run that has partitioned assets and no key, Dagster cannot look up a partitioned input.

    So those are selected too. Being up to date, they are not run.
    """
    needed = upstream(*assets) if any(name in PARTITIONED for name in assets) else set()
    return [dg.AssetKey(name) for name in STAGES if name in assets or (name in needed and name in PARTITIONED)]
