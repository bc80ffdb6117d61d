"""Recognises the documents that the recipe takes down, and their copies.

What a listed document said is remembered as a print: a few hashes of its phrases, from which no text can be read.
Prints are pinned, so a copy is known under any id, even after the listed document has left the sources.
"""

from __future__ import annotations

import functools
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.errors import CorpusError
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.compliance import Takedowns
from corpus_assets.store.objects import Output, Store, digest
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.tables import read_table
from corpus_assets.text.buffers import Bytes, Hashes, Offsets, kernel, utf8
from corpus_assets.text.words import ngram, split_words

COLUMNS = ("source", "source_id", "url", "roles")

PRINTS_FILE = "takedowns.json"
_PHRASE_WORDS = 5
_PHRASES = 64
_SHARED = 0.8
_SIEVE_BITS = 22
_LIST_COLUMNS = ("id", "doc_id", "source_id", "url", "hash", "sha256")


class Print(msgspec.Struct, frozen=True, order=True):
    entry: str
    """The `mark` of the entry that listed it."""
    whole: int
    """The hash of all its words."""
    size: int
    phrases: tuple[int, ...]
    """The lowest hashes of its phrases. A conversation has none, since many share one long system prompt."""
    doc_id: str = ""
    """So that the document stays out if it comes to be read differently, and its hash no longer fits."""


@functools.lru_cache(maxsize=2)
def entries(takedowns: Takedowns) -> dict[str, str]:
    """Each entry as it was written, by the key that a document is looked up under."""
    listed = {entry: entry for entry in takedowns.ids} | {_address(url): url for url in takedowns.urls}
    listed |= {_hash_key(entry): entry for entry in takedowns.hashes}
    for entry in _lines(takedowns.file) if takedowns.file else ():
        listed[_address(entry) if re.match(r"(?i)https?://|www\.", entry) else _hash_key(entry)] = entry
    return listed


def mark(key: str) -> str:
    """Stands for an entry wherever the entry itself, which may name a person, should not."""
    return digest(key)[:12]


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def find_listed(documents: pa.Table, takedowns: Takedowns, prints: Iterable[Print] = ()) -> dict[int, str]:
    """The rows that are listed or are copies, each with the mark of its entry."""
    keys, prints = entries(takedowns), list(prints)
    found = dict(_copies(documents["text"], prints))
    places = pc.index_in(documents["doc_id"], pa.array([known.doc_id for known in prints], pa.string()))
    found |= {row: prints[places[row].as_py()].entry for row in np.flatnonzero(places.is_valid()).tolist()}
    hashed = any(len(key) == 64 for key in keys)
    rows = np.flatnonzero(_may_be_listed(documents, keys) | hashed)
    documents = documents.take(rows) if len(rows) < len(documents) else documents
    columns = [documents[name].to_pylist() for name in ("doc_id", "source", "source_id", "url")]
    hashes = [text_hash(text) for text in documents["text"].to_pylist()] if hashed else [None] * len(rows)
    for row, doc_id, source, own, url, content in zip(rows.tolist(), *columns, hashes, strict=True):
        places = (_address(place) for place in (url, own if own and "://" in own else None) if place)
        if key := next((key for key in (doc_id, own, f"{source}:{own}", content, *places) if key in keys), None):
            found[row] = mark(key)
    return found


def _may_be_listed(documents: pa.Table, keys: Collection[str]) -> NDArray[np.bool_]:
    """By id or by address. It spares most documents a look in Python."""
    own = documents["source_id"].fill_null("")
    names = pa.array([*keys, *(key[colon.end() :] for key in keys for colon in re.finditer(":", key))], pa.string())
    tests = [pc.is_in(documents["doc_id"], names), pc.is_in(own, names)]
    if any(key.startswith("//") for key in keys):
        tests += [documents["url"].is_valid(), pc.match_substring(own, "://")]
    return np.asarray(functools.reduce(pc.or_, tests))


def gather_prints(
    store: Store, takedowns: Takedowns, tables: Iterable[str] = (), known: Iterable[Print] = ()
) -> list[Print]:
    """Of the listed documents in these `extracted` tables and in every snapshot, and those already remembered."""
    snapshots = Snapshots(store)
    retired, marks = snapshots.refs().retired, set(map(mark, entries(takedowns)))
    prints = set(known)
    tables = set(tables)
    for snapshot in snapshots.history():
        if snapshot.id not in retired:
            tables.update(extracted_tables(snapshots, snapshot))
            prints.update(read_prints(store, snapshot.whole["takedown_prints"][""]))
    for table in tables:
        documents = read_table(store, table, ["doc_id", *COLUMNS, "text"])
        for row, entry in find_listed(documents, takedowns).items():
            hashes, _ = _phrases(*utf8(documents["text"].slice(row, 1)))
            lowest = () if documents["roles"][row].is_valid else np.unique(hashes[1:])[:_PHRASES].tolist()
            if len(hashes):
                prints.add(Print(entry, int(hashes[0]), len(hashes), tuple(lowest), documents["doc_id"][row].as_py()))
    return sorted(found for found in prints if found.entry in marks)


def extracted_tables(snapshots: Snapshots, snapshot: Snapshot) -> list[str]:
    return [shard.outputs["extracted"].files["table"] for _, shard in snapshots.state(snapshot).shards()]


def read_prints(store: Store, pin: Output) -> list[Print]:
    return msgspec.json.decode(store.read(pin.files[PRINTS_FILE]), type=list[Print]) if pin.files else []


def _lines(file: RecipeFile) -> Iterator[str]:
    from corpus_assets.intake.fields import cell_text, folded
    from corpus_assets.intake.readers import read_records
    from corpus_assets.recipe.reading import Reading

    plain = Path(file.path).suffix.lower() in ("", ".txt")
    columns = {folded(name) for name in (("text",) if plain else _LIST_COLUMNS)}
    for line, record in read_records(
        file.read(), "list.txt" if plain else file.path, Reading(split="line") if plain else Reading()
    ):
        if not columns & set(map(folded, record)):
            raise CorpusError(f"{file.path}:{line} has nothing to take down. Name a column {', '.join(_LIST_COLUMNS)}.")
        values = (cell_text(value) for name, value in record.items() if folded(name) in columns)
        yield from (value for value in values if value and not value.startswith("#"))


def _hash_key(entry: str) -> str:
    return entry.lower().removeprefix("sha256:") if re.fullmatch(r"(?i)(sha256:)?[\da-f]{64}", entry) else entry


def _address(url: str) -> str:
    """The same page, whatever its scheme, `www`, fragment, campaign tags or last slash."""
    host, _, path = re.sub(
        r"(?i)^(?:https?://)?(?:www\.)?|#(?![!/]).*|(?<=[?&])utm_[^&#]*&?", "", url.strip()
    ).partition("/")
    return f"//{host.lower()}/{unquote(path).rstrip('?&').replace('/?', '?')}".rstrip("/")


def _copies(texts: pa.ChunkedArray, prints: list[Print]) -> Iterator[tuple[int, str]]:
    """A copy has the same words, or most of the print's phrases and at most twice the length."""
    if not prints:
        return
    holders: Mapping[int, list[Print]] = defaultdict(list)
    for known in prints:
        for value in (known.whole, *known.phrases):
            holders[value].append(known)
    # The low bits, since a print's hashes were chosen for their high ones.
    low = np.uint64((1 << _SIEVE_BITS) - 1)
    sieve = np.zeros(1 << _SIEVE_BITS, bool)
    sieve[np.array(list(holders), np.uint64) >> np.uint64(16) & low] = True
    hashes, bounds = _phrases(*utf8(texts))
    places = np.flatnonzero(sieve[hashes >> np.uint64(16) & low])
    pairs = set(zip((np.searchsorted(bounds, places, "right") - 1).tolist(), hashes[places].tolist(), strict=True))
    shared = Counter((row, known) for row, value in pairs for known in holders.get(value, ()))
    for (row, known), count in sorted(shared.items()):
        near = (
            known.phrases and count >= _SHARED * len(known.phrases) and bounds[row + 1] - bounds[row] <= 2 * known.size
        )
        if near or hashes[bounds[row]] == known.whole:
            yield row, known.entry


@kernel
def _phrases(data: Bytes, offsets: Offsets) -> tuple[Hashes, Offsets]:
    """For each text that has words, the hash of them all and then of each phrase; and where each text's start."""
    hashes = np.empty((offsets[-1] - offsets[0]) // 2 + 2 * len(offsets), np.uint64)
    bounds = np.zeros(len(offsets), np.int64)
    for row in range(len(offsets) - 1):
        words = hashes[bounds[row] + 1 :]
        count = split_words(data, offsets[row], offsets[row + 1], words)
        hashes[bounds[row]] = ngram(words, 0, count)
        for place in range(count - _PHRASE_WORDS + 1):
            words[place] = ngram(words, place, _PHRASE_WORDS)
        bounds[row + 1] = bounds[row] + (count > 0) + max(count - _PHRASE_WORDS + 1, 0)
    return hashes[: bounds[-1]], bounds
