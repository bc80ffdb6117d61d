"""How a build scales with cores, with size and with the shape of the documents.

Ten times the data is the Chinese and English files ten times over, each copy with its own swaps of common characters,
so that no copy is a duplicate of another.
"""

import argparse
import json
import math
import random
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from benchmarks.measure import corpus, corpus_files, peer_cost, recipe_for, records, row, run

_HAN, _LETTERS = (
    "的一是在不了有和人这中大为上个国以要时来用们生到作地于出就分对成会可主发年动同工能下过",
    "bcdfgklmpruvy",
)
_PEER_MB = 8


def varied(texts: list[str], copy: int) -> list[str]:
    draw = random.Random(copy)
    old = [*_HAN, *_LETTERS]
    new = [*draw.sample(_HAN, len(_HAN)), *draw.sample(_LETTERS, len(_LETTERS))]
    return pl.Series(texts).str.replace_many(old, new).to_list() if copy else texts


def write(path: Path, texts: Iterable[str]) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    texts = list(texts)
    path.write_bytes(
        msgspec.json.Encoder().encode_lines({"id": f"{path.stem}/{n}", "text": t} for n, t in enumerate(texts))
    )
    return sum(len(text.encode()) for text in texts)


def copies(data: Path, project: Path, count: int) -> tuple[dict[str, Any], int]:
    files = corpus_files(data, "zh_", "en_")
    recipe, size = recipe_for(files), 0
    for path, (name, source) in zip(files, recipe["sources"].items(), strict=True):
        texts, source["path"] = [record["text"] for record in records(path)], name
        size += sum(write(project / name / f"2026-03-{1 + n:02}.jsonl", varied(texts, n)) for n in range(count))
    return recipe, size


def alone(project: Path, texts: Iterable[str]) -> tuple[dict[str, Any], int]:
    source = {"path": "all.jsonl", "license": "own"}
    recipe = {
        "tokenizer": "openai-community/gpt2",
        "sources": {"all": source},
        "domains": {"all": {"profile": "legal"}},
    }
    return recipe, write(project / "all.jsonl", texts)


def as_delivered(data: Path, start: str) -> tuple[dict[str, Any], int]:
    files = corpus_files(data, start)
    return recipe_for(files), sum(len(record["text"].encode()) for path in files for record in records(path))


def measure(name: str, project: Path, made: tuple[dict[str, Any], int], peer: str | None, *before: str) -> None:
    project.mkdir(exist_ok=True)
    (project / "corpus.yaml").write_text(json.dumps(made[0]))
    cost = run(*before, sys.executable, "-m", "corpus_assets", "-C", project, "build", "--json")
    query = "SELECT count(*) AS read, count(tokens) AS tokenised FROM selection"
    (counts,) = json.loads(corpus(project, "sql", query, "--json").output)
    stored = sum(path.stat().st_size for path in project.glob(".corpus/store/objects/*/*"))
    size, share = made[1] / 1e6, f"{counts['tokenised'] / counts['read']:.0%}"
    ratio = ""
    if peer:
        query = f"SELECT text FROM extracted WHERE hash(doc_id) % {math.ceil(size / _PEER_MB)} = 0"
        sample = [found["text"] for found in json.loads(corpus(project, "sql", query, "--json").output)]
        peer_size, peer_cpu = peer_cost(peer, sample, project)
        ratio = f"{size / cost.cpu / (peer_size / peer_cpu):.1f}"
    speed = size / cost.cpu
    row(name, round(size), counts["read"], share, cost.wall, speed, ratio, round(cost.peak_mb), stored / made[1])
    shutil.rmtree(project)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", help="the Python of an environment with datatrove")
    options = parser.parse_args()
    data, peer = options.data, options.peer
    laws = [record["text"] for record in records(data / "corpus/zh_laws.jsonl.zst")]
    speeds = ("seconds", "MB per CPU-second", "times datatrove")
    row("input", "MB", "documents", "tokenised", *speeds, "largest process, MB", "store / text")
    with tempfile.TemporaryDirectory() as name:
        project = Path(name) / "project"
        corpus(Path(name), "demo", "warm", "--json")
        for label, count in (("once", 1), ("ten times", 10)):
            measure(f"{label}, one core", project, copies(data, project, count), None, "taskset", "-c", "0")
            measure(f"{label}, all cores", project, copies(data, project, count), peer)
        measure("four huge documents", project, alone(project, ("\n".join(laws[n::4]) for n in range(4))), None)
        lines = [line for line in dict.fromkeys("\n".join(laws).split("\n")) if 20 <= len(line) <= 80]
        tiny = [text for copy in range(8) for text in varied(lines, copy)][:1_000_000]
        measure("tiny documents", project, alone(project, tiny), peer)
        measure("code", project, as_delivered(data, "code_"), peer)


if __name__ == "__main__":
    main()
