"""A `doc_id` hashes the source, the file, the record's own id or else its text, and which repeat of that it is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest, xxh3_128_digest, xxh3_128_hexdigest


def identity(own_id: str | None, text: str) -> bytes:
    return xxh3_128_digest((f"text {text}" if own_id is None else f"id {own_id}").encode())


def doc_ids(source: str, paths: Sequence[str], identities: Sequence[bytes], repeats: Sequence[int]) -> pa.Array:
    ids = [
        xxh3_128_hexdigest(f"{source}\0{path}\0{repeat}\0".encode() + digest)[:24]
        for path, digest, repeat in zip(paths, identities, repeats, strict=True)
    ]
    return pa.array(ids, pa.string())


@dataclass(frozen=True)
class Identities:
    """Those of a piece's documents. They are all that is kept in memory of a file, to number repeats across pieces."""

    digests: bytes = b""
    keys: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    """Equal for the same identity in the same file."""

    @classmethod
    def of(cls, paths: Sequence[str], identities: Sequence[bytes]) -> Identities:
        digests = b"".join(identities)
        hashes = {path: xxh3_64_intdigest(path.encode()) for path in set(paths)}
        files = np.fromiter(map(hashes.__getitem__, paths), np.uint64, len(paths))
        return cls(digests, np.frombuffer(digests, np.uint64)[::2] ^ files)

    def repeats(self) -> NDArray[np.int64]:
        return repeats_of(self.keys)

    def at(self, rows: Sequence[int]) -> list[bytes]:
        return [self.digests[16 * row : 16 * row + 16] for row in rows]


def repeats_of(keys: NDArray[np.uint64]) -> NDArray[np.int64]:
    """For each key, how many times it has come so far, from 1."""
    repeats = np.ones(len(keys), np.int64)
    ordered = np.sort(keys)
    again = np.flatnonzero(np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]]))
    order = again[np.argsort(keys[again], kind="stable")]
    repeats[order] += np.arange(len(order)) - np.searchsorted(keys[order], keys[order])
    return repeats
