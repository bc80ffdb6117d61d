"""A mixture's documents in other trainers' formats. A new format is one function and one line of `FORMATS`."""

import json
from collections.abc import Callable
from pathlib import Path

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.export import chats, texts, tokens
from corpus_assets.export.drawn import Drawn, Written
from corpus_assets.lineage.restore import require_unused
from corpus_assets.privacy.gate import require_releasable
from corpus_assets.project import Project
from corpus_assets.store.objects import file_digest, replacing
from corpus_assets.store.snapshots import Snapshot

FORMATS: dict[str, Callable[[Drawn, Path], list[Written]]] = {
    "megatron": tokens.write_megatron,
    "nanotron": tokens.write_datatrove,
    "parquet": texts.write_parquet,
    "jsonl": texts.write_jsonl,
    "manifest": texts.write_file_list,
    "trl": chats.write_trl,
    "llamafactory": chats.write_llamafactory,
}


def export(project: Project, snapshot: Snapshot, mixture: str, form: str, folder: Path, *, meta: bool) -> list[Written]:
    """The folder appears whole or not at all. Every format gets the data card, and `files.json` to list its files."""
    if form not in FORMATS:
        raise CorpusError(f"There is no format `{form}`. {nearest(form, FORMATS)}")
    require_unused(folder, "export")
    require_releasable(project, snapshot)
    with replacing(folder) as draft:
        draft.mkdir()
        drawn = Drawn(project.store, snapshot, mixture, folder, meta)
        (draft / "README.md").write_bytes(drawn.card)
        written = FORMATS[form](drawn, draft)
        files = [vars(file) | {"sha256": file_digest(draft / file.path)} for file in written]
        listing = {"snapshot": snapshot.id, "mixture": mixture, "format": form, "files": files}
        (draft / "files.json").write_text(json.dumps(listing, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
    return written
