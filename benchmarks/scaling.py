"""How a build scales with cores, with size and with the shape of the documents.

Ten times the data is the Chinese and English files ten times over, each copy with its own swaps of common characters,
so that no copy is a duplicate of another.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from benchmarks.measure import corpus, corpus_files, recipe_for, records, row, run

_HAN, _LETTERS = (
    "的一是在不了有和人这中大为上个国以要时来用们生到作地于出就分对成会可主发年动同工能下过",
    "bcdfgklmpruvy",
)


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


def measure(name: str, project: Path, made: tuple[dict[str, Any], int], *before: str) -> None:
    (project / "corpus.yaml").write_text(json.dumps(made[0]))
    cost = run(*before, sys.executable, "-m", "corpus_assets", "-C", project, "build", "--json")
    query = "SELECT count(*) AS read, count(tokens) AS tokenised FROM selection"
    (counts,) = json.loads(corpus(project, "sql", query, "--json").output)
    stored = sum(path.stat().st_size for path in project.glob(".corpus/store/objects/*/*"))
    size, share = made[1] / 1e6, f"{counts['tokenised'] / counts['read']:.0%}"
    row(name, round(size), counts["read"], share, cost.wall, size / cost.cpu, round(cost.peak_mb), stored / made[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    laws = [record["text"] for record in records(data / "corpus/zh_laws.jsonl.zst")]
    row("input", "MB", "documents", "tokenised", "seconds", "MB per CPU-second", "largest process, MB", "store / text")
    with tempfile.TemporaryDirectory() as name:
        project = Path(name) / "project"
        corpus(Path(name), "demo", "warm", "--json")
        for label, count, *before in (("one core", 1, "taskset", "-c", "0"), ("all cores", 1), ("ten times", 10)):
            measure(label, project, copies(data, project, count), *before)
            shutil.rmtree(project)
        measure("four huge documents", project, alone(project, ("\n".join(laws[n::4]) for n in range(4))))
        shutil.rmtree(project)
        lines = [line for line in dict.fromkeys("\n".join(laws).split("\n")) if 20 <= len(line) <= 80]
        tiny = [text for copy in range(8) for text in varied(lines, copy)][:1_000_000]
        measure("tiny documents", project, alone(project, tiny))
        row("command on the tiny documents", "seconds")
        for command in (["plan"], ["log"], ["sql", "SELECT count(*) FROM documents WHERE kept"], ["why", "all/77"]):
            row(command[0], corpus(project, *command).wall)


if __name__ == "__main__":
    main()
