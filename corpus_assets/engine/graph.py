"""Every stage, each after its inputs."""

from dataclasses import replace

from corpus_assets.cleaning import stages as cleaning
from corpus_assets.dedup import stages as dedup
from corpus_assets.intake import stages as intake
from corpus_assets.labeling import stages as labeling
from corpus_assets.mixing import stages as mixing
from corpus_assets.privacy import stages as privacy
from corpus_assets.stage.declare import IntakeStage, PinStage, ShardStage, Stage, WholeStage

SNAPSHOT = Stage(
    name="snapshot",
    layer="training_ready",
    about="The record of a build that changed something: recipe, inputs, outputs and what caused the change.",
    run="engine.snapshot:record_snapshot",
    inputs=("release",),
)


def _ordered(*declared: Stage) -> dict[str, Stage]:
    """Partitioned stages as early as their inputs allow, and otherwise in the order of declaration."""
    stages = {stage.name: stage for stage in declared}
    ordered: dict[str, Stage] = {}

    def add(stage: Stage) -> None:
        inputs = tuple(dict.fromkeys([*stage.inputs, *(other.name for other in declared if stage.name in other.feeds)]))
        for name in inputs:
            if name not in ordered:
                add(stages[name])
        ordered.setdefault(stage.name, replace(stage, inputs=inputs))

    for stage in sorted(declared, key=lambda stage: not isinstance(stage, IntakeStage | ShardStage)):
        add(stage)
    return ordered


STAGES = _ordered(
    *intake.STAGES, *cleaning.STAGES, *dedup.STAGES, *privacy.STAGES, *labeling.STAGES, *mixing.STAGES, SNAPSHOT
)
SHARD_STAGES = [stage for stage in STAGES.values() if isinstance(stage, ShardStage)]
WHOLE_STAGES = [stage for stage in STAGES.values() if isinstance(stage, WholeStage)]
PIN_STAGES = [stage for stage in STAGES.values() if isinstance(stage, PinStage)]
PARTITIONED = [name for name, stage in STAGES.items() if isinstance(stage, IntakeStage | ShardStage)]


def upstream(*names: str) -> set[str]:
    """These stages and all that they are made from."""
    found = set(names)
    for stage in reversed(STAGES.values()):
        if stage.name in found:
            found.update(stage.inputs)
    return found


def reads_partitions(name: str) -> bool:
    return not upstream(name).isdisjoint(PARTITIONED)


# The reports on the whole corpus, which no release waits for.
ASIDE = {stage.name for stage in WHOLE_STAGES if reads_partitions(stage.name)} - upstream("release")
