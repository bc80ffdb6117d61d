"""Which output every asset has, for every partition and shard. An output that is absent is stale."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from corpus_assets.store.objects import Output, digest


class SourceFile(msgspec.Struct, frozen=True, array_like=True):
    path: str
    """Relative to the source's folder."""
    size: int
    sha256: str
    """For a remote file, its server's version tag instead."""


class Parcel(msgspec.Struct):
    """One large file or many small ones: the unit of intake."""

    files: list[SourceFile]
    outputs: dict[str, Output] = {}


class ShardState(msgspec.Struct):
    """Some documents of one partition and one domain."""

    domain: str
    outputs: dict[str, Output]


class Partition(msgspec.Struct):
    """One delivery of one source."""

    source: str
    date: str
    parcels: list[Parcel]
    shards: list[ShardState] = []

    @property
    def key(self) -> str:
        return f"{self.source}|{self.date}"

    @property
    def files(self) -> list[SourceFile]:
        return [file for parcel in self.parcels for file in parcel.files]

    def outputs(self, asset: str) -> list[Output] | None:
        """The asset's output for each parcel or shard; None while any is missing."""
        try:
            read = [parcel.outputs["raw" if asset == "raw" else "extracted"] for parcel in self.parcels]
            return read if asset in ("raw", "extracted") else [shard.outputs[asset] for shard in self.shards]
        except KeyError:
            return None

    def all_outputs(self) -> Iterator[Output]:
        for parcel in self.parcels:
            yield from parcel.outputs.values()
        for shard in self.shards:
            yield from shard.outputs.values()

    def version(self, asset: str) -> str | None:
        outputs = self.outputs(asset)
        return None if outputs is None else digest(outputs)


class State(msgspec.Struct):
    recipe: dict[str, Any]
    """The resolved recipe, as JSON."""
    partitions: dict[str, Partition]
    """By key, in order of key."""
    whole: dict[str, dict[str, Output]] = {}
    """Outputs of unpartitioned assets, by asset and scope: a domain, a source, a mixture, or "" for the project."""

    def shards(self) -> Iterator[tuple[Partition, ShardState]]:
        for partition in self.partitions.values():
            for shard in partition.shards:
                yield partition, shard

    def by_domain(self, asset: str) -> dict[str, Counter[str]]:
        """The counts of a shard stage, added up for each domain."""
        outputs = defaultdict(list)
        for _, shard in self.shards():
            if asset in shard.outputs:
                outputs[shard.domain].append(shard.outputs[asset])
        return {domain: total(outputs[domain]) for domain in sorted(outputs)}


def drops_any(stats: Mapping[str, Any]) -> bool:
    return bool(stats.get("passed", stats["documents"]) < stats["documents"])


def total(outputs: Iterable[Output]) -> Counter[str]:
    """The sum of the counts among some outputs' stats."""
    counts: Counter[str] = Counter()
    for output in outputs:
        counts.update({name: value for name, value in output.stats.items() if isinstance(value, int)})
    return counts
