"""Looks up and runs the unpartitioned stages: pins, and steps over the whole corpus."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from corpus_assets.engine.fingerprints import Fingerprints, scope_name, whole_output
from corpus_assets.engine.graph import ASIDE, PARTITIONED, STAGES
from corpus_assets.engine.shards import Route, advance
from corpus_assets.stage.compute import Compute, Inline
from corpus_assets.stage.declare import CorpusStage, PinStage, Scope, WholeStage, load
from corpus_assets.store.objects import Output, Store, digest
from corpus_assets.store.pins import Pin, Pins
from corpus_assets.store.state import Partition, ShardState, State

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
    earlier: Output | None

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

    def start_fit(self, stage: PinStage, compute: Compute) -> Callable[[], None]:
        """Starts on what is missing, and gives the function that finishes it."""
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
                fits[name] = scope, _Fit(self.store, stage.run, settings, shards, self._earlier(stage, name))
        tasks = [fit for _, fit in fits.values()]
        sizes = [fit.size for fit in tasks]
        # A lone pin is fitted here, where its library may use every core.
        made = (compute if stage.per else Inline()).map(_fit, tasks, label=stage.name, sizes=sizes)

        def finish() -> None:
            for (name, (scope, fit)), output in zip(fits.items(), made, strict=True):
                pin = Pin(self.prints.of_settings(stage, scope), output, fit.size)
                self.pins.set(self.store, stage.name, name, pin)
            self.look_up(stage)

        return finish

    def start_run(self, stage: CorpusStage, compute: Compute, connect: Connect) -> Callable[[], None]:
        """Likewise. A stage that no release waits for runs on a worker, if there are any."""
        from corpus_assets.store.views import connect as connect_alone

        missing, aside = self.missing(stage), stage.name in ASIDE
        means = (Inline(), connect_alone) if aside else (compute, connect)
        tasks = [
            (stage.run, self.corpus(stage, scope, *means), stage.settings_for(self.prints.recipe, scope))
            for scope in missing.values()
        ]
        made = (compute if aside else Inline()).map(_run, tasks, label=stage.name, sizes=[0] * len(tasks))

        def finish() -> None:
            for (name, scope), output in zip(missing.items(), made, strict=True):
                fingerprint = self._fingerprint(stage, name, scope)
                assert fingerprint, f"{stage.name} comes before one of its inputs"
                self.state.whole.setdefault(stage.name, {})[name] = self.store.record(fingerprint, output)

        return finish

    def corpus(self, stage: CorpusStage, scope: Scope, compute: Compute, connect: Connect) -> Corpus:
        from corpus_assets.stage.corpus import Corpus

        outputs = {other: self.state.whole[other][of] for other, of in self._whole_inputs(stage, scope)}
        names = [other for other in stage.inputs if other in PARTITIONED]
        partitions = [
            Partition(
                part.source,
                part.date,
                part.parcels if "extracted" in names else [],
                [ShardState(shard.domain, {name: shard.outputs[name] for name in names}) for shard in part.shards],
            )
            for part in (self.state.partitions.values() if names else ())
        ]
        process = partial(_process, self._routes(stage, scope))
        return Corpus(self.store, compute, scope_name(stage, scope), outputs, partitions, process, connect)

    def _earlier(self, stage: PinStage, name: str) -> Output | None:
        if not stage.cumulative or not (pin := self.pins.lock.pins.get(stage.name, {}).get(name)):
            return None
        self.pins.copy_into(self.store, pin.output)
        return pin.output

    def _routes(self, stage: WholeStage, scope: Scope) -> dict[Scope, Route]:
        """Those on which the stage may send new documents."""
        if not (isinstance(stage, CorpusStage) and stage.processes(stage.settings_for(self.prints.recipe, scope))):
            return {}
        held = sorted({(partition.source, shard.domain) for partition, shard in self.state.shards()})
        return {Scope(*pair): Route.plan(self.store, self.prints, self.state, Scope(*pair), STAGES) for pair in held}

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
        if routes := self._routes(stage, scope):
            versions.append([(route.prints, route.shared) for route in routes.values()])
        return digest([self.prints.of_settings(stage, scope), name, versions])


def _fit(task: _Fit) -> Output:
    from corpus_assets.stage.sample import Sample
    from corpus_assets.stage.shard import Shard

    shards = [Shard(task.store, source, domain, {"extracted": output}) for source, domain, output in task.shards]
    sample = Sample(task.store, shards, lambda texts: load("privacy.masking:mask_texts")(texts), task.earlier)
    output: Output = load(task.run)(sample=sample, settings=task.settings)
    return output


def _run(task: tuple[str, Corpus, Any]) -> Output:
    run, corpus, settings = task
    output: Output = load(run)(corpus=corpus, settings=settings)
    return output


def _process(routes: Mapping[Scope, Route], source: str, domain: str, documents: pa.Table) -> dict[str, Output]:
    from corpus_assets.store.tables import put_table

    route = routes[Scope(source, domain)]
    stats = {"domain": domain, "documents": len(documents), "bytes": documents["text"].nbytes}
    return advance((route, {"extracted": Output({"table": put_table(route.store, documents)}, stats)}))[0]
