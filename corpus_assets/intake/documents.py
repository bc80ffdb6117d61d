"""Turns one piece of a parcel into shards of documents, and rejects. It needs no other piece, so any core can."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.cleaning.language import identify_languages
from corpus_assets.intake.conversations import Misshapen, is_complete, take_turns
from corpus_assets.intake.decoding import text_of
from corpus_assets.intake.fields import CONVERSATION, Layout, layout_of
from corpus_assets.intake.identity import Identities, doc_ids, identity
from corpus_assets.intake.normalise import normalise, normalised, without_breaks
from corpus_assets.intake.records import MAX_NESTING, TOO_DEEP, Batch, Record, Skipped, Unreadable
from corpus_assets.intake.stages import ExtractSettings
from corpus_assets.intake.timestamps import parse_timestamp
from corpus_assets.stage.shard import TURN_BREAK
from corpus_assets.store.objects import Store
from corpus_assets.store.tables import put_table

NO_FIELD = Unreadable("no field with a text or a conversation")
_NO_TEXT = Unreadable("its text is null", damaged=False)
_COLUMNS = {
    "source_file": pa.string(),
    "line": pa.int64(),
    "source_id": pa.string(),
    "timestamp": pa.timestamp("us"),
    "url": pa.string(),
    "title": pa.string(),
    "label": pa.string(),
    "roles": pa.list_(pa.string()),
    "meta": pa.large_string(),
}
_encode = msgspec.json.Encoder(enc_hook=str).encode


@dataclass(frozen=True)
class Piece:
    store: Store
    source: str
    date: str
    settings: ExtractSettings
    batches: Sequence[Batch | Skipped]


@dataclass
class Extract:
    """What came of a piece."""

    tables: list[str] = field(default_factory=list)
    shards: list[dict[str, Any]] = field(default_factory=list)
    """The domain and the counts of each table."""
    rows: list[NDArray[np.int64] | None] = field(default_factory=list)
    """Which of the piece's documents each table holds; None is all."""
    identities: Identities = field(default_factory=Identities)
    records: Counter[str] = field(default_factory=Counter)
    """By file."""
    rejects: list[tuple[str, int, Unreadable]] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    fields: Counter[str] = field(default_factory=Counter)
    unplaced: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each file with records that have no text field, the fields of the first."""
    unread_timestamps: int = 0


def extract_piece(piece: Piece) -> Extract:
    made = Extract()
    rows = list(_rows(piece, made))
    if not rows:
        return made
    settings = piece.settings
    *values, texts = zip(*rows, strict=True)
    columns = dict(zip(_COLUMNS, values, strict=True))
    paths = columns["source_file"]
    digests = list(map(identity, columns["source_id"], texts))
    made.identities = Identities.of(paths, digests)
    table = pa.table(
        {
            "doc_id": doc_ids(piece.source, paths, digests, made.identities.repeats().tolist()),
            **{name: _array(column, _COLUMNS[name]) for name, column in columns.items()},
            "text": normalised(list(texts), code=settings.profile == "code", simplify=settings.simplify),
            "source": pa.repeat(piece.source, len(rows)),
            "date": pa.repeat(piece.date, len(rows)),
        }
    )
    for domain, chosen, part in _routed(table, settings):
        facts = {"domain": domain, "documents": len(part), "bytes": pc.sum(pc.binary_length(part["text"])).as_py()}
        if conversations := part["roles"].drop_null().to_pylist():
            facts["conversations"] = len(conversations)
            facts["incomplete"] = sum(not is_complete(roles) for roles in conversations)
        made.tables.append(put_table(piece.store, part))
        made.shards.append(facts)
        made.rows.append(chosen)
    return made


def _array(values: tuple[Any, ...], kind: pa.DataType) -> pa.Array:
    empty = values[0] is None and values.count(None) == len(values)
    return pa.nulls(len(values), kind) if empty else pa.array(values, kind)


def _rows(piece: Piece, made: Extract) -> Iterator[tuple[Any, ...]]:
    settings = piece.settings
    layouts: dict[tuple[str, ...], Layout] = {}
    shapes: dict[tuple[str, ...], int] = defaultdict(int)
    for batch in piece.batches:
        if isinstance(batch, Skipped):
            made.skipped.append((batch.path, batch.reason))
            continue
        path, count = batch.path, 0
        for line, record in batch.records():
            count += 1
            if isinstance(record, Unreadable):
                made.rejects.append((path, line, record))
                continue
            names = tuple(record)
            shapes[names] += 1
            if (layout := layouts.get(names)) is None:
                layout = layouts[names] = layout_of(names, settings.fields, settings.profile == "chat")
            row = document_of(record, layout, settings.date_order)
            if isinstance(row, Unreadable):
                made.rejects.append((path, line, row))
                if row is NO_FIELD:
                    made.unplaced.setdefault(path, names)
                continue
            if row[1] is None and "timestamp" in layout and record.get(layout["timestamp"]):
                made.unread_timestamps += 1
            yield path, line, *row
        made.records[path] += count
    for names, count in shapes.items():
        made.fields.update(dict.fromkeys(names, count))


def document_of(record: Record, layout: Layout, date_order: str | None) -> tuple[Any, ...] | Unreadable:
    """The columns from `source_id` on, and the text. What is left in the record is its `meta`."""
    roles = None
    try:
        if "text" in layout:
            text = record.pop(layout["text"])
            if type(text) is not str and isinstance(text := _as_text(text), Unreadable):
                return text
            text = without_breaks(text)
        elif any(part in layout for part in CONVERSATION):
            if not (turns := take_turns(record, layout)):
                return _NO_TEXT
            roles, text = [role for role, _ in turns], TURN_BREAK.join(without_breaks(said) for _, said in turns)
        else:
            return NO_FIELD
        own_id = _string(record.pop(layout["id"], None)) if "id" in layout else None
        meta = _encode(record) if record else b"{}"
    except Misshapen as problem:
        return Unreadable(str(problem))
    except RecursionError:
        return TOO_DEEP
    if len(meta) > 2 * MAX_NESTING and meta.count(b"[") + meta.count(b"{") > MAX_NESTING and _too_deep(record):
        return TOO_DEEP
    return (
        own_id,
        parse_timestamp(record.get(layout["timestamp"]), date_order) if "timestamp" in layout else None,
        _string(record.get(layout["url"])) if "url" in layout else None,
        _title(record.get(layout["title"])) if "title" in layout else None,
        _string(record.get(layout["label"])) if "label" in layout else None,
        roles,
        meta,
        text,
    )


def _as_text(value: Any) -> str | Unreadable:
    if value is None or value != value:  # pandas writes NaN for an empty cell
        return _NO_TEXT
    if isinstance(value, bytes):
        return text_of(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return Unreadable("its text is not a string")


def _string(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value or None
    return _encode(value).decode().strip('"') if value == value else None


def _title(value: Any) -> str | None:
    return " ".join(normalise(_string(value) or "").split()) or None


def _too_deep(record: Record) -> bool:
    level: list[Any] = [record]
    for _ in range(MAX_NESTING):
        inner = (item for value in level for item in (value.values() if isinstance(value, dict) else value))
        level = [item for item in inner if isinstance(item, dict | list)]
    return bool(level)


def _routed(table: pa.Table, settings: ExtractSettings) -> Iterator[tuple[str, NDArray[np.int64] | None, pa.Table]]:
    """The documents of each domain, since a shard holds one."""
    languages = identify_languages(table["text"], settings.profile)
    for name in languages.column_names:
        table = table.append_column(name, languages[name])
    if not settings.route:
        yield settings.domain, None, table.append_column("domain", pa.repeat(settings.domain, len(table)))
        return
    routed = pc.index_in(table["language"], pa.array(settings.route, pa.string()))
    domains = pa.array(settings.route.values(), pa.string()).take(routed).fill_null(settings.domain)
    for domain in sorted(pc.unique(domains).to_pylist()):
        rows = np.flatnonzero(pc.equal(domains, domain).to_numpy())
        yield domain, rows, table.append_column("domain", domains).take(rows)
