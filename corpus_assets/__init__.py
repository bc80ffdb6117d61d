"""Raw Chinese, English, code and maths text to training-ready tokens, with lineage.

Importing this package loads nothing heavy, and `open_release` never loads Dagster.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from corpus_assets.errors import CorpusError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from datasketch import LeanMinHash

    from corpus_assets.mixing.loader import Release

__version__ = "0.2.0"
__all__ = ["CorpusError", "open_release", "read_minhashes"]

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def open_release(folder: str | os.PathLike[str]) -> Release:
    """The samples of a release folder, memory-mapped, in training order."""
    from corpus_assets.mixing.loader import Release

    return Release(folder)


def read_minhashes(folder: str | os.PathLike[str] = ".", snapshot: str = "latest") -> Iterator[tuple[str, LeanMinHash]]:
    """Each document's `doc_id` and stored signature, as datasketch takes it."""
    from corpus_assets.dedup import minhashes

    return minhashes.read_minhashes(os.fspath(folder), snapshot)
