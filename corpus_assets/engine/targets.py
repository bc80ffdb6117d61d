"""What a build is asked for, and so what work is coming."""

from collections.abc import Collection
from dataclasses import dataclass

from corpus_assets.engine.graph import ASIDE, PARTITIONED, STAGES, reads_partitions, upstream
from corpus_assets.engine.intake import effort
from corpus_assets.engine.shards import STAGE_EFFORT
from corpus_assets.engine.survey import Survey
from corpus_assets.stage.compute import Compute


@dataclass(frozen=True)
class Targets:
    """What was asked for. Whatever stale thing it is made from is made too, but no partition that was not asked for."""

    assets: Collection[str] = tuple(STAGES)
    partitions: Collection[str] | None = None
    """None is all."""

    @property
    def wanted(self) -> set[str]:
        """No release exists without a snapshot, and a snapshot holds every asset."""
        return set(STAGES) if "release" in upstream(*self.assets) else upstream(*self.assets)

    def keys(self, survey: Survey) -> list[str]:
        if not any(name in PARTITIONED for name in self.assets):
            return []
        return [key for key in survey.partitions if self.partitions is None or key in self.partitions]


def prepare(compute: Compute, survey: Survey, targets: Targets) -> None:
    """Tells the workers what is coming, so that they can load it while this process is busy."""
    wanted, keys = targets.wanted, targets.keys(survey)
    shards = [(route, shard.outputs) for route, _, shard in survey.routed(keys, wanted)]
    shards = [(route, outputs) for route, outputs in shards if not outputs.keys() >= route.prints.keys()]
    unread = [parcel for key in keys for parcel in survey.partitions[key].parcels if "extracted" not in parcel.outputs]
    size = sum(effort(parcel) + STAGE_EFFORT * len(PARTITIONED) for parcel in unread)
    size += sum(route.effort(outputs) for route, outputs in shards)
    names = {name for name in wanted if name in PARTITIONED or name in ASIDE or not reads_partitions(name)}
    compute.prepare([*sorted({STAGES[name].module for name in names}), "corpus_assets.engine.warm"], size)
