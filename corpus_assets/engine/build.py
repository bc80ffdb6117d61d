"""Makes what is stale. The terminal, the UI and the sensors all come through here."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from corpus_assets.engine.graph import (
    PARTITIONED,
    SHARD_STAGES,
    SNAPSHOT,
    STAGES,
    WHOLE_STAGES,
    reads_partitions,
    upstream,
)
from corpus_assets.engine.intake import effort, run_intake
from corpus_assets.engine.preflight import require_disk, run_guards
from corpus_assets.engine.shards import advance
from corpus_assets.engine.snapshot import publish, record_snapshot
from corpus_assets.engine.survey import Survey
from corpus_assets.errors import CorpusError, RecipeError, listed
from corpus_assets.stage.compute import Compute
from corpus_assets.stage.declare import CorpusStage, PinStage, Stage, WholeStage

if TYPE_CHECKING:
    from corpus_assets.stage.corpus import Connect

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Targets:
    """What was asked for. Whatever stale thing it is made from is made too, but no partition that was not asked for."""

    assets: Collection[str] = tuple(STAGES)
    partitions: Collection[str] | None = None
    """None is all."""


class Build:
    """One run, under the store's lock. `computed` stays true if the run fails midway."""

    def __init__(self, survey: Survey, compute: Compute, connect: Connect) -> None:
        self.survey = survey
        self.compute = compute
        self.connect = connect
        self.computed: dict[str, set[str]] = defaultdict(set)

    def run(self, targets: Targets, message: str = "", *, guarded: bool = True) -> None:
        """Only a run that can release nothing may go unguarded."""
        try:
            self._run(targets, message, guarded)
        except RecipeError as error:
            raise CorpusError(f"{self.survey.project.lines.at(*error.key)}: {error}") from None

    def _run(self, targets: Targets, message: str, guarded: bool) -> None:
        survey = self.survey
        # No release exists without a snapshot, and a snapshot holds every asset.
        wanted = set(STAGES) if "release" in upstream(*targets.assets) else upstream(*targets.assets)
        keys = [key for key in survey.partitions if targets.partitions is None or key in targets.partitions]
        if not any(name in PARTITIONED for name in targets.assets):
            keys = []
        if guarded or "release" in wanted:
            run_guards(survey.project)
        require_disk(survey)
        whole = [stage for stage in WHOLE_STAGES if stage.name in wanted]
        late = [stage for stage in whole if reads_partitions(stage.name)]
        if late:
            self._require_fresh(wanted, exempt=keys)
        # The tokenizer first, since a wrong name or no network should cost nothing. Last, what needs the workers.
        early = [stage for stage in whole if stage not in late]
        early.sort(key=lambda stage: (stage.name != "tokenizer", stage.per is not None))
        sampled = [stage for stage in early if isinstance(stage, PinStage) and survey.whole.samples(stage)]
        if survey.project.recipe.tokenizer is None and STAGES["tokenizer"] in sampled:
            _log.warning(
                "No `tokenizer` in the recipe: a byte-level BPE will be trained on the corpus. "
                "That suits training from scratch only; to continue a model, name its tokenizer."
            )
        unread = list(survey.partitions) if sampled else keys
        parcels = [one for key in unread for one in survey.partitions[key].parcels if "extracted" not in one.outputs]
        coming = [STAGES[name] for name in wanted if name in PARTITIONED or not reads_partitions(name)]
        self._prepare(coming, sum(map(effort, parcels)))
        for stage in early:
            if stage not in sampled:
                self._make(stage)
        failed = self._read(unread, wanted | upstream("extracted") if sampled else wanted)
        if failed or late or sampled:
            self._require_documents(failed)
        for stage in early:  # a routed domain, and so its pins, is known only now
            self._make(stage)
        self._advance([key for key in keys if key not in failed], wanted)
        if failed:
            raise CorpusError(_failures(failed))
        for stage in late:
            self._make(stage)
        if SNAPSHOT.name in wanted:
            if not survey.is_recorded():
                record_snapshot(survey, message)
                self.computed[SNAPSHOT.name] = set()
            publish(survey)

    def _prepare(self, stages: Collection[Stage], size: int) -> None:
        if stages:
            self.compute.prepare([*sorted({stage.module for stage in stages}), "corpus_assets.engine.warm"], size)

    def _require_fresh(self, wanted: set[str], exempt: Collection[str]) -> None:
        stale = {key for name, keys in self.survey.stale().items() if name in wanted for key in keys} - {*exempt}
        if stale:
            raise CorpusError(
                f"Refused, because these partitions are out of date: {listed(sorted(stale), most=20)}. "
                "Materialise them first, or run `corpus build`."
            )

    def _require_documents(self, failed: dict[str, str]) -> None:
        if not any(self.survey.state.shards()):
            raise CorpusError(_failures(failed) if failed else "The sources hold no documents. Check their paths.")

    def _read(self, keys: Collection[str], stages: Collection[str]) -> dict[str, str]:
        survey = self.survey
        partitions = [survey.partitions[key] for key in keys]
        missing = [(name, part) for name in ("raw", "extracted") for part in partitions if part.outputs(name) is None]
        failed = run_intake(survey.project, survey.prints, self.compute, partitions, stages)
        for name, partition in missing:
            if partition.outputs(name) is not None:
                self.computed[name].add(partition.key)
        return failed

    def _advance(self, keys: Collection[str], stages: Collection[str]) -> None:
        names = [stage.name for stage in SHARD_STAGES if stage.name in stages]
        work = [entry for entry in self.survey.routed(keys, names) if not entry[2].outputs.keys() >= {*names}]
        costly = [route.costly(shard.outputs) for route, _, shard in work]
        sizes = [
            shard.outputs["extracted"].stats["bytes"] * (20 * len(heavy) + 1) // 100
            for (*_, shard), heavy in zip(work, costly, strict=True)
        ]
        self._prepare([stage for stages in costly for stage in stages], sum(sizes))
        tasks = [(route, shard.outputs) for route, _, shard in work]
        results = self.compute.map(advance, tasks, label="cleaning to tokens", sizes=sizes)
        for (_, partition, shard), (outputs, computed) in zip(work, results, strict=True):
            shard.outputs = outputs
            for name in computed:
                self.computed[name].add(partition.key)

    def _make(self, stage: WholeStage) -> None:
        whole = self.survey.whole
        whole.look_up(stage)
        if whole.missing(stage):
            if isinstance(stage, PinStage):
                whole.fit(stage, self.compute)
            elif isinstance(stage, CorpusStage):
                whole.run(stage, self.compute, self.connect)
            self.computed[stage.name] = set()
        if isinstance(stage, PinStage):
            for output in whole.state.whole.get(stage.name, {}).values():
                whole.pins.copy_into(whole.store, output)


def _failures(failed: dict[str, str]) -> str:
    lines = [f"Partition {key} failed: {cause}" for key, cause in list(failed.items())[:10]]
    more = [f"And {len(failed) - 10} more partitions failed."] if len(failed) > 10 else []
    return "\n".join([*lines, *more, "Nothing was released. The work on other partitions is kept."])
