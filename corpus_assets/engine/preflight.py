"""What can be known to fail is refused before any work starts."""

import shutil
from dataclasses import dataclass

from corpus_assets.engine.graph import STAGES
from corpus_assets.engine.intake import effort
from corpus_assets.engine.survey import Survey
from corpus_assets.errors import CorpusError
from corpus_assets.project import Project

# Rounded from benchmarks/build.py, on the safe side. Disk is in bytes for each byte of text.
_DISK = {"extracted": 0.6, "masked": 0.2, "tokens": 1.0, "signatures": 0.1}
_CPU_SECONDS_PER_MB = {"extracted": 0.02, "reads_text": 0.012, "corpus": 0.004}
_START_UP_SECONDS = 3


@dataclass(frozen=True)
class Estimate:
    cpu_seconds: float
    disk_bytes: int


def run_guards(project: Project) -> None:
    for stage in STAGES.values():
        if stage.guard:
            stage.guard(project)


def estimate(survey: Survey) -> Estimate:
    stale = survey.stale()
    if not stale:
        return Estimate(0, 0)
    disk = seconds = text = 0.0
    for partition in survey.partitions.values():
        disk += sum(file.size for parcel in partition.parcels if "raw" not in parcel.outputs for file in parcel.files)
        if partition.outputs("extracted") is None:
            size = sum(map(effort, partition.parcels))
            readers = sum(getattr(stage, "reads_text", False) for stage in STAGES.values())
            seconds += size * (_CPU_SECONDS_PER_MB["extracted"] + readers * _CPU_SECONDS_PER_MB["reads_text"])
            disk += size * sum(_DISK.values())
            text += size
    for route, _, shard in survey.routed(survey.partitions, STAGES):
        size = shard.outputs["extracted"].stats["bytes"]
        seconds += size * len(route.costly(shard.outputs)) * _CPU_SECONDS_PER_MB["reads_text"]
        disk += size * sum(share for name, share in _DISK.items() if name not in shard.outputs)
        text += size
    if "release" in stale:
        for mixture in survey.project.recipe.mixtures.values():
            disk += 2 * min(mixture.budget, text * mixture.max_epochs) if mixture.budget else text * _DISK["tokens"]
            seconds += text * _CPU_SECONDS_PER_MB["corpus"]
    return Estimate(_START_UP_SECONDS + seconds / 1e6, int(disk))


def require_disk(survey: Survey) -> None:
    needed, free = estimate(survey).disk_bytes, shutil.disk_usage(survey.store.root).free
    if needed > free:
        raise CorpusError(
            f"Too little disk: this build needs about {needed / 1e6:,.0f} MB, and {survey.store.root} has "
            f"{free / 1e6:,.0f} MB free. Free some, run `corpus gc`, or point `store` in the recipe at a larger disk."
        )
