"""Copies stored tokens into samples. Each task writes its own stretch of the file, so tasks can run anywhere."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_assets.mixing.loader import LOSS, PADDING, START
from corpus_assets.mixing.megatron import write_index
from corpus_assets.stage.compute import Compute
from corpus_assets.store.objects import Store
from corpus_assets.store.tables import bulk_start

COLUMNS = ("token_file", "token_start", "tokens", "position", "marked", "loss", "second")
_TASK_TOKENS = 4 << 20
# Tasks are laid out this many at a time, so that memory does not grow with the release.
_WAVE = 256
Written = Callable[[Path, int], None]
"""Told how many bytes of a file are final."""


@dataclass(frozen=True)
class Layout:
    length: int
    stride: int
    dtype: str
    separator: int
    marker: Sequence[int] = ()
    flagged: bool = False
    """Whether a `.flags` file, one byte a token, goes beside the tokens."""


@dataclass(frozen=True)
class _Stretch:
    store: Store
    layout: Layout
    path: Path
    first: int
    order: NDArray[np.uint16]
    streams: dict[int, tuple[int, pa.Table]]
    """For each stream in the stretch, the position that it has reached and the rows that cover the stretch."""


class _Reader:
    """Goes through a stream's rows, holding little more than one stretch's."""

    def __init__(self, parts: Iterable[pa.Table]) -> None:
        self._parts = iter(parts)
        self._rows: list[pa.Table] = []
        self.reached = 0

    def covering(self, span: int) -> pa.Table:
        """The rows that have tokens in the next `span` places."""
        end = self.reached + span
        while not self._rows or self._rows[-1]["position"][-1].as_py() < end:
            if (part := next(self._parts, None)) is None:
                break
            self._rows += [part] if len(part) else []
        rows = pa.concat_tables(self._rows).combine_chunks()
        low, high = np.searchsorted(rows["position"].to_numpy(), [self.reached + 1, end])
        self._rows = [rows[low - 1 :]]
        return rows.take(np.arange(low - 1, high))  # a copy; a slice would be pickled with its whole table


def pack(
    store: Store,
    compute: Compute,
    path: Path,
    layout: Layout,
    order: NDArray[np.uint16],
    streams: Sequence[Iterable[pa.Table]],
    written: Written | None = None,
) -> None:
    """Writes a `.bin` and its `.idx`. Sample i is the next `length` tokens of `streams[order[i]]`, given in parts."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for file in (path, path.with_suffix(".flags"))[: 1 + layout.flagged]:
        file.touch()
    stretches = _stretches(store, layout, path, order, streams)
    while tasks := list(islice(stretches, _WAVE)):
        # Copying a token costs about a thirtieth of taking a byte of text through the pipeline.
        sizes = [len(task.order) * layout.length // 30 for task in tasks]
        for task, _ in zip(tasks, compute.map(_write, tasks, label="release", sizes=sizes), strict=True):
            if written:
                written(path, (task.first + len(task.order)) * layout.length * np.dtype(layout.dtype).itemsize)
    write_index(path.with_suffix(".idx"), np.full(len(order), layout.length), layout.dtype)


def gather(store: Store, layout: Layout, rows: pa.Table, start: int, stream: NDArray[Any]) -> NDArray[Any]:
    """Fills an array with a stream's tokens from `start` on. Every place that no document fills is a separator."""
    stream.fill(layout.separator)
    position, stored, count = (rows[name].to_numpy() for name in ("position", "token_start", "tokens"))
    position = position - start
    begin, end = np.clip(position, 0, len(stream)), np.clip(position + count, 0, len(stream))
    files = rows["token_file"].combine_chunks().dictionary_encode()
    places, width = np.flatnonzero(begin < end), stream.itemsize
    places = places[np.lexsort((stored[places], files.indices.to_numpy()[places]))]
    target = stream.data
    # Read and not mapped: a shuffle takes a little from many files, and a page fault costs more than a copy.
    for own in np.split(places, np.flatnonzero(np.diff(files.indices.to_numpy()[places], prepend=-1)))[1:]:
        name = files[own[0]].as_py()
        sources = bulk_start(store, name) + (stored[own] + begin[own] - position[own]) * width
        reads = zip(begin[own].tolist(), end[own].tolist(), sources.tolist(), strict=True)
        with open(store.location(name), "rb", buffering=0) as tokens:
            file = tokens.fileno()
            size = sum([os.preadv(file, [target[low:high]], source) for low, high, source in reads])
        if size != (end[own] - begin[own]).sum() * width:
            raise store.damaged(name, "cut short")
    cuts = (position + count)[rows["marked"].to_numpy()]
    for place, token in enumerate(layout.marker):
        stream[(cuts + place)[(cuts + place >= 0) & (cuts + place < len(stream))]] = token
    return stream


def _stretches(
    store: Store, layout: Layout, path: Path, order: NDArray[np.uint16], streams: Sequence[Iterable[pa.Table]]
) -> Iterator[_Stretch]:
    readers = [_Reader(parts) for parts in streams]
    step = max(_TASK_TOKENS // layout.length, 1)
    for first in range(0, len(order), step):
        parts = {}
        for stream, count in enumerate(np.bincount(order[first : first + step]).tolist()):
            if count:
                reader = readers[stream]
                parts[stream] = reader.reached, reader.covering(_span(layout, count))
                reader.reached += count * layout.stride
        yield _Stretch(store, layout, path, first, order[first : first + step], parts)


def _span(layout: Layout, samples: int) -> int:
    return (samples - 1) * layout.stride + layout.length


def _write(task: _Stretch) -> None:
    layout = task.layout
    _put(task, task.path, layout.dtype, lambda rows, start, flat: gather(task.store, layout, rows, start, flat))
    if layout.flagged:
        _put(task, task.path.with_suffix(".flags"), "uint8", _flags)


def _put(task: _Stretch, path: Path, dtype: str, fill: Callable[[pa.Table, int, NDArray[Any]], NDArray[Any]]) -> None:
    """Lays each stream out flat, and writes the samples from there in their order."""
    length, stride = task.layout.length, task.layout.stride
    flat, used = np.empty(len(task.order) * length, dtype), 0
    starts = np.empty(len(task.order), np.int64)
    for stream, (start, rows) in task.streams.items():
        places = np.flatnonzero(task.order == stream)
        starts[places] = used + stride * np.arange(len(places))
        used += len(fill(rows, start, flat[used : used + _span(task.layout, len(places))]))
    tokens = flat.data
    with path.open("r+b", buffering=1 << 18) as file:
        file.seek(task.first * length * flat.itemsize)
        file.writelines(tokens[start : start + length] for start in starts.tolist())


def _flags(rows: pa.Table, start: int, flags: NDArray[np.uint8]) -> NDArray[np.uint8]:
    flags.fill(PADDING)
    for row in rows.select(["position", "tokens", "loss", "second"]).to_pylist():
        loss = row["loss"]
        # Plain text is learnt whole, with the separator that ends it.
        own = flags[row["position"] - start :][: row["tokens"] + (loss is None)]
        own[:] = LOSS if loss is None else 0
        for low, high in zip(loss[::2], loss[1::2], strict=True) if loss else ():
            own[low:high] = LOSS
        own[[0, row["second"] or 0]] |= START
    return flags
