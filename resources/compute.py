"""Where shard work runs."""

import dagster as dg
from pydantic import Field

from corpus_assets.resources.pool import Pool


class ComputeResource(dg.ConfigurableResource["ComputeResource"]):
    """Worker processes on this machine."""

    workers: int = Field(default=0, description="How many; 0 is one for each core.")
    progress: bool = Field(default=False, description="Draw progress bars on standard error.")

    def pool(self) -> Pool:
        return Pool(self.workers, progress=self.progress)
