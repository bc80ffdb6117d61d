"""Intake, from a file to stored shards with their languages: each format small and large, then many files and one huge.

python -m benchmarks.intake DATA_FOLDER [--large]
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import corpus_files, records, row, run
from benchmarks.pages import labelled_pages
from benchmarks.writers import WRITERS, Records, jsonl, tarred, warc_entry
from corpus_assets.engine.intake import start_intake
from corpus_assets.engine.survey import Survey
from corpus_assets.project import Project
from corpus_assets.resources.pool import Pool
from corpus_assets.stage.compute import Inline


def read(root: Path, workers: int, stages: tuple[str, ...] = ("raw", "extracted")) -> Survey:
    survey = Survey(Project.open(root))
    partitions = list(survey.partitions.values())
    with Pool(workers) as pool:
        pool.prepare(["corpus_assets.intake.extract"], 1 << 30)
        if failed := start_intake(survey.project, survey.prints, pool, partitions, stages)():
            sys.exit(str(failed))
    return survey


def project(root: Path, **keys: str) -> Path:
    (root / "corpus.yaml").write_text(json.dumps({"sources": {"data": {"path": "data", "license": "own", **keys}}}))
    (root / "data").mkdir()
    return root / "data"


def speed(ending: str, content: bytes, size: int, **keys: str) -> tuple[float, float]:
    """Of `extracted`, which parses, normalises, tells languages and stores; and with the hash and raw copy too."""
    with tempfile.TemporaryDirectory() as folder:
        (project(Path(folder), **keys) / f"part.{ending}").write_bytes(content)
        started = time.process_time()
        survey = read(Path(folder), 1, ("raw",))
        copied = time.process_time()
        start_intake(survey.project, survey.prints, Inline(), list(survey.partitions.values()), ("extracted",))()
        ended = time.process_time()
        assert any(partition.shards for partition in survey.partitions.values())
        return size / 1e6 / (ended - copied), size / 1e6 / (ended - started)


def take(documents: Records, size: int) -> tuple[Records, int]:
    total = 0
    for count, document in enumerate(documents, 1):
        total += len(document["text"].encode())
        if total >= size:
            return documents[:count], total
    return documents, total


def formats(data: Path, documents: Records, large: int) -> None:
    row("Format", "1 MB, MB/CPU-s", "with the raw copy", f"{large >> 20} MB, MB/CPU-s", "with the raw copy")
    row(*["---"] * 5)
    lines = {"txt": lambda part: "".join(" ".join(entry["text"].split()) + "\n" for entry in part).encode()}
    for ending, write in (WRITERS | lines).items():
        cases = [(write(part), size) for part, size in (take(documents, size) for size in (1 << 20, large))]
        speed(ending, *cases[0], split="line")  # loads what the format needs
        row(ending, *(figure for case in cases for figure in speed(ending, *case, split="line")))
    pages = [{"text": markup} for found in labelled_pages(data).values() for markup, _ in found]
    packers = {
        "tar": lambda part: tarred({f"{place}.html": page["text"].encode() for place, page in enumerate(part)}),
        "warc": lambda part: b"".join(warc_entry("page", page["text"].encode(), "response", "200 OK") for page in part),
    }
    for ending, pack in packers.items():
        cases = [(pack(part), size) for part, size in (take(pages, size) for size in (1 << 20, large))]
        speed(ending, *cases[0])
        row(f"HTML in {ending} (MB of markup)", *(figure for case in cases for figure in speed(ending, *case)))


def scale(documents: Records, files: int, size: int) -> None:
    row("Input", "MB", "CPU-s", "Cores busy", "Peak MB of a process")
    row(*["---"] * 5)
    for name in (f"{files:,} small files", "one JSONL file"):
        with tempfile.TemporaryDirectory() as folder:
            data, written = project(Path(folder)), 0
            if "small" in name:
                for number in range(files):
                    (data / str(number % 100)).mkdir(exist_ok=True)
                    text = documents[number % len(documents)]["text"][:1500]
                    written += (data / f"{number % 100}/{number}.txt").write_bytes(text.encode())
            else:
                with (data / "part.jsonl").open("wb") as file:
                    while written < size:
                        written += file.write(
                            jsonl([entry | {"id": f"{written}/{entry['id']}"} for entry in documents])
                        )
            # A process starts with its parent's peak memory on record, so a fresh one stands between.
            cost = json.loads(run(sys.executable, "-c", _MEASURE, folder).output)
            row(name, written // 10**6, cost[0], cost[0] / cost[1], round(cost[2]))


_MEASURE = """
import sys
from benchmarks.measure import run
cost = run(sys.executable, "-m", "benchmarks.intake", "--read", sys.argv[1])
print([cost.cpu, cost.wall, cost.peak_mb])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--large", action="store_true", help="64 MB a format, 100,000 files and 5 GB")
    parser.add_argument("--read", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.read:
        read(options.data, 0)
        return
    # Cut to what a spreadsheet's cell can hold, so that every format gets the same text.
    documents = [
        {"id": record["id"], "text": re.sub(r"[\x00-\x08\x0b-\x1f]", "", record["text"][:30_000])}
        for path in corpus_files(options.data)
        for record in records(path)
    ]
    random.Random(0).shuffle(documents)
    formats(options.data, documents, (64 if options.large else 16) << 20)
    print()
    scale(documents, *((100_000, 5 * 10**9) if options.large else (20_000, 300 * 10**6)))


if __name__ == "__main__":
    main()
