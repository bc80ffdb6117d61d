"""Looks up and runs the unpartitioned stages: pins, and steps over the whole corpus."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from corpus_assets.engine.fingerprints import Fingerprints, scope_name, whole_output
from corpus_assets.engine.graph import PARTITIONED, STAGES
from corpus_assets.engine.shards import Route, advance
from corpus_assets.stage.compute import Compute
from corpus_assets.stage.declare import CorpusStage, PinStage, Scope, WholeStage, load
from corpus_assets.store.objects import Output, Store, digest
from corpus_assets.store.pins import Pin, Pins
from corpus_assets.store.state import State

if TYPE_CHECKING:
    import pyarrow as pa

    from corpus_assets.stage.corpus import Connect, Corpus


@dataclass(frozen=True)
class _Fit:
    store: Store
    run: str
    settings: Any
    shards: list[tuple[str, str, Output]]
    """The source, domain and `extracted` output of each shard to sample from."""

    @property
    def size(self) -> int:
        return sum(output.stats["bytes"] for *_, output in self.shards)


@dataclass(frozen=True)
class Whole:
    store: Store
    prints: Fingerprints
    pins: Pins
    state: State

    def scopes(self, stage: WholeStage) -> dict[str, Scope]:
        """A domain or a source counts once it has documents, or may have."""
        if stage.per is None:
            return {"": Scope()}
        if stage.per == "mixture":
            return {name: Scope(mixture=name) for name in self.prints.recipe.mixtures}
        held = {(partition.source, shard.domain) for partition, shard in self.state.shards()}
        unread = {part.source for part in self.state.partitions.values() if part.outputs("extracted") is None}
        held |= {(source, self.prints.recipe.sources[source].domain) for source in unread}
        if stage.per == "domain":
            return {domain: Scope(domain=domain) for _, domain in sorted(held)}
        return {name: Scope(name, self.prints.recipe.sources[name].domain) for name, _ in sorted(held)}

    def missing(self, stage: WholeStage) -> dict[str, Scope]:
        present = self.state.whole.get(stage.name, {})
        return {name: scope for name, scope in self.scopes(stage).items() if name not in present}

    def look_up(self, stage: WholeStage) -> None:
        for name, scope in self.missing(stage).items():
            if isinstance(stage, PinStage):
                output = self.pins.get(stage.name, name, self.prints.of_settings(stage, scope))
            else:
                fingerprint = self._fingerprint(stage, name, scope)
                output = self.store.result(fingerprint) if fingerprint else None
            if output and (not isinstance(stage, CorpusStage) or stage.intact(self.store, output)):
                self.state.whole.setdefault(stage.name, {})[name] = output

    def samples(self, stage: PinStage) -> bool:
        """Whether fitting what is missing of a pin reads the corpus."""
        return any(stage.sampled(stage.settings_for(self.prints.recipe, s)) for s in self.missing(stage).values())

    def fit(self, stage: PinStage, compute: Compute) -> None:
        fits = {}
        for name, scope in self.missing(stage).items():
            settings = stage.settings_for(self.prints.recipe, scope)
            shards = [
                (partition.source, shard.domain, shard.outputs["extracted"])
                for partition, shard in (self.state.shards() if stage.sampled(settings) else ())
                if stage.samples_all
                or name == {None: "", "source": partition.source, "domain": shard.domain}[stage.per]
            ]
            if shards or not stage.sampled(settings):
                fits[name] = scope, _Fit(self.store, stage.run, settings, shards)
        tasks = [fit for _, fit in fits.values()]
        # A lone pin is fitted here, where its library may use every core.
        made = (
            compute.map(_fit, tasks, label=stage.name, sizes=[fit.size for fit in tasks])
            if stage.per
            else map(_fit, tasks)
        )
        for (name, (scope, fit)), output in zip(fits.items(), made, strict=True):
            self.pins.set(self.store, stage.name, name, Pin(self.prints.of_settings(stage, scope), output, fit.size))
        self.look_up(stage)

    def run(self, stage: CorpusStage, compute: Compute, connect: Connect) -> None:
        for name, scope in self.missing(stage).items():
            fingerprint = self._fingerprint(stage, name, scope)
            assert fingerprint, f"{stage.name} comes before one of its inputs"
            corpus = self.corpus(stage, scope, compute, connect)
            output = load(stage.run)(corpus=corpus, settings=stage.settings_for(self.prints.recipe, scope))
            self.state.whole.setdefault(stage.name, {})[name] = self.store.record(fingerprint, output)

    def corpus(self, stage: CorpusStage, scope: Scope, compute: Compute, connect: Connect) -> Corpus:
        from corpus_assets.stage.corpus import Corpus

        outputs = {other: self.state.whole[other][of] for other, of in self._whole_inputs(stage, scope)}
        partitioned = [other for other in stage.inputs if other in PARTITIONED]
        name = scope_name(stage, scope)
        return Corpus(self.store, compute, name, outputs, self._process, partitioned, self.state, connect)

    def _process(self, source: str, domain: str, documents: pa.Table) -> dict[str, Output]:
        from corpus_assets.store.tables import put_table

        stats = {"domain": domain, "documents": len(documents), "bytes": documents["text"].nbytes}
        extracted = Output({"table": put_table(self.store, documents)}, stats)
        return advance((self._route(Scope(source, domain)), {"extracted": extracted}))[0]

    def _route(self, scope: Scope) -> Route:
        return Route.plan(self.store, self.prints, self.state, scope, STAGES)

    def _whole_inputs(self, stage: WholeStage, scope: Scope) -> list[tuple[str, str]]:
        others = [other for name in stage.inputs if isinstance(other := STAGES[name], WholeStage)]
        return [(other.name, scope_name(other, scope)) for other in others]

    def _fingerprint(self, stage: WholeStage, name: str, scope: Scope) -> str | None:
        versions: list[Any] = []
        for other in stage.inputs:
            if other in PARTITIONED:
                found = [partition.outputs(other) for partition in self.state.partitions.values()]
                if None in found:
                    return None
                versions.append(found)
            elif output := whole_output(self.state, STAGES[other], scope):
                versions.append(output)
            else:
                return None
        if isinstance(stage, CorpusStage) and stage.processes(stage.settings_for(self.prints.recipe, scope)):
            held = sorted({(partition.source, shard.domain) for partition, shard in self.state.shards()})
            versions.append([(route.prints, route.shared) for route in (self._route(Scope(*pair)) for pair in held)])
        return digest([self.prints.of_settings(stage, scope), name, versions])


def _fit(task: _Fit) -> Output:
    from corpus_assets.stage.sample import Sample
    from corpus_assets.stage.shard import Shard

    shards = [Shard(task.store, source, domain, {"extracted": output}) for source, domain, output in task.shards]
    sample = Sample(task.store, shards, lambda texts: load("privacy.masking:mask_texts")(texts))
    output: Output = load(task.run)(sample=sample, settings=task.settings)
    return output
