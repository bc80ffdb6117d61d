"""What the benchmarks share: data, clocks and the printing of a row."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

# The domain and profile of the corpus files, by the start of their names.
DOMAINS = {
    "zh_laws": ("law", "legal"),
    "zh_wiki": ("zh_wiki", "prose"),
    "zh_hant": ("zh_wiki", "prose"),
    "zh_": ("zh_technical", "technical"),
    "en_c4": ("en_web", "prose"),
    "en_": ("en_technical", "technical"),
    "code_": ("code", "code"),
    "math_": ("maths", "math"),
}


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_mb: float
    """Of the largest process."""
    output: str


def records(path: Path) -> list[dict[str, Any]]:
    with pa.input_stream(str(path)) as file:
        return [json.loads(line) for line in file.read().split(b"\n") if line]


def domain_of(path: Path) -> tuple[str, str]:
    return next(found for start, found in DOMAINS.items() if path.name.startswith(start))


def corpus_files(data: Path, *starts: str) -> list[Path]:
    return [path for path in sorted((data / "corpus").iterdir()) if path.name.startswith(starts or tuple(DOMAINS))]


def recipe_for(files: Sequence[Path]) -> dict[str, Any]:
    """Each file as a source under its natural profile, with every default on."""
    return {
        "tokenizer": "openai-community/gpt2",
        "sources": {
            path.name.partition(".")[0]: {"path": str(path.resolve()), "license": "own", "domain": domain_of(path)[0]}
            for path in files
        },
        "domains": {domain: {"profile": profile} for domain, profile in map(domain_of, files)},
    }


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of a second call, so that compiling and loading are left out."""
    work()
    started = time.process_time()
    work()
    return time.process_time() - started


def run(*command: object) -> Cost:
    """A whole command, start-up and workers included."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdout=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        if process.returncode:
            sys.exit(f"failed: {command}")
        output.seek(0)
        return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, output.read().decode())


def corpus(project: Path, *arguments: object) -> Cost:
    return run(sys.executable, "-m", "corpus_assets", "-C", project, *arguments)


def peer_cost(python: str, texts: Sequence[str], scratch: Path) -> tuple[float, float]:
    """The MB of these texts, and the CPU-seconds that datatrove takes over them."""
    (scratch / "sample").mkdir()
    (scratch / "sample/all.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    made = run(python, Path(__file__).with_name("peer_pipeline.py"), scratch / "sample", scratch / "peer")
    return sum(len(text.encode()) for text in texts) / 1e6, json.loads(made.output)["cpu"]


def row(*cells: object) -> None:
    """One line of a Markdown table."""
    print("|", " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
