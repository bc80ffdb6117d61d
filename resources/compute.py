"""Where shard work runs."""

import dagster as dg
from pydantic import Field

from corpus_assets.project import Project
from corpus_assets.resources.cluster import Cluster
from corpus_assets.resources.pool import Pool


class ComputeResource(dg.ConfigurableResource["ComputeResource"]):
    """Worker processes on this machine, or those of a Dask scheduler."""

    workers: int = Field(default=0, description="How many on this machine; 0 is one for each core.")
    scheduler: str = Field(default="", description="A Dask scheduler's address, in place of the recipe's.")
    progress: bool = Field(default=False, description="Draw progress bars on standard error.")

    def open(self, project: Project) -> Pool | Cluster:
        if address := self.scheduler or project.recipe.scheduler:
            return Cluster(address, project.store, progress=self.progress)
        return Pool(self.workers, progress=self.progress)
