"""Copies stored tokens into samples. Each task writes its own stretch of the file, so tasks can run anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.mixing.megatron import write_index
from corpus_assets.stage.compute import Compute
from corpus_assets.store.objects import Store
from corpus_assets.store.tables import read_bulk

_TASK_TOKENS = 16 << 20


@dataclass(frozen=True)
class Layout:
    length: int
    dtype: str
    separator: int


@dataclass(frozen=True)
class _Stretch:
    store: Store
    layout: Layout
    path: Path
    first: int
    domains: NDArray[np.uint16]
    streams: dict[int, tuple[int, pa.Table]]
    """For each domain in the stretch, the position that its stream has reached and the rows that cover the stretch."""


def pack(
    store: Store, compute: Compute, path: Path, layout: Layout, domains: NDArray[np.uint16], streams: Sequence[pa.Table]
) -> None:
    """Writes a `.bin` and its `.idx`. Sample i is the next `length` tokens of `streams[domains[i]]`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    tasks = list(_stretches(store, layout, path, domains, streams))
    # Copying a token costs about a thirtieth of taking a byte of text through the pipeline.
    sizes = [len(task.domains) * layout.length // 30 for task in tasks]
    for _ in compute.map(_write, tasks, label="release", sizes=sizes):
        pass
    write_index(path.with_suffix(".idx"), samples=len(domains), length=layout.length, dtype=layout.dtype)


def _stretches(
    store: Store, layout: Layout, path: Path, domains: NDArray[np.uint16], streams: Sequence[pa.Table]
) -> Iterator[_Stretch]:
    positions = [stream["position"].to_numpy() for stream in streams]
    reached = [0] * len(streams)
    step = max(_TASK_TOKENS // layout.length, 1)
    for first in range(0, len(domains), step):
        parts = {}
        for domain, count in enumerate(np.bincount(domains[first : first + step]).tolist()):
            if count:
                start = reached[domain]
                reached[domain] += count * layout.length
                low, high = np.searchsorted(positions[domain], [start + 1, reached[domain]])
                # `take` copies; a slice would be pickled with its whole table.
                parts[domain] = start, streams[domain].take(np.arange(low - 1, high))
        yield _Stretch(store, layout, path, first, domains[first : first + step], parts)


def _write(task: _Stretch) -> None:
    samples = np.empty((len(task.domains), task.layout.length), task.layout.dtype)
    for domain, (start, rows) in task.streams.items():
        places = np.flatnonzero(task.domains == domain)
        samples[places] = _stream(task, rows, start, len(places) * task.layout.length).reshape(len(places), -1)
    with task.path.open("r+b") as file:
        file.seek(task.first * samples[0].nbytes)
        file.write(samples.data)


def _stream(task: _Stretch, rows: pa.Table, start: int, size: int) -> NDArray[Any]:
    """`size` tokens of a stream from `start` on. Every place that no document fills is a separator."""
    stream = np.full(size, task.layout.separator, task.layout.dtype)
    rows = rows.sort_by("token_file")
    position, stored, count = (rows[name].to_numpy() for name in ("position", "token_start", "tokens"))
    begin, end = np.maximum(position - start, 0), np.minimum(position - start + count, size)
    shift = stored - (position - start)
    opened, tokens = None, stream
    for file, low, high, by in zip(
        rows["token_file"].to_pylist(), *np.stack([begin, end, shift]).tolist(), strict=True
    ):
        if file != opened:
            opened, tokens = file, read_bulk(task.store, file).values.to_numpy()
        stream[low:high] = tokens[low + by : high + by]
    return stream
