"""Reads a release. It needs NumPy alone."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus_assets.errors import CorpusError
from corpus_assets.store.objects import FORMAT


class Release:
    """A sequence of samples in training order; each is a read-only array of `sequence_length` token ids."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).resolve()
        if not (self.folder / "manifest.json").is_file():
            raise CorpusError(f"{folder} is not a release: it has no manifest.json. `corpus build` prints the folder.")
        self.manifest: dict[str, Any] = json.loads((self.folder / "manifest.json").read_bytes())
        if self.manifest["format"] > FORMAT:
            raise CorpusError(f"{folder} was written by a newer corpus-assets. Upgrade to open it.")
        self.domains = sorted(self.manifest["domains"])
        self.domain_ids: NDArray[np.uint16] = np.load(self.folder / "train.domains.npy", mmap_mode="r")
        self.samples = self._mapped("train.bin")

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int | slice) -> NDArray[Any]:
        return self.samples[index]

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter(self.samples)

    def __reduce__(self) -> tuple[type["Release"], tuple[Path]]:
        """A worker process maps the files again instead of receiving a copy."""
        return Release, (self.folder,)

    def domain(self, index: int) -> str:
        return str(self.domains[self.domain_ids[index]])

    def validation(self, domain: str) -> NDArray[Any]:
        """The held-out samples of a domain that the manifest lists under `validation`."""
        return self._mapped(f"validation/{domain}.bin")

    def _mapped(self, name: str) -> NDArray[Any]:
        path = self.folder / name
        if not path.is_file() or path.stat().st_size != self.manifest["files"][name]["bytes"]:
            raise CorpusError(f"{path} is missing or cut short. Copy it again, or use `corpus restore`.")
        return np.asarray(np.memmap(path, self.manifest["dtype"], "r")).reshape(-1, self.manifest["sequence_length"])
