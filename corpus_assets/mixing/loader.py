"""Reads a release. It needs NumPy alone, and PyTorch's `DataLoader` takes its classes as they are."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.store.objects import FORMAT

# The bits of a `.flags` byte: the token is learnt; it starts a document; it fills the sample.
LOSS, START, PADDING = 1, 2, 4
IGNORED = -100


class Release:
    """A sequence of samples in training order; each is a read-only array of `sequence_length` token ids."""

    def __init__(self, folder: str | os.PathLike[str], part: str = "train") -> None:
        self.folder, self.part = Path(folder).resolve(), part
        if not (self.folder / "manifest.json").is_file():
            raise CorpusError(f"{folder} is not a release: it has no manifest.json. `corpus build` prints the folder.")
        self.manifest: dict[str, Any] = json.loads((self.folder / "manifest.json").read_bytes())
        if self.manifest["format"] > FORMAT:
            raise CorpusError(f"{folder} was written by a newer corpus-assets. Upgrade to open it.")
        self.domains: list[str] = sorted({*self.manifest["domains"], *self.manifest["validation"]})
        self.samples = self._mapped(f"{part}.bin", self.manifest["dtype"])
        self.flags = None if self.manifest["kind"] == "pretrain" else self._mapped(f"{part}.flags", "uint8")
        self.domain_ids: NDArray[np.uint16] = (
            np.load(self.folder / "train.domains.npy", mmap_mode="r")
            if part == "train"
            else np.full(len(self), self.domains.index(part.partition("/")[2]), np.uint16)
        )

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int | slice) -> NDArray[Any]:
        return self.samples[index]

    def __getitems__(self, indices: Sequence[int]) -> list[NDArray[np.int64]]:
        """What a `DataLoader` calls. An embedding takes 64-bit ids."""
        return list(self.samples[list(indices)].astype(np.int64))

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter(self.samples)

    def __reduce__(self) -> tuple[type[Release], tuple[Path, str]]:
        """A worker process maps the files again instead of receiving a copy."""
        return Release, (self.folder, self.part)

    def domain(self, index: int) -> str:
        return str(self.domains[self.domain_ids[index]])

    def validation(self, domain: str) -> Release:
        """The held-out samples of one domain."""
        if domain not in self.manifest["validation"]:
            raise CorpusError(f"`{domain}` has no validation data. {nearest(domain, self.manifest['validation'])}")
        return Release(self.folder, f"validation/{domain}")

    def boundaries(self, index: int) -> NDArray[np.intp]:
        """Where each document of a sample starts, and where the last ends. In a pair, each side is a document."""
        end = len(self[index]) if self.flags is None else np.count_nonzero(self.flags[index] != PADDING)
        return np.append(np.flatnonzero(self._starts(index)), end)

    def batch(self, rows: slice) -> dict[str, NDArray[np.int64]]:
        """`input_ids` and `domain_ids`; and for fine-tuning, `labels` that are -100 wherever there is no loss."""
        found = {"input_ids": self.samples[rows].astype(np.int64), "domain_ids": self.domain_ids[rows].astype(np.int64)}
        if self.flags is not None:
            found["labels"] = np.where(self.flags[rows] & (LOSS | START) == LOSS, found["input_ids"], IGNORED)
        return found

    def position_ids(self, rows: slice) -> NDArray[np.int64]:
        """Positions that start again with each document, from which attention can be kept within documents."""
        places = np.arange(self.samples.shape[1])
        return places - np.maximum.accumulate(np.where(self._starts(rows), places, 0), axis=-1)

    def batches(
        self,
        batch_size: int,
        *,
        rank: int = 0,
        world_size: int = 1,
        start_step: int = 0,
        worker: int = 0,
        workers: int = 1,
        positions: bool = False,
    ) -> Batches:
        """One rank's part of each step. `batch_size` is over all ranks, so a step is the same for any world size.

        Give it to `DataLoader(batches, batch_size=None)`, which shares the steps among its own workers in order;
        `worker` and `workers` are for other loaders. Samples that do not fill a last step are left out.
        """
        if batch_size < 1 or batch_size % world_size or not 0 <= rank < world_size or not 0 <= worker < workers:
            raise CorpusError("`batch_size` must be a multiple of `world_size`, and ranks and workers count from 0.")
        if not 0 <= start_step <= len(self) // batch_size:
            raise CorpusError(f"The release has {len(self) // batch_size:,} steps; it cannot start at {start_step:,}.")
        size = batch_size // world_size
        steps = range(start_step + worker, len(self) // batch_size, workers)
        return Batches(self, steps, batch_size, rank * size, size, positions)

    def _starts(self, rows: int | slice) -> NDArray[np.bool_]:
        if self.flags is not None:
            return np.asarray(self.flags[rows] & START != 0)
        ends = self.samples[rows] == self.manifest["tokenizer"]["separator_id"]
        starts = np.ones_like(ends)
        starts[..., 1:] = ends[..., :-1] & ~ends[..., 1:]
        return np.asarray(starts)

    def _mapped(self, name: str, dtype: str) -> NDArray[Any]:
        path = self.folder / name
        if not path.is_file() or path.stat().st_size != self.manifest["files"][name]["bytes"]:
            raise CorpusError(f"{path} is missing or cut short. Copy it again, or use `corpus restore`.")
        return np.asarray(np.memmap(path, dtype, "r")).reshape(-1, self.manifest["sequence_length"])


@dataclass(frozen=True)
class Batches:
    """A sequence of batches, one for each of `steps`."""

    release: Release
    steps: range
    batch_size: int
    first: int
    size: int
    positions: bool

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> dict[str, NDArray[np.int64]]:
        start = self.steps[index] * self.batch_size + self.first
        rows = slice(start, start + self.size)
        return self.release.batch(rows) | ({"position_ids": self.release.position_ids(rows)} if self.positions else {})
