"""A first build and a threshold's rebuild, launched in a real browser, beside the same two in the terminal.

The UI's time runs from the last click until the backfill is complete. Its CPU-seconds are those of all its processes
in that time, without the browser, whose page is closed after the click.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.measure import corpus, corpus_files, recipe_for, records, row
from corpus_assets.demo import write_demo
from tests.processes import CORPUS
from tests.ui import browser_page, finished_backfills, graphql, materialise_all, serving


def demo(project: Path, _: Path) -> Iterator[str]:
    write_demo(project)
    yield "first build"
    recipe = project / "corpus.yaml"
    recipe.write_text(recipe.read_text().replace("min: 30", "min: 100"))
    yield "a threshold"


def whole_corpus(project: Path, data: Path) -> Iterator[str]:
    recipe = recipe_for(corpus_files(data))
    (project / "corpus.yaml").write_text(json.dumps(recipe))
    yield "first build"
    recipe["domains"]["zh_technical"]["rules"] = {"too_short": {"min": 300}}
    (project / "corpus.yaml").write_text(json.dumps(recipe))
    yield "a threshold"


def many_partitions(project: Path, data: Path) -> Iterator[str]:
    problems = [json.dumps(record) + "\n" for record in records(data / "corpus/math_gsm8k_train.jsonl.zst")]
    for place in range(160):
        (project / f"{1900 + place}-01-01.jsonl").write_text("".join(problems[3 * place :][:3]))
    source = {"maths": {"path": "*.jsonl", "license": "own"}}
    recipe = {"tokenizer": "openai-community/gpt2", "sources": source, "domains": {"maths": {"profile": "math"}}}
    (project / "corpus.yaml").write_text(json.dumps(recipe))
    yield "first build"
    (project / "1900-01-01.jsonl").write_text("".join(problems[-3:]))
    yield "one of 160 deliveries"


PROJECTS = {project.__name__: project for project in (demo, whole_corpus, many_partitions)}


def ui_cpu(project: Path) -> float:
    """So far, of the UI's processes and of those that they have waited for."""
    server = next(child for child in psutil.Process().children() if str(project) in child.cmdline())
    return sum(sum(process.cpu_times()[:4]) for process in [server, *server.children(recursive=True)])


def settled_cpu(project: Path) -> float:
    """Once the UI has fallen idle."""
    before, now = -1.0, ui_cpu(project)
    while now - before > 0.1:
        time.sleep(1)
        before, now = now, ui_cpu(project)
    return now


def compare(name: str, data: Path, scratch: Path) -> None:
    (project := scratch / name).mkdir()
    terminal = [corpus(project, "build", "--json") for _ in PROJECTS[name](project, data)]
    shutil.rmtree(project)
    project.mkdir()
    steps = PROJECTS[name](project, data)
    step, runs = next(steps), 0
    with serving(CORPUS, project) as url, browser_page() as page:
        for count, peer in enumerate(terminal, 1):
            settled_cpu(project)
            materialise_all(page, url)
            started, cpu = time.perf_counter(), ui_cpu(project)
            page.get_by_text("Created backfill").wait_for()
            page.goto("about:blank")
            if set(finished_backfills(url, count)) != {"COMPLETED_SUCCESS"}:
                sys.exit(f"failed: {name}, {step}")
            wall, cpu = time.perf_counter() - started, ui_cpu(project) - cpu
            so_far = graphql(url, "{runsOrError {... on Runs {count}}}")["runsOrError"]["count"]
            row(name, step, so_far - runs, wall, cpu, peer.wall, peer.cpu)
            step, runs = next(steps, ""), so_far


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PROJECTS, default=PROJECTS)
    options = parser.parse_args()
    row("project", "change", "runs", "UI, seconds", "UI, CPU-seconds", "terminal, seconds", "terminal, CPU-seconds")
    with tempfile.TemporaryDirectory() as scratch:
        corpus(Path(scratch), "demo", "warm", "--json")
        for name in options.only:
            compare(name, options.data, Path(scratch))


if __name__ == "__main__":
    main()
