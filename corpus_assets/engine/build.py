"""Makes what is stale. The terminal, the UI and the sensors all come through here."""

from __future__ import annotations

import importlib
import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from corpus_assets.engine.graph import (
    ASIDE,
    SHARD_STAGES,
    SNAPSHOT,
    STAGES,
    WHOLE_STAGES,
    reads_partitions,
    upstream,
)
from corpus_assets.engine.intake import start_intake
from corpus_assets.engine.preflight import require_disk, run_guards
from corpus_assets.engine.shards import advance
from corpus_assets.engine.snapshot import publish, record_snapshot
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets, prepare
from corpus_assets.errors import CorpusError, RecipeError, listed
from corpus_assets.mixing.scarcity import doubtful_domains, require_enough
from corpus_assets.stage.compute import Compute
from corpus_assets.stage.declare import CorpusStage, PinStage, WholeStage

if TYPE_CHECKING:
    from corpus_assets.stage.corpus import Connect

_log = logging.getLogger(__name__)
# Less work than this is worth doing for the sake of a refusal with exact figures.
_WORTH_SPARING = 32 << 20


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
        survey, wanted, keys = self.survey, targets.wanted, targets.keys(self.survey)
        if guarded or "release" in wanted:
            run_guards(survey.project)
        require_disk(survey)
        whole = [stage for stage in WHOLE_STAGES if stage.name in wanted]
        late = [stage for stage in whole if reads_partitions(stage.name)]
        if late:
            self._require_fresh(wanted, exempt=keys)
        prepare(self.compute, survey, targets)
        # The tokenizer first, since a wrong name or no network should cost nothing.
        early = sorted((stage for stage in whole if stage not in late), key=lambda stage: stage.name != "tokenizer")
        sampled = [stage for stage in early if isinstance(stage, PinStage) and survey.whole.samples(stage)]
        if survey.project.recipe.tokenizer is None and STAGES["tokenizer"] in sampled:
            _log.warning(
                "No `tokenizer` in the recipe: a byte-level BPE will be trained on the corpus. "
                "That suits training from scratch only; to continue a model, name its tokenizer."
            )
        read = self._read(survey.partitions, wanted | upstream("extracted")) if sampled else self._read(keys, wanted)
        self._make([stage for stage in early if stage not in sampled and not stage.per])
        failed = read()
        if failed or late or sampled:
            self._require_documents(failed)
        self._make(early)  # a routed domain, and so its pins, is known only now
        if "mixture" in wanted and not failed:
            self._require_enough(keys, wanted)
        advanced = self._advance([key for key in keys if key not in failed], wanted)
        for stage in late:  # loaded while the workers are busy, and not while they wait
            if survey.whole.missing(stage) and stage.name not in ASIDE:
                importlib.import_module(stage.module)
        advanced()
        if failed:
            raise CorpusError(_failures(failed))
        self._make(late)
        if SNAPSHOT.name in wanted:
            if not survey.is_recorded():
                record_snapshot(survey, message)
                self.computed[SNAPSHOT.name] = set()
            publish(survey)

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

    def _require_enough(self, keys: Collection[str], stages: Collection[str]) -> None:
        """Takes the domains that may be too small for their shares through first, if much work waits behind them."""
        survey = self.survey
        if not (doubtful := doubtful_domains(survey.project.recipe, survey.state)):
            return
        rest = [(route, shard) for route, _, shard in survey.routed(keys, stages) if shard.domain not in doubtful]
        if sum(route.effort(shard.outputs) for route, shard in rest) >= _WORTH_SPARING:
            self._advance(keys, stages, doubtful)()
            require_enough(survey.project.recipe, survey.state, doubtful)

    def _read(self, keys: Collection[str], stages: Collection[str]) -> Callable[[], dict[str, str]]:
        """Like `_advance` and `_start`, it sets the workers going and gives the function that waits for them."""
        survey = self.survey
        partitions = [survey.partitions[key] for key in keys]
        missing = [(name, part) for name in ("raw", "extracted") for part in partitions if part.outputs(name) is None]
        read = start_intake(survey.project, survey.prints, self.compute, partitions, stages)

        def finish() -> dict[str, str]:
            failed = read()
            for name, partition in missing:
                if partition.outputs(name) is not None:
                    self.computed[name].add(partition.key)
            return failed

        return finish

    def _advance(
        self, keys: Collection[str], stages: Collection[str], domains: Collection[str] = ()
    ) -> Callable[[], None]:
        names = {stage.name for stage in SHARD_STAGES if stage.name in stages}
        work = [entry for entry in self.survey.routed(keys, names) if not entry[2].outputs.keys() >= names]
        work = [entry for entry in work if not domains or entry[2].domain in domains]
        tasks = [(route, shard.outputs) for route, _, shard in work]
        sizes = [route.effort(outputs) for route, outputs in tasks]
        results = self.compute.map(advance, tasks, label="cleaning to tokens", sizes=sizes)

        def finish() -> None:
            for (_, partition, shard), (outputs, computed) in zip(work, results, strict=True):
                shard.outputs = outputs
                for name in computed:
                    self.computed[name].add(partition.key)

        return finish

    def _make(self, stages: Sequence[WholeStage]) -> None:
        """Starts each as soon as its inputs exist, so that workers make some while this process makes others."""
        left = {stage.name: stage for stage in sorted(stages, key=lambda stage: stage.name in ASIDE)}
        started: dict[str, Callable[[], None]] = {}
        for name in list(left):
            for stage in left.values():
                if stage.name not in started and left.keys().isdisjoint(stage.inputs):
                    started[stage.name] = self._start(stage)
            started[name]()
            del left[name]

    def _start(self, stage: WholeStage) -> Callable[[], None]:
        whole = self.survey.whole
        whole.look_up(stage)
        made = None
        if whole.missing(stage):
            if isinstance(stage, PinStage):
                made = whole.start_fit(stage, self.compute)
            elif isinstance(stage, CorpusStage):
                made = whole.start_run(stage, self.compute, self.connect)

        def finish() -> None:
            if made:
                made()
                self.computed[stage.name] = set()
            if isinstance(stage, PinStage):
                for output in whole.state.whole.get(stage.name, {}).values():
                    whole.pins.copy_into(whole.store, output)

        return finish


def _failures(failed: dict[str, str]) -> str:
    lines = [f"Partition {key} failed: {cause}" for key, cause in list(failed.items())[:10]]
    more = [f"And {len(failed) - 10} more partitions failed."] if len(failed) > 10 else []
    return "\n".join([*lines, *more, "Nothing was released. The work on other partitions is kept."])
