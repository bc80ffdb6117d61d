"""The raw copy. A lone file is stored as it is; the small files of a parcel are stored as one table."""

import hashlib
import io
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from corpus_assets.errors import CorpusError
from corpus_assets.intake.remote import Remote
from corpus_assets.store.objects import Output, Store, file_digest
from corpus_assets.store.state import SourceFile
from corpus_assets.store.tables import put_table, read_table

_DOWNLOADS_AT_ONCE = 16


def copy_parcel(*, store: Store, folder: Path | Remote, files: Sequence[SourceFile]) -> Output:
    stats = {"files": len(files), "bytes": sum(file.size for file in files)}
    if len(files) == 1:
        with store.scratch() as draft:
            if isinstance(folder, Remote):
                folder.fetch(files[0].path, files[0].sha256, str(draft))
                return Output({"file": store.adopt(draft)}, stats)
            shutil.copyfile(folder / files[0].path, draft)
            _require_unchanged(files[0], file_digest(draft))
            return Output({"file": store.adopt(draft, files[0].sha256)}, stats)
    if isinstance(folder, Remote):
        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as threads:
            contents = list(threads.map(partial(_downloaded, store, folder), files))
    else:
        contents = [(folder / file.path).read_bytes() for file in files]
        for file, content in zip(files, contents, strict=True):
            _require_unchanged(file, hashlib.sha256(content).hexdigest())
    table = pa.table({"path": [file.path for file in files], "content": pa.array(contents, pa.large_binary())})
    return Output({"files": put_table(store, table)}, stats)


def open_parcel(
    store: Store, files: Sequence[SourceFile], raw: Output | Path | Remote
) -> Iterator[tuple[SourceFile, BinaryIO]]:
    """Each file with its content, from the raw copy or from the source's own folder."""
    if not isinstance(raw, Output):
        for file in files:
            with raw.open(file.path) if isinstance(raw, Remote) else (raw / file.path).open("rb") as content:
                yield file, content
        return
    if "file" in raw.files:
        with store.path(raw.files["file"]).open("rb") as content:
            yield files[0], content
        return
    for file, stored in zip(files, read_table(store, raw.files["files"])["content"].to_pylist(), strict=True):
        yield file, io.BytesIO(stored)


def _downloaded(store: Store, folder: Remote, file: SourceFile) -> bytes:
    with store.scratch() as draft:
        folder.fetch(file.path, file.sha256, str(draft))
        return draft.read_bytes()


def _require_unchanged(file: SourceFile, sha256: str) -> None:
    if sha256 != file.sha256:
        raise CorpusError(f"{file.path} changed while it was being read. Build again once it is complete.")
