"""Writes a release folder. It appears whole or not at all, and its bytes depend on nothing but its inputs."""

import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from corpus_assets.mixing.card import data_card
from corpus_assets.mixing.hashing import Hashes
from corpus_assets.mixing.packing import COLUMNS, Layout, Written, pack
from corpus_assets.mixing.stages import ReleaseSettings
from corpus_assets.stage.compute import Compute
from corpus_assets.stage.corpus import Corpus
from corpus_assets.store.objects import FORMAT, Output, Store, digest
from corpus_assets.store.tables import read_parts, read_table

# An input's file whose name starts with this is copied into the release.
_CARRIED = "release/"


def release(*, corpus: Corpus, settings: ReleaseSettings) -> Output:
    """Its stats name the folder, and give the size and hashes of every file in it."""
    store, hashes = corpus.store, Hashes()
    with store.scratch() as draft:
        manifest = _head(settings.name, corpus.scope, corpus.outputs)
        pack_folder(store, corpus.compute, draft, corpus.outputs, hashes.written)
        card = data_card(manifest, corpus.outputs["compliance"]).encode()
        (draft / "README.md").write_bytes(card)
        manifest["files"] = hashes.describe(draft)
        text = json.dumps(manifest, ensure_ascii=False, indent=2).encode() + b"\n"
        (draft / "manifest.json").write_bytes(text)
        files = hashes.describe(draft)
        folder = store.release_folder(f"{corpus.scope}-{digest(manifest)[:12]}")
        folder.parent.mkdir(exist_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    stats = {"folder": folder.name, "tokens": manifest["tokens"], "samples": manifest["samples"], "files": files}
    # The two texts are stored, so that a restored release has them as they were whatever version restores it.
    return Output({"README.md": store.put(card), "manifest.json": store.put(text)}, stats)


def pack_folder(
    store: Store, compute: Compute, folder: Path, inputs: Mapping[str, Output], written: Written | None = None
) -> None:
    """Everything in a release but its manifest and card, from the outputs of its inputs."""
    mixture, tokenizer = inputs["mixture"], inputs["tokenizer"]
    layout, held_out = layout_of(mixture, tokenizer), mixture.stats["validation"]

    def stream(split: str, domain: str, part: str = "") -> Iterator[pa.Table]:
        return read_parts(store, mixture.files["table"], COLUMNS, split=split, domain=domain, part=part)

    order, streams = read_table(store, mixture.files["samples"])["stream"].to_numpy(), mixture.stats["streams"]
    training = [stream("train", facts["domain"], facts["part"]) for facts in streams]
    pack(store, compute, folder / "train.bin", layout, order, training, written)
    names = sorted({*mixture.stats["domains"], *held_out})
    np.save(folder / "train.domains.npy", np.array([names.index(s["domain"]) for s in streams], np.uint16)[order])
    for name, samples in held_out.items():
        path, whole = folder / "validation" / f"{name}.bin", replace(layout, stride=layout.length)
        pack(store, compute, path, whole, np.zeros(samples, np.uint16), [stream("validation", name)])
    for name, stored in tokenizer.files.items():
        shutil.copyfile(store.path(stored), folder / name)
    for name, stored in (file for output in inputs.values() for file in output.files.items()):
        if name.startswith(_CARRIED):
            (path := folder / name.removeprefix(_CARRIED)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(store.path(stored), path)


def layout_of(mixture: Output, tokenizer: Output) -> Layout:
    facts, ids = mixture.stats, tokenizer.stats
    flagged = facts["kind"] != "pretrain"
    return Layout(
        facts["sequence_length"], facts["stride"], ids["dtype"], ids["separator_id"], facts["marker"], flagged
    )


def _head(name: str, mixture: str, inputs: Mapping[str, Output]) -> dict[str, Any]:
    tokenizer = inputs["tokenizer"].stats
    return {
        "format": FORMAT,
        "name": name,
        "mixture": mixture,
        "dtype": tokenizer["dtype"],
        **{fact: value for fact, value in inputs["mixture"].stats.items() if fact != "windows"},
        "tokenizer": {fact: tokenizer[fact] for fact in ("name", "vocab_size", "separator", "separator_id")},
    }
