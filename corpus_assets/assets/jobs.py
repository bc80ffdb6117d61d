"""The job that the terminal and the sensors launch."""

from collections.abc import Collection
from typing import Any

import dagster as dg

BUILD = dg.define_asset_job("build", description="Materialises whatever is stale, in one run.")


def run_config(partitions: Collection[str] | None, message: str = "") -> dict[str, Any]:
    keys = None if partitions is None else sorted(partitions)
    return {"ops": {"corpus": {"config": {"message": message, "partitions": keys}}}}
