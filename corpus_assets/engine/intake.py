"""Runs `raw` and `extracted`, parcel by parcel, and so gives each partition its shards."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpus_assets.engine.fingerprints import Fingerprints
from corpus_assets.errors import CorpusError
from corpus_assets.intake.deliveries import source_folder, suffix_of
from corpus_assets.intake.remote import Remote
from corpus_assets.intake.stages import EXTRACTED, RAW, ExtractSettings
from corpus_assets.project import Project
from corpus_assets.stage.compute import Compute
from corpus_assets.stage.declare import Scope, load
from corpus_assets.store.objects import Output, Store, digest
from corpus_assets.store.state import Parcel, Partition, ShardState

_WORTH_SPREADING = 32 << 20


@dataclass(frozen=True)
class _Task:
    store: Store
    folder: Path | Remote
    source: str
    date: str
    parcel: Parcel
    settings: ExtractSettings
    missing: dict[str, str]
    """The fingerprint of each output to make."""
    glance: bool
    """For a preview: read only the start, and copy nothing."""


def look_up_intake(store: Store, prints: Fingerprints, partition: Partition) -> None:
    for parcel in partition.parcels:
        for name, fingerprint in _fingerprints(prints, partition, parcel).items():
            if name not in parcel.outputs and (output := store.result(fingerprint)):
                parcel.outputs[name] = output
    partition.shards = partition.shards or [
        ShardState(facts["domain"], {"extracted": Output({"table": output.files[str(place)]}, facts)})
        for output in partition.outputs("extracted") or []
        for place, facts in enumerate(output.stats["shards"])
    ]


def start_intake(
    project: Project, prints: Fingerprints, compute: Compute, partitions: Sequence[Partition], stages: Collection[str]
) -> Callable[[], dict[str, str]]:
    """Starts on what is missing. The function that finishes it tells why each partition that failed did."""
    tasks = []
    folder_of = functools.cache(functools.partial(source_folder, project))
    for partition in partitions:
        settings = EXTRACTED.settings_for(project.recipe, _scope(prints, partition))
        for parcel in partition.parcels:
            wanted = _fingerprints(prints, partition, parcel)
            if missing := {name: wanted[name] for name in wanted if name in stages and name not in parcel.outputs}:
                folder = folder_of(partition.source)
                glance = project.sandbox is not None and _work(parcel) > _WORTH_SPREADING
                tasks.append(
                    _Task(project.store, folder, partition.source, partition.date, parcel, settings, missing, glance)
                )
    whole = sum(_work(task.parcel) for task in tasks)
    large = [task for task in tasks if _outlasts(task.parcel, whole)]
    small = [task for task in tasks if not _outlasts(task.parcel, whole)]
    made = compute.map(_run, small, label="reading", sizes=[_work(task.parcel) for task in small])

    def finish() -> dict[str, str]:
        causes = [*made, *(_run(task, compute) for task in large)]
        for partition in partitions:
            if not (partition.shards and partition.outputs("raw")):
                look_up_intake(project.store, prints, partition)
        return {f"{task.source}|{task.date}": why for task, why in zip(small + large, causes, strict=True) if why}

    return finish


def effort(parcel: Parcel) -> int:
    """About how many bytes of text a parcel holds."""
    packed = (".gz", ".zst", ".bz2", ".xz", ".zip", ".tgz", ".parquet", ".xlsx")
    return sum(file.size * (4 if file.path.endswith(packed) else 1) for file in parcel.files)


def _work(parcel: Parcel) -> int:
    """A web page takes ten times as long as its bytes of text would, and an archive may be full of them."""
    slow = suffix_of(parcel.files[0].path) in ("html", "htm", "warc", "zip", "tar")
    return effort(parcel) * (10 if slow else 1)


def _outlasts(parcel: Parcel, whole: int) -> bool:
    """Whether to spread a parcel over the workers piece by piece. One process cuts it, and can feed only so many."""
    fed = min(os.cpu_count() or 1, 4 * _work(parcel) // max(effort(parcel), 1))
    return _work(parcel) >= _WORTH_SPREADING and _work(parcel) * fed > 1.2 * whole


def _scope(prints: Fingerprints, partition: Partition) -> Scope:
    return Scope(source=partition.source, domain=prints.recipe.sources[partition.source].domain)


def _fingerprints(prints: Fingerprints, partition: Partition, parcel: Parcel) -> dict[str, str]:
    return {
        stage.name: digest([prints.of_settings(stage, _scope(prints, partition)), partition.key, parcel.files])
        for stage in (RAW, EXTRACTED)
    }


def _run(task: _Task, compute: Compute | None = None) -> str | None:
    store, files = task.store, task.parcel.files
    try:
        raw = task.parcel.outputs.get("raw")
        if raw is None:
            copy = Output({}) if task.glance else load(RAW.run)(store=store, folder=task.folder, files=files)
            raw = store.record(task.missing["raw"], copy)
        if "extracted" in task.missing:
            extract = load(EXTRACTED.run)
            made = extract(
                store=store,
                source=task.source,
                date=task.date,
                files=files,
                raw=task.folder if task.glance else raw,
                settings=task.settings,
                compute=compute,
            )
            store.record(task.missing["extracted"], made)
    except CorpusError as error:
        return str(error)
    return None
