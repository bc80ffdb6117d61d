"""The text of a mixture's documents."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpus_assets.export.drawn import Drawn, Written
from corpus_assets.stage.shard import TURN_BREAK


def write_jsonl(drawn: Drawn, folder: Path) -> list[Written]:
    return write_lines(drawn, folder, lambda table: _flat(table).to_pylist())


def write_file_list(drawn: Drawn, folder: Path) -> list[Written]:
    """JSONL, and `manifest.txt` with the weight and the path of each training file."""
    written = write_jsonl(drawn, folder)
    lines = [f"{file.weight:.8f}\t{drawn.destination / file.path}\n" for file in written if file.split == "train"]
    (folder / "manifest.txt").write_text("".join(lines), encoding="utf-8")
    return written


def write_parquet(drawn: Drawn, folder: Path) -> list[Written]:
    """The card's front matter tells Hugging Face `datasets` the splits, for the whole and for each domain."""
    written = []
    for part in drawn.parts():
        path = _path(folder, part, "parquet")
        tables = map(_flat, drawn.texts(part))
        first, count = next(tables), 0
        with pq.ParquetWriter(path, first.schema, compression="zstd") as writer:
            for table in chain([first], tables):
                writer.write_table(table)
                count += len(table)
        written.append(drawn.written(path, folder, part, count))
    subsets = {file.domain: [other for other in written if other.domain == file.domain] for file in written}
    configs = [
        {"config_name": name, "data_files": [{"split": split, "path": paths} for split, paths in _by_split(files)]}
        for name, files in (subsets | {"default": written}).items()
    ]
    front = f"---\nconfigs: {json.dumps(configs, ensure_ascii=False)}\n---\n\n"
    (folder / "README.md").write_bytes(front.encode() + drawn.card)
    return written


def write_lines(drawn: Drawn, folder: Path, records: Callable[[pa.Table], Iterable[dict[str, Any]]]) -> list[Written]:
    """A JSONL file for each split and domain that gives any record."""
    written = []
    for part in drawn.parts():
        path, count = _path(folder, part, "jsonl"), 0
        with path.open("wb") as out:
            for table in drawn.texts(part):
                count += len(found := list(records(table)))
                out.write(msgspec.json.Encoder().encode_lines(found))
        if count:
            written.append(drawn.written(path, folder, part, count))
        else:
            path.unlink()
    return written


def _flat(table: pa.Table) -> pa.Table:
    text = pc.replace_substring(table["text"], TURN_BREAK, "\n\n")
    return table.set_column(table.schema.get_field_index("text"), "text", text).drop_columns("roles")


def _by_split(files: list[Written]) -> Iterator[tuple[str, list[str]]]:
    for split in dict.fromkeys(file.split for file in files):
        yield split, [file.path for file in files if file.split == split]


def _path(folder: Path, part: tuple[str, str], suffix: str) -> Path:
    (folder / part[0]).mkdir(exist_ok=True)
    return folder / part[0] / f"{part[1]}.{suffix}"
