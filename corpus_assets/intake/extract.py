"""Cuts a parcel into pieces, and joins what came of them into one output.

The input alone fixes where a piece ends, and each piece is one shard for each domain. So the output is the same
whether one process takes the pieces in turn or many share them.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from corpus_assets.errors import CorpusError
from corpus_assets.intake.deliveries import suffix_of
from corpus_assets.intake.documents import NO_FIELD, Extract, Piece, extract_piece
from corpus_assets.intake.fields import shown_names
from corpus_assets.intake.identity import doc_ids, repeats_of
from corpus_assets.intake.raw import open_parcel
from corpus_assets.intake.readers import read_batches
from corpus_assets.intake.records import Batch, Skipped, Unreadable
from corpus_assets.intake.remote import Remote
from corpus_assets.intake.stages import ExtractSettings
from corpus_assets.stage.compute import Compute, Inline
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.state import SourceFile
from corpus_assets.store.tables import put_table, read_table

PIECE_BYTES = 8 << 20
# A few bad records are never a reason to fail a file that has good ones.
_TOLERATED = 9
_MOST_FIELDS = 100
_PREVIEW_PIECES = 4
_WAVE = 64
_REJECTS = pa.schema({"source": pa.string(), "source_file": pa.string(), "line": pa.int64(), "reason": pa.string()})
_SKIPPED = pa.schema({"source": pa.string(), "source_file": pa.string(), "reason": pa.string()})


def extract(
    *,
    store: Store,
    source: str,
    date: str,
    files: Sequence[SourceFile],
    raw: Output | Path | Remote,
    settings: ExtractSettings,
    compute: Compute | None = None,
) -> Output:
    """The output's files are `rejects`, `skipped` and one table for each entry of its `shards` stat, named by place.

    A preview gives the source's folder for `raw`, and gets the start of the parcel only.
    """
    reading = settings.reading
    batches = (
        batch
        for file, content in open_parcel(store, files, raw)
        for batch in read_batches(content, file.path, file.size, reading)
    )
    pieces: Iterator[Piece] = (Piece(store, source, date, settings, run) for run in _runs(batches))
    if not isinstance(raw, Output):
        pieces = islice(pieces, _PREVIEW_PIECES)
    parts = list(_spread(pieces, compute) if compute else map(extract_piece, pieces))
    _renumber(store, source, parts, compute or Inline())

    records: Counter[str] = Counter()
    fields: Counter[str] = Counter()
    for part in parts:
        records.update(part.records)
        fields.update(part.fields)
    rejects = [reject for part in parts for reject in part.rejects]
    unplaced = {path: names for part in reversed(parts) for path, names in part.unplaced.items()}
    asides = _judge(source, settings, records, rejects, unplaced)
    rejects = [reject for reject in rejects if reject[0] not in asides]
    skipped = [*(entry for part in parts for entry in part.skipped), *asides.items()]

    shards = [facts for part in parts for facts in part.shards]
    tables = {str(place): table for place, table in enumerate(table for part in parts for table in part.tables)}
    if rejects:
        tables["rejects"] = _put(store, _REJECTS, [(source, path, line, why.reason) for path, line, why in rejects])
    if skipped:
        tables["skipped"] = _put(store, _SKIPPED, [(source, *entry) for entry in skipped])
    counts = {
        "records": records.total() - sum(records[path] for path in asides),
        **{what: sum(facts[what] for facts in shards) for what in ("documents", "bytes")},
        "rejects": len(rejects),
        "skipped": len(skipped),
        "unread_timestamps": sum(part.unread_timestamps for part in parts),
        **({"partial": 1} if not isinstance(raw, Output) and len(parts) == _PREVIEW_PIECES else {}),
    }
    return Output(tables, {**counts, "fields": dict(fields.most_common(_MOST_FIELDS)), "shards": shards})


def _put(store: Store, schema: pa.Schema, rows: Sequence[tuple[object, ...]]) -> str:
    return put_table(store, pa.table(list(map(list, zip(*rows, strict=True))), schema=schema))


def _runs(batches: Iterable[Batch | Skipped]) -> Iterator[list[Batch | Skipped]]:
    run: list[Batch | Skipped] = []
    size = 0
    for batch in batches:
        run.append(batch)
        size += 128 + (batch.size if isinstance(batch, Batch) else 0)
        if size >= PIECE_BYTES:
            yield run
            run, size = [], 0
    if run:
        yield run


def _spread(pieces: Iterator[Piece], compute: Compute) -> Iterator[Extract]:
    """In waves, so that memory stays flat. The next wave is cut while the workers parse this one."""

    def cut() -> list[Piece]:
        return list(islice(pieces, min(4 * (os.cpu_count() or 1), _WAVE)))

    with ThreadPoolExecutor(1) as cutter:
        coming = cutter.submit(cut)
        while wave := coming.result():
            coming = cutter.submit(cut)
            label = f"reading {wave[0].batches[0].path[-12:]}"
            yield from compute.map(extract_piece, wave, label=label, sizes=[PIECE_BYTES] * len(wave))


@dataclass(frozen=True)
class _Renumbering:
    store: Store
    source: str
    table: str
    rows: list[int]
    identities: list[bytes]
    repeats: list[int]


def _renumber(store: Store, source: str, parts: Sequence[Extract], compute: Compute) -> None:
    """A piece counts repeats from its own start. Those of a record in an earlier piece get their true ids here."""
    if len(parts) < 2:
        return
    repeats = repeats_of(np.concatenate([part.identities.keys for part in parts]))
    places, tasks = [], []
    for part in parts:
        true, repeats = np.split(repeats, [len(part.identities.keys)])
        wrong = true != part.identities.repeats()
        for place, held in enumerate(part.rows):
            held = np.arange(len(true)) if held is None else held
            if len(rows := np.flatnonzero(wrong[held])):
                identities, counts = part.identities.at(held[rows].tolist()), true[held[rows]].tolist()
                tasks.append(_Renumbering(store, source, part.tables[place], rows.tolist(), identities, counts))
                places.append((part, place))
    made = compute.map(_renumbered, tasks, label="numbering repeats", sizes=[PIECE_BYTES // 4] * len(tasks))
    for (part, place), table in zip(places, made, strict=True):
        part.tables[place] = table


def _renumbered(task: _Renumbering) -> str:
    table = read_table(task.store, task.table)
    new = doc_ids(task.source, table["source_file"].take(task.rows).to_pylist(), task.identities, task.repeats)
    order = np.arange(len(table))
    order[task.rows] = len(table) + np.arange(len(new))
    ids = pa.concat_arrays([*table["doc_id"].chunks, new]).take(order)
    return put_table(task.store, table.set_column(0, "doc_id", ids))


def _judge(
    source: str,
    settings: ExtractSettings,
    records: Counter[str],
    rejects: Sequence[tuple[str, int, Unreadable]],
    unplaced: dict[str, tuple[str, ...]],
) -> dict[str, str]:
    """Fails on a file that is mostly unreadable. Returns the files that turned out to be no data, with why."""
    damage: dict[str, list[tuple[int, Unreadable]]] = {}
    for path, line, why in rejects:
        if why.damaged:
            damage.setdefault(path, []).append((line, why))
    asides = {}
    for path, found in damage.items():
        if len(found) < records[path] and (len(found) <= _TOLERATED or 2 * len(found) <= records[path]):
            continue
        why = Counter(why for _, why in found).most_common(1)[0][0]
        if why != NO_FIELD:
            line = next(line for line, other in found if other == why)
            raise CorpusError(
                f"{path} is mostly unreadable: {len(found):,} of {records[path]:,} records, first on line {line}: "
                f"{why.reason}. Mend it, set `format`, `encoding` or `fields` of source `{source}`, or `exclude` it."
            )
        if records[path] > 1 or suffix_of(path) != "json":
            raise CorpusError(no_text_field(source, path, unplaced[path], settings.fields.text))
        asides[path] = "one JSON object with no text field"  # a dataset's own description, or a program's settings
    return asides


def no_text_field(source: str, path: str, names: Iterable[str], wanted: str | None) -> str:
    lack = f"has no field `{wanted}`" if wanted else "has no one field that is plainly its text"
    return (
        f"{path} {lack}; it has {shown_names(names)}. Name the one with the text in `sources.{source}.fields.text`, "
        "or `exclude` the file."
    )
