"""Writes a release folder. It appears whole or not at all, and its bytes depend on nothing but its inputs."""

import json
import shutil
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.mixing.card import data_card
from corpus_assets.mixing.packing import Layout, pack
from corpus_assets.mixing.stages import ReleaseSettings
from corpus_assets.stage.compute import Compute
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import FORMAT, Output, Store, digest, file_digest
from corpus_assets.store.tables import read_table


def release(*, corpus: Corpus, settings: ReleaseSettings) -> Output:
    """Its stats name the folder, and give the size and hashes of every file in it."""
    store = corpus.store
    with store.scratch() as draft:
        manifest = _head(settings.name, corpus.scope, corpus.outputs)
        pack_folder(store, corpus.compute, draft, corpus.outputs)
        card = data_card(manifest, corpus.outputs["compliance"]).encode()
        (draft / "README.md").write_bytes(card)
        manifest["files"] = describe_files(draft)
        text = json.dumps(manifest, ensure_ascii=False, indent=2).encode() + b"\n"
        (draft / "manifest.json").write_bytes(text)
        folder = store.release_folder(f"{corpus.scope}-{digest(manifest)[:12]}")
        folder.parent.mkdir(exist_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    files = manifest["files"] | describe_files(folder, "manifest.json")
    stats = {"folder": folder.name, "tokens": manifest["tokens"], "samples": manifest["samples"], "files": files}
    # The two texts are stored, so that a restored release has them as they were whatever version restores it.
    return Output({"README.md": store.put(card), "manifest.json": store.put(text)}, stats)


def pack_folder(store: Store, compute: Compute, folder: Path, inputs: Mapping[str, Output]) -> None:
    """Everything in a release but its manifest and card, from the outputs of `mixture` and `tokenizer`."""
    mixture, tokenizer = inputs["mixture"], inputs["tokenizer"]
    layout = Layout(mixture.stats["sequence_length"], tokenizer.stats["dtype"], tokenizer.stats["separator_id"])
    streams = read_table(
        store, mixture.files["table"], ["split", "domain", "token_file", "token_start", "tokens", "position"]
    )

    def stream(split: str, domain: str) -> pa.Table:
        return streams.filter(pc.and_(pc.equal(streams["split"], split), pc.equal(streams["domain"], domain)))

    domains = read_table(store, mixture.files["samples"])["domain"].to_numpy()
    names = sorted(mixture.stats["domains"])
    pack(store, compute, folder / "train.bin", layout, domains, [stream("train", name) for name in names])
    np.save(folder / "train.domains.npy", domains)
    for name, samples in mixture.stats["validation"].items():
        path = folder / "validation" / f"{name}.bin"
        pack(store, compute, path, layout, np.zeros(samples, np.uint16), [stream("validation", name)])
    for name, stored in tokenizer.files.items():
        shutil.copyfile(store.path(stored), folder / name)


def describe_files(folder: Path, pattern: str = "**/*") -> dict[str, dict[str, Any]]:
    paths = sorted(path for path in folder.glob(pattern) if path.is_file())
    with ThreadPoolExecutor() as threads:
        hashes = {(path, kind): threads.submit(file_digest, path, kind) for path in paths for kind in ("sha256", "md5")}
    return {
        path.relative_to(folder).as_posix(): {"bytes": path.stat().st_size}
        | {kind: hashes[path, kind].result() for kind in ("sha256", "md5")}
        for path in paths
    }


def _head(name: str, mixture: str, inputs: Mapping[str, Output]) -> dict[str, Any]:
    tokenizer = inputs["tokenizer"].stats
    return {
        "format": FORMAT,
        "name": name,
        "mixture": mixture,
        "dtype": tokenizer["dtype"],
        **inputs["mixture"].stats,
        "tokenizer": {fact: tokenizer[fact] for fact in ("name", "vocab_size", "separator", "separator_id")},
    }
