"""Tokenising beside Hugging Face, packing beside a copy, planning, and the loader; and exactness on real text."""

import argparse
import json
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from benchmarks.measure import corpus, corpus_files, cpu_seconds, recipe_for, records, row
from corpus_assets import open_release
from corpus_assets.engine.catalog import open_catalog
from corpus_assets.mixing.chat import ChatEncoder
from corpus_assets.mixing.encoders import fast_encoder, reference_encoder
from corpus_assets.mixing.quotas import plan_quotas
from corpus_assets.mixing.release import pack_folder
from corpus_assets.project import open_store
from corpus_assets.recipe.mixtures import Mixture
from corpus_assets.stage.compute import Inline
from corpus_assets.stage.shard import TURN_BREAK
from corpus_assets.store.snapshots import Snapshots

WEIGHTS = {"law": 40, "zh_technical": 15, "zh_wiki": 7, "en_technical": 15, "en_web": 0.5, "code": 16.5, "maths": 6}


def tokenising(data: Path, definition: bytes) -> None:
    row("text", "MB per CPU-second", "Hugging Face's", "same ids")
    for kind in ("zh_", "en_", "code_"):
        texts = [record["text"] for path in corpus_files(data, kind) for record in records(path)]
        made, speeds = [], []
        # New for each kind, so that their caches have not seen the text.
        encoders = fast_encoder(definition.decode()), reference_encoder(Tokenizer.from_buffer(definition))
        for encode, some in zip(encoders, (texts, texts[::10]), strict=True):
            started = time.process_time()
            for first in range(0, len(some), 500):
                encode(some[first : first + 500])
            speeds.append(sum(len(text.encode()) for text in some) / 1e6 / (time.process_time() - started))
            made.append(encode(texts[::10])[0])
        row(kind.strip("_"), *speeds, np.array_equal(*made))


def conversations(data: Path, definition: bytes) -> None:
    """Through a ChatML template, with the assistant's tokens marked."""
    talks = [
        [turn["value"] for turn in record["conversations"]]
        for path in corpus_files(data, "chat_")
        for record in records(path)
        if "conversations" in record
    ]
    texts = [TURN_BREAK.join(talk) for talk in talks]
    roles = [[("user", "assistant")[place % 2] for place in range(len(talk))] for talk in talks]
    template = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|endoftext|>\n{% endfor %}"
    encoder = ChatEncoder(definition, template, {})
    started = time.process_time()
    encoder.encode(texts, roles)
    row("conversations", sum(len(text.encode()) for text in texts) / 1e6 / (time.process_time() - started), "", "")


def exactness(project: Path) -> None:
    release = open_release(project / "releases/main")
    end = release.manifest["tokenizer"]["separator_id"]
    with open_catalog(open_store(project)) as db:
        texts = db.sql("SELECT text FROM documents WHERE domain = 'zh_wiki' AND split = 'train'").fetchall()
    row("domain", "target, %", "achieved, %", "worst window, samples")
    for place, domain in enumerate(release.domains):
        own = release.domain_ids == place
        row(domain, float(WEIGHTS[domain]), f"{100 * own.mean():.3f}", np.ptp(np.cumsum(own - WEIGHTS[domain] / 100)))
    ids = release.samples[release.domain_ids == release.domains.index("zh_wiki")].ravel()
    epoch = np.split(ids, np.flatnonzero(ids == end) + 1)[: len(texts)]
    encode = reference_encoder(Tokenizer.from_file(str(release.folder / "tokenizer.json")))
    expected = sorted([*encode([text])[0].tolist(), end] for (text,) in texts)
    row("the first epoch of zh_wiki is its kept text", sorted(part.tolist() for part in epoch) == expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        recipe = recipe_for(corpus_files(data)) | {"mixture": {"weights": WEIGHTS, "tokens": "100M"}}
        (project / "corpus.yaml").write_text(json.dumps(recipe))
        corpus(project, "build", "--json")
        exactness(project)
        release = open_release(project / "releases/main")
        definition = (release.folder / "tokenizer.json").read_bytes()
        tokenising(data, definition)
        conversations(data, definition)

        store = open_store(project)
        whole = Snapshots(store).find().whole
        inputs = {"mixture": whole["mixture"]["main"], "tokenizer": whole["tokenizer"][""]}
        packing = cpu_seconds(lambda: pack_folder(store, Inline(), Path(tempfile.mkdtemp(dir=name)), inputs))
        copying = cpu_seconds(lambda: shutil.copyfile(release.folder / "train.bin", tempfile.mkstemp(dir=name)[1]))
        row("packing 100M tokens, CPU-seconds", packing, "copying them", copying, "ratio", packing / copying)

        supply = {(domain, ""): 10**11 * int(weight + 1) for domain, weight in WEIGHTS.items()}
        planning = cpu_seconds(lambda: plan_quotas(Mixture(weights=WEIGHTS, tokens=10**12), supply, {}))
        row("planning a trillion tokens, ms", 1000 * planning)
        loading = cpu_seconds(lambda: sum(len(batch["input_ids"]) for batch in release.batches(32)))
        row("loader, million tokens a second as int64 batches of 32", release.samples.size / loading / 1e6)


if __name__ == "__main__":
    main()
