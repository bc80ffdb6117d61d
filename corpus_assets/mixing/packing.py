"""Copies stored tokens into samples. Each task writes its own stretch of the file, so tasks can run anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from corpus_assets.mixing.loader import LOSS, PADDING, START
from corpus_assets.mixing.megatron import write_index
from corpus_assets.stage.compute import Compute
from corpus_assets.store.objects import Store
from corpus_assets.store.tables import read_bulk

COLUMNS = ("token_file", "token_start", "tokens", "position", "marked", "loss", "second")
_TASK_TOKENS = 4 << 20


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


def pack(
    store: Store, compute: Compute, path: Path, layout: Layout, order: NDArray[np.uint16], streams: Sequence[pa.Table]
) -> None:
    """Writes a `.bin` and its `.idx`. Sample i is the next `length` tokens of `streams[order[i]]`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for file in (path, path.with_suffix(".flags"))[: 1 + layout.flagged]:
        file.touch()
    tasks = list(_stretches(store, layout, path, order, streams))
    # Copying a token costs about a thirtieth of taking a byte of text through the pipeline.
    sizes = [len(task.order) * layout.length // 30 for task in tasks]
    for _ in compute.map(_write, tasks, label="release", sizes=sizes):
        pass
    write_index(path.with_suffix(".idx"), np.full(len(order), layout.length), layout.dtype)


def gather(store: Store, layout: Layout, rows: pa.Table, start: int, size: int) -> NDArray[Any]:
    """`size` tokens of a stream from `start` on. Every place that no document fills is a separator."""
    stream = np.full(size, layout.separator, layout.dtype)
    position, stored, count = (rows[name].to_numpy() for name in ("position", "token_start", "tokens"))
    begin, end = np.clip(position - start, 0, size), np.clip(position - start + count, 0, size)
    files = rows["token_file"].combine_chunks().dictionary_encode()
    copies = np.stack([files.indices.to_numpy(), begin, end, stored - (position - start)], axis=1)
    opened, tokens = -1, stream
    for file, low, high, shift in copies[np.argsort(copies[:, 0], kind="stable")].tolist():
        if file != opened:
            opened, tokens = file, read_bulk(store, files.dictionary[file].as_py()).values.to_numpy()
        if low < high:
            stream[low:high] = tokens[low + shift : high + shift]
    cuts = (position - start + count)[rows["marked"].to_numpy()]
    for place, token in enumerate(layout.marker):
        stream[(cuts + place)[(cuts + place >= 0) & (cuts + place < size)]] = token
    return stream


def _stretches(
    store: Store, layout: Layout, path: Path, order: NDArray[np.uint16], streams: Sequence[pa.Table]
) -> Iterator[_Stretch]:
    positions = [stream["position"].to_numpy() for stream in streams]
    reached = [0] * len(streams)
    step = max(_TASK_TOKENS // layout.length, 1)
    for first in range(0, len(order), step):
        parts = {}
        for stream, count in enumerate(np.bincount(order[first : first + step]).tolist()):
            if count:
                start = reached[stream]
                reached[stream] += count * layout.stride
                low, high = np.searchsorted(positions[stream], [start + 1, start + _span(layout, count)])
                # `take` copies; a slice would be pickled with its whole table.
                parts[stream] = start, streams[stream].take(np.arange(low - 1, high))
        yield _Stretch(store, layout, path, first, order[first : first + step], parts)


def _span(layout: Layout, samples: int) -> int:
    return (samples - 1) * layout.stride + layout.length


def _write(task: _Stretch) -> None:
    layout = task.layout
    files = {task.path: np.empty((len(task.order), layout.length), layout.dtype)}
    if layout.flagged:
        files[task.path.with_suffix(".flags")] = np.empty((len(task.order), layout.length), np.uint8)
    for stream, (start, rows) in task.streams.items():
        places = np.flatnonzero(task.order == stream)
        for path, samples in files.items():
            size = _span(layout, len(places))
            flat = gather(task.store, layout, rows, start, size) if path == task.path else _flags(rows, start, size)
            samples[places] = sliding_window_view(flat, layout.length)[:: layout.stride]
    for path, samples in files.items():
        with path.open("r+b") as file:
            file.seek(task.first * samples[0].nbytes)
            file.write(samples.data)


def _flags(rows: pa.Table, start: int, size: int) -> NDArray[np.uint8]:
    flags = np.full(size, PADDING, np.uint8)
    for row in rows.select(["position", "tokens", "loss", "second"]).to_pylist():
        loss = row["loss"]
        # Plain text is learnt whole, with the separator that ends it.
        own = flags[row["position"] - start :][: row["tokens"] + (loss is None)]
        own[:] = LOSS if loss is None else 0
        for low, high in zip(loss[::2], loss[1::2], strict=True) if loss else ():
            own[low:high] = LOSS
        own[[0, row["second"] or 0]] |= START
    return flags
