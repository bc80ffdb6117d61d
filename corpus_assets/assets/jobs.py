"""The job that the terminal and the sensors launch."""

import dagster as dg

BUILD = dg.define_asset_job("build", description="Materialises whatever is stale, in one run.")
