"""Dedup's accuracy on planted edits against brute force, its speed, and the cost of 1% more data."""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.measure import corpus_files, domain_of, records, row, run
from benchmarks.stages import make, shard_tables, write_recipe, write_records
from corpus_assets.engine.graph import upstream
from corpus_assets.project import Project
from corpus_assets.store.tables import read_table

DEDUP = ("signatures", "duplicates")
BEFORE = sorted(upstream("duplicates") - {*DEDUP})
THRESHOLD = 0.8
HAN = "\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff"
WORD = re.compile(f"[{HAN}]|[^\\W_{HAN}]+")
TOKEN = re.compile(f"[^\\W{HAN}]+|\\S")
KINDS = {
    "Chinese": (("zh_wiki", "zh_tidb", "zh_oiwiki"), "none", "zh"),
    "English": (("en_",), "none", "en"),
    "Code": (("code_",), "code", "en"),
}


def edit(text: str, draw: random.Random) -> str:
    """Replaces, deletes or inserts words here and there, or cuts the end off; similarities land from 0.6 to 1."""
    spans = [found.span() for found in WORD.finditer(text)]
    if draw.random() < 0.25:
        return text[: spans[int(len(spans) * draw.uniform(0.6, 0.99))][0]]
    chosen = draw.sample(spans, max(int(len(spans) * draw.uniform(0, 0.05)), 1))
    original = text
    for start, end in sorted(chosen, reverse=True):
        other = original[slice(*draw.choice(spans))]
        text = text[:start] + draw.choice([other, "", f"{text[start:end]} {other}"]) + text[end:]
    return text


def brute_force(texts: dict[str, str], code: bool) -> dict[tuple[str, str], float]:
    """The Jaccard similarity of every pair that shares a shingle, by plain Python that shares no code with dedup."""
    holders, sizes = defaultdict(list), {}
    for name in sorted(texts):
        parts = TOKEN.findall(texts[name]) if code else WORD.findall(texts[name].lower())
        shingles = {tuple(parts[at : at + 5]) for at in range(len(parts) - 4)}
        sizes[name] = len(shingles)
        for shingle in shingles:
            holders[shingle].append(name)
    shared = Counter(pair for names in holders.values() for pair in combinations(names, 2))
    return {(a, b): count / (sizes[a] + sizes[b] - count) for (a, b), count in shared.items()}


def accuracy(data: Path, root: Path, kind: str, peer: str | None) -> None:
    starts, profile, language = KINDS[kind]
    draw = random.Random(kind)
    pool = [record["text"] for path in corpus_files(data, *starts) for record in records(path)]
    pieces = [text[at : at + 1500] for text in draw.sample(pool, 600) for at in [draw.randrange(len(text) // 2 + 1)]]
    originals = [piece for piece in pieces if len(WORD.findall(piece)) >= 60]
    planted = [
        {"id": f"{place}.{copy}", "text": edit(text, draw) if copy else text}
        for place, text in enumerate(originals)
        for copy in range(3)
    ]
    write_records(root / "data/texts/part.jsonl", planted)
    write_recipe(root, {"texts": profile}, mixture={"validation": 0})
    _, state = make(root, *BEFORE, *DEDUP)
    read = shard_tables(root, state, "extracted", "doc_id", "source_id", "text").to_pylist()
    names, texts = {own["doc_id"]: own["source_id"] for own in read}, {own["source_id"]: own["text"] for own in read}
    truth = brute_force(texts, profile == "code")
    pairs = [pair for pair, alike in truth.items() if alike >= THRESHOLD + 0.05]
    verdicts = read_table(Project.open(root).store, state.whole["duplicates"][""].files["table"]).to_pylist()
    # Spliced reposts count as kept, so that they cannot stand in for a pair that the bands missed.
    near = [own for own in verdicts if own["drop_reason"] in ("exact_duplicate", "near_duplicate")]
    removed = {names[own["doc_id"]]: names[own["dup_of"]] for own in near}

    def report(tool: str, kept: set[str], wrong: int) -> None:
        found = sum(not kept.issuperset(pair) for pair in pairs) / len(pairs)
        row(kind, tool, len(texts), len(pairs), f"{found:.2%}", len(texts) - len(kept), wrong)

    wrong = sum(truth.get((min(pair), max(pair)), 0) < THRESHOLD for pair in removed.items())
    report("corpus-assets", set(texts) - set(removed), wrong)
    if peer:
        script = Path(__file__).with_name("dedup_peer.py")
        result = json.loads(run(peer, "-P", script, root / "data/texts/part.jsonl", language).output)
        kept = set(result["kept"])
        backed = {name for pair, alike in truth.items() if alike >= THRESHOLD and kept & {*pair} for name in pair}
        speed = sum(len(text.encode()) for text in texts.values()) / 1e6 / result["cpu"]
        report(f"datatrove ({speed:.2f} MB per CPU-second)", kept, len(set(texts) - kept - backed))


def first_and_again(label: str, root: Path, late: dict[str, list[dict[str, str]]]) -> None:
    """Dedups what is there, then again with the late records as a new delivery."""
    make(root, *BEFORE)
    first, state = make(root, *DEDUP)
    stats = [shard.outputs["extracted"].stats for _, shard in state.shards()]
    for name, own in late.items():
        write_records(root / f"data/{name}/2026-02-01.jsonl", own)
    make(root, *BEFORE)
    again, _ = make(root, *DEDUP)
    size, documents = sum(own["bytes"] for own in stats) / 1e6, sum(own["documents"] for own in stats)
    row(label, f"{documents:,}", size, first, size / first, again, again / first)


def real_text(data: Path, root: Path) -> None:
    draw, domains, profiles = random.Random(0), defaultdict(list), {}
    for path in corpus_files(data):
        name, profiles[name] = domain_of(path)
        domains[name] += [{"text": record["text"]} for record in records(path)]
    for name, own in domains.items():
        draw.shuffle(own)
        write_records(root / f"data/{name}/2026-01-01.jsonl", own[len(own) // 100 :])
    write_recipe(root, profiles)
    first_and_again("Real text", root, {name: own[: len(own) // 100] for name, own in domains.items()})


def short_texts(count: int, seed: int, shape: str) -> Iterator[dict[str, str]]:
    """Forty words each. `mixed` has 5% exact and 5% near copies; `flood` and `bucket` share all or most of a page."""
    draw = np.random.default_rng(seed)
    vocabulary = np.array([f"w{number:x}" for number in range(50_000)], object)
    shared = {"mixed": 0, "flood": 39, "bucket": 33}[shape]
    for _ in range(0, count, 1000):
        numbers = draw.integers(len(vocabulary), size=(1000, 40))
        numbers[:, :shared] = np.arange(shared)
        numbers[:50], numbers[50:100, :-1] = numbers[100:150], numbers[150:200, :-1]
        yield from ({"text": " ".join(words)} for words in vocabulary[numbers].tolist())


def short_documents(root: Path, count: int, shape: str) -> None:
    for part in range(0, count, 500_000):
        own = short_texts(min(count - part, 500_000), part, shape)
        write_records(root / f"data/texts/2026-01-01/{part}.jsonl", own)
    write_recipe(root, {"texts": "none"})
    first_and_again(f"Short, {shape}", root, {"texts": list(short_texts(count // 100, 1, shape))})


def peak_memory(root: Path) -> None:
    """In a process of its own, with a threshold that no stored band or pair serves."""
    recipe = json.loads((root / "corpus.yaml").read_text())
    recipe["domains"]["texts"]["dedup"] = {"near": 0.75}
    (root / "corpus.yaml").write_text(json.dumps(recipe))
    code = (
        "import sys, pathlib, benchmarks.stages as stages; stages.make(pathlib.Path(sys.argv[1]), 'duplicates');"
        "print(pathlib.Path('/proc/self/status').read_text().partition('VmHWM:')[2].split()[0])"
    )
    row("Peak memory of that, MB", int(run(sys.executable, "-c", code, root).output) // 1024, *[""] * 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has datatrove, spaCy and jieba")
    parser.add_argument("--only", choices=("accuracy", "speed"))
    parser.add_argument("--large", action="store_true", help="10 million short documents, and a million of one page")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.only != "speed":
            row("Text", "Tool", "Documents", "Pairs at 0.85 or more", "Found", "Removed", "Removed below 0.8")
            for kind in KINDS:
                accuracy(options.data, folder / kind, kind, options.peer)
        if options.only != "accuracy":
            write_records(folder / "warm/data/texts/part.jsonl", short_texts(1000, 0, "mixed"))
            write_recipe(folder / "warm", {"texts": "none"})
            make(folder / "warm", *BEFORE, *DEDUP)
            row("Input", "Documents", "MB", "CPU-seconds", "MB per CPU-second", "With 1% more", "Ratio")
            real_text(options.data, folder / "real")
            short_documents(folder / "mixed", 10_000_000 if options.large else 200_000, "mixed")
            peak_memory(folder / "mixed")
            for shape in ("flood", "bucket"):
                short_documents(folder / shape, 1_000_000 if options.large else 50_000, shape)


if __name__ == "__main__":
    main()
