"""Turns a parcel's records into shards of documents, and rejects."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from corpus_assets.cleaning.language import identify_languages
from corpus_assets.errors import CorpusError, listed
from corpus_assets.intake.normalise import normalise
from corpus_assets.intake.raw import open_parcel
from corpus_assets.intake.readers import Unreadable, read_file
from corpus_assets.intake.stages import ExtractSettings
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.state import SourceFile
from corpus_assets.store.tables import put_table

SHARD_CHARACTERS = 4 << 20
SHARD_DOCUMENTS = 100_000
_READ = pa.schema(
    {
        "doc_id": pa.string(),
        "source_file": pa.string(),
        "line": pa.int64(),
        "source_id": pa.string(),
        "timestamp": pa.timestamp("us"),
        "url": pa.string(),
        "title": pa.string(),
        "label": pa.string(),
        "roles": pa.list_(pa.string()),
        "meta": pa.large_string(),
        "text": pa.large_string(),
    }
)
_REJECTS = pa.schema({"source": pa.string(), "source_file": pa.string(), "line": pa.int64(), "reason": pa.string()})
_JSON = msgspec.json.Encoder(enc_hook=str)


def extract(
    *, store: Store, source: str, date: str, files: Sequence[SourceFile], raw: Output, settings: ExtractSettings
) -> Output:
    """The output's files are `rejects` and one table for each entry of its `shards` stat, named by place."""
    rejects: list[dict[str, Any]] = []
    counts: Counter[str] = Counter()

    def documents() -> Iterator[dict[str, Any]]:
        for path, content in open_parcel(store, files, raw):
            repeats: Counter[bytes] = Counter()
            seen: dict[str, None] = {}
            for line, record in read_file(content, path, settings.fields):
                counts["records"] += 1
                if isinstance(record, Unreadable) or not isinstance(record.get(settings.fields.text), str):
                    reason = record.reason if isinstance(record, Unreadable) else f"no text in `{settings.fields.text}`"
                    rejects.append({"source": source, "source_file": path, "line": line, "reason": reason})
                    seen |= {} if isinstance(record, Unreadable) else dict.fromkeys(record)
                else:
                    yield _document(source, path, line, record, settings, repeats)
            if seen and not repeats and settings.fields.text not in seen:
                raise CorpusError(
                    f"{path} has no field `{settings.fields.text}`; it has {listed(seen)}. "
                    f"Name the one with the text in `sources.{source}.fields.text`."
                )

    tables = {}
    shards: list[dict[str, Any]] = []
    for domain, table in (part for read in _shards(documents()) for part in _routed(read, source, date, settings)):
        tables[str(len(shards))] = put_table(store, table)
        size = pc.sum(pc.binary_length(table["text"])).as_py()
        shards.append({"domain": domain, "documents": len(table), "bytes": size})
        counts.update(documents=len(table), bytes=size)
    if rejects:
        tables["rejects"] = put_table(store, pa.Table.from_pylist(rejects, _REJECTS))
    return Output(tables, {**counts, "rejects": len(rejects), "shards": shards})


def _document(
    source: str, path: str, line: int, record: dict[str, Any], settings: ExtractSettings, repeats: Counter[bytes]
) -> dict[str, Any]:
    text = record.pop(settings.fields.text)
    own_id = record.pop(settings.fields.id, None)
    own_id = own_id if own_id is None or isinstance(own_id, str) else _JSON.encode(own_id).decode()
    identity = xxhash.xxh3_128_digest((f"text {text}" if own_id is None else f"id {own_id}").encode())
    repeats[identity] += 1
    doc_id = xxhash.xxh3_128_hexdigest(f"{source}\0{path}\0{repeats[identity]}\0".encode() + identity)[:24]
    meta = _JSON.encode(record)
    return {"doc_id": doc_id, "source_file": path, "line": line, "source_id": own_id, "meta": meta, "text": text}


def _shards(documents: Iterator[dict[str, Any]]) -> Iterator[pa.Table]:
    rows, size = [], 0
    for document in documents:
        document["text"] = normalise(document["text"])
        rows.append(document)
        size += len(document["text"]) + len(document["meta"])
        if size >= SHARD_CHARACTERS or len(rows) >= SHARD_DOCUMENTS:
            yield pa.Table.from_pylist(rows, _READ)
            rows, size = [], 0
    if rows:
        yield pa.Table.from_pylist(rows, _READ)


def _routed(table: pa.Table, source: str, date: str, settings: ExtractSettings) -> Iterator[tuple[str, pa.Table]]:
    """The documents of each domain, since a shard holds one."""
    table = table.append_column("source", pa.repeat(source, len(table)))
    table = table.append_column("date", pa.repeat(date, len(table)))
    languages = identify_languages(table["text"], settings.profile)
    for name in languages.column_names:
        table = table.append_column(name, languages[name])
    routed = pc.index_in(table["language"], pa.array(settings.route, pa.string()))
    domains = pa.array(settings.route.values(), pa.string()).take(routed).fill_null(settings.domain)
    table = table.append_column("domain", domains)
    for domain in sorted(pc.unique(domains).to_pylist()):
        yield domain, table.filter(pc.equal(domains, domain)) if settings.route else table
