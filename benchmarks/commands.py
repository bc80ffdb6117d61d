"""The CPU-seconds of every command that reads or keeps up a project, start-up included, and of the Python calls.

Each project has two snapshots, with a threshold changed between them: the demo, a million tiny documents in one
partition, and 300 partitions of twenty. Each figure is the least of a few runs.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from benchmarks.measure import Cost, corpus, records, row, run
from benchmarks.scaling import alone, varied, write

_DOCUMENTS, _PARTITIONS = 1_000_000, 300
_CALLS = {
    "api.plan": "from corpus_assets import api; api.plan(sys.argv[1])",
    "api.build, nothing to do": "from corpus_assets import api; api.build(sys.argv[1])",
    "open_release": "import corpus_assets; corpus_assets.open_release(sys.argv[1] + '/releases/main')[0]",
}


def read_recipe(project: Path) -> dict[str, Any]:
    return YAML(typ="safe").load(project / "corpus.yaml")


def save_recipe(project: Path, recipe: dict[str, Any]) -> None:
    (project / "corpus.yaml").write_text(json.dumps(recipe, default=str))


def tighten(recipe: dict[str, Any]) -> None:
    next(iter(recipe["domains"].values()))["rules"]["too_short"]["min"] *= 2


def make(name: str, project: Path, data: Path) -> None:
    if name == "demo":
        corpus(project.parent, "demo", project, "--json")
        recipe = read_recipe(project)
        recipe["domains"]["chinese"]["rules"]["too_short"]["min"] = 125
    else:
        laws = "\n".join(record["text"] for record in records(data / "corpus/zh_laws.jsonl.zst"))
        lines = [line for line in dict.fromkeys(laws.split("\n")) if 20 <= len(line) <= 80]
        copies = range(8 if name == "million" else 0)
        recipe, _ = alone(project, [text for copy in copies for text in varied(lines, copy)][:_DOCUMENTS])
        if name == "partitions":
            recipe["sources"]["all"]["path"] = "days"
            for n in range(_PARTITIONS):
                write(project / f"days/2026-{1 + n // 28:02}-{1 + n % 28:02}.jsonl", lines[20 * n :][:20])
        recipe["domains"]["all"]["rules"] = {"too_short": {"min": 12}}
        save_recipe(project, recipe)
        corpus(project, "build", "--json")
        tighten(recipe)
    save_recipe(project, recipe)
    corpus(project, "build", "--json")


@contextmanager
def edited(project: Path, edit: Callable[[dict[str, Any]], object]) -> Iterator[None]:
    before, recipe = (project / "corpus.yaml").read_bytes(), read_recipe(project)
    edit(recipe)
    save_recipe(project, recipe)
    try:
        yield
    finally:
        (project / "corpus.yaml").write_bytes(before)


def commands(project: Path, out: Path) -> Iterator[tuple[str, Callable[[], Cost]]]:
    """The recipe may be edited while an entry is the current one, so each is run before the next is asked for."""
    command = partial(partial, corpus, project)
    last = "SELECT max(source_id) AS id FROM documents WHERE kept"
    doc = json.loads(corpus(project, "sql", last, "--json").output)[0]["id"]
    yield "--help", command("--help")
    yield "plan", command("plan")
    with edited(project, tighten):
        yield "plan, after an edit", command("plan")
        yield "preview", command("preview")
    yield "sql, a count", command("sql", "SELECT count(*) FROM documents WHERE kept")
    yield "sql, one text", command("sql", f"SELECT text FROM documents WHERE source_id = '{doc}'")
    yield "sql, five texts", command("sql", "SELECT text FROM documents WHERE kept LIMIT 5")
    yield "why", command("why", doc)
    yield "why --sample", command("why", "--sample", 7)
    yield "log", command("log")
    yield "diff", command("diff")
    yield "blame --doc", command("blame", "--doc", doc)
    yield "blame --metric", command("blame", "--metric", "tokens")
    yield "report", command("report")
    yield "export megatron", command("export", "megatron", "--to", out)
    yield "export jsonl", command("export", "jsonl", "--to", out)
    yield "sample", command("sample", 7)
    yield "restore", command("restore", "latest~1", "--to", out)
    yield "verify", command("verify")
    yield "gc", command("gc", "--json")
    yield "doctor", command("doctor")
    yield "labels health", command("labels", "health")
    with edited(project, lambda recipe: recipe.update(takedowns={"ids": [doc]})):
        yield "takedown", command("takedown")
    for name, script in _CALLS.items():
        yield name, partial(run, sys.executable, "-c", f"import sys; {script}", project)


def main() -> None:
    names = ["demo", "million", "partitions"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--projects", nargs="+", choices=names, default=names)
    parser.add_argument("--only", nargs="+", default=[""], metavar="COMMAND", help="the commands that start so")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the projects here, or use those already here")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    seconds: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = (options.keep or Path(scratch)).resolve(), Path(scratch) / "out"
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.projects:
            if not (folder / name).exists():
                make(name, folder / name, options.data)
            corpus(folder / name, "build", "--json")
            for label, work in commands(folder / name, out):
                if label.startswith(tuple(options.only)):
                    costs = []
                    for _ in range(options.runs):
                        shutil.rmtree(out, ignore_errors=True)
                        costs.append(work().cpu)
                    seconds.setdefault(label, []).append(min(costs))
    row("command", *options.projects)
    for label, found in seconds.items():
        row(label, *found)


if __name__ == "__main__":
    main()
