"""Writes records in each format, for the intake benchmark and the tests of the readers."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sqlite3
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

Records = list[dict[str, Any]]


def jsonl(records: Records) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def delimited(records: Records, delimiter: str = ",") -> bytes:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([list(records[0]), *(record.values() for record in records)])
    return out.getvalue().encode()


def parquet(records: Records) -> bytes:
    pq.write_table(pa.Table.from_pylist(records), out := io.BytesIO())
    return out.getvalue()


def arrow(records: Records, new: Callable[..., Any] = pa.ipc.new_file) -> bytes:
    table = pa.Table.from_pylist(records)
    with new(out := io.BytesIO(), table.schema) as writer:
        writer.write_table(table, 1000)
    return out.getvalue()


def workbook(**sheets: list[list[Any]]) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for cells in rows:
            sheet.append(cells)
    book.save(out := io.BytesIO())
    return out.getvalue()


def sqlite(**tables: Records) -> bytes:
    db = sqlite3.connect(":memory:")
    for name, records in tables.items():
        db.execute(f"CREATE TABLE {name} ({', '.join(records[0])})")
        marks = ", ".join("?" * len(records[0]))
        db.executemany(f"INSERT INTO {name} VALUES ({marks})", [tuple(record.values()) for record in records])
    db.commit()
    return db.serialize()


def duck(records: Records) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        with duckdb.connect(f"{folder}/made.duckdb") as db:
            db.from_arrow(pa.Table.from_pylist(records)).create("posts")
        return Path(folder, "made.duckdb").read_bytes()


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files: dict[str, bytes]) -> bytes:
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def zstd(content: bytes) -> bytes:
    return pa.compress(content, "zstd", asbytes=True)


def warc_entry(name: str, body: bytes, kind: str = "conversion", http: str = "") -> bytes:
    body = f"HTTP/1.1 {http}\r\n\r\n".encode() + body if http else body
    media = "application/http; msgtype=response" if http else "text/plain"
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Record-ID: {name}\r\nWARC-Target-URI: https://example.org/{name}\r\n"
        f"WARC-Date: 2026-03-01T08:00:00Z\r\nContent-Type: {media}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body + b"\r\n\r\n"


# By the ending of the file's name.
WRITERS: dict[str, Callable[[Records], bytes]] = {
    "jsonl": jsonl,
    "jsonl.gz": lambda records: gzip.compress(jsonl(records), 1),
    "jsonl.zst": lambda records: zstd(jsonl(records)),
    "jsonl.bz2": lambda records: bz2.compress(jsonl(records), 1),
    "jsonl.xz": lambda records: lzma.compress(jsonl(records), preset=0),
    "json": lambda records: json.dumps(records, ensure_ascii=False, indent=1).encode(),
    "csv": delimited,
    "tsv": lambda records: delimited(records, "\t"),
    "parquet": parquet,
    "arrow": arrow,
    "arrows": lambda records: arrow(records, pa.ipc.new_stream),
    "xlsx": lambda records: workbook(posts=[list(records[0]), *(list(record.values()) for record in records)]),
    "sqlite": lambda records: sqlite(posts=records),
    "duckdb": duck,
    "zip": lambda records: zipped({"in/part.jsonl": jsonl(records)}),
    "tar.zst": lambda records: zstd(tarred({"in/part.parquet": parquet(records)})),
    "wet": lambda records: b"".join(warc_entry(record["id"], record["text"].encode()) for record in records),
}
