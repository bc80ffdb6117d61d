"""What each kind of change costs against a full build of the whole corpus.

After each change, train.bin is compared with that of a fresh build with the same pins.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import Cost, corpus, corpus_files, recipe_for, records, row, run
from corpus_assets.store.objects import file_digest

# Dagster's own start-up: its import, its storage, and one run of one asset that does nothing.
_EMPTY_RUN = """
import sys, dagster as dg
quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
dg.materialize([dg.asset(name="nothing")(lambda: None)], quiet, dg.DagsterInstance.from_config(sys.argv[1]))
"""


def edits(recipe: dict[str, Any], project: Path, data: Path) -> Iterator[str]:
    recipe["mixture"]["weights"]["code"] = 16
    yield "a weight"
    for domain, words in (("zh_technical", 300), ("law", 2000)):
        recipe["domains"][domain]["rules"] = {"too_short": {"min": words}}
        yield f"a threshold of {domain}"
    (project / "late").mkdir()
    late = records(data / "quality/zh_cold_train.jsonl.zst")[:5000]
    (project / "late/2026-03-01.jsonl").write_text("".join(json.dumps({"text": r["text"]}) + "\n" for r in late))
    recipe["sources"]["late"] = {"path": "late", "license": "own", "domain": "zh_wiki"}
    yield "a delivery of 5,000 posts"


def build(project: Path, recipe: dict[str, Any]) -> Cost:
    (project / "corpus.yaml").write_text(json.dumps(recipe))
    return corpus(project, "build", "--json")


def equals_fresh(project: Path) -> bool:
    fresh = project.with_name("fresh")
    shutil.rmtree(fresh, ignore_errors=True)
    shutil.copytree(project, fresh, ignore=shutil.ignore_patterns(".corpus", "releases", "catalog.duckdb"))
    corpus(fresh, "build", "--json")
    return file_digest(fresh / "releases/main/train.bin") == file_digest(project / "releases/main/train.bin")


def stored_mb(project: Path) -> float:
    return sum(path.stat().st_size for path in project.glob(".corpus/store/objects/*/*")) / 1e6


def changes(data: Path, scratch: Path, check: bool) -> None:
    (project := scratch / "project").mkdir()
    weights = {"law": 45, "zh_technical": 15, "zh_wiki": 4, "en_technical": 13, "en_web": 0.2, "code": 14, "maths": 4}
    recipe = recipe_for(corpus_files(data)) | {"mixture": {"weights": weights, "tokens": "80M"}}
    full = build(project, recipe)
    empty = [run(sys.executable, "-c", _EMPTY_RUN, project / ".corpus/dagster") for _ in range(3)]
    dagster = min(empty, key=lambda cost: cost.wall)
    row("change", "seconds", "share", "CPU-seconds", "share", "partitions redone", "store, MB", "equals fresh")
    row("Dagster's start-up", dagster.wall, "", dagster.cpu, "", "", "", "")

    def report(name: str, cost: Cost, same: object) -> None:
        redone = {key for keys in json.loads(cost.output)["recomputed"].values() for key in keys}
        wall = max(cost.wall - dagster.wall, 0) / (full.wall - dagster.wall)
        cpu = max(cost.cpu - dagster.cpu, 0) / (full.cpu - dagster.cpu)
        row(name, cost.wall, f"{wall:.0%}", cost.cpu, f"{cpu:.0%}", len(redone), stored_mb(project), same)

    report("full build", full, "")
    report("none", build(project, recipe), "")
    for name in edits(recipe, project, data):
        report(name, build(project, recipe), equals_fresh(project) if check else "")


def partitions(data: Path, scratch: Path, counts: list[int]) -> None:
    problems = records(data / "corpus/math_gsm8k_train.jsonl.zst")
    row("partitions", "first build, seconds", "build with nothing to do, seconds")
    for count in counts:
        (project := scratch / f"partitions{count}").mkdir()
        for place in range(count):
            name = f"{2000 + place // 336}-{1 + place // 28 % 12:02}-{1 + place % 28:02}.jsonl"
            (project / name).write_text("".join(json.dumps(record) + "\n" for record in problems[3 * place :][:3]))
        source = {"maths": {"path": "*.jsonl", "license": "own"}}
        recipe = {"tokenizer": "openai-community/gpt2", "sources": source, "domains": {"maths": {"profile": "math"}}}
        row(count, build(project, recipe).wall, min(corpus(project, "build").wall for _ in range(5)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--check", action="store_true", help="compare with fresh builds")
    parser.add_argument("--partitions", type=int, nargs="+", help="instead, time projects with this many partitions")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        corpus(Path(name), "demo", "warm", "--json")
        if options.partitions:
            partitions(options.data, Path(name), options.partitions)
        else:
            changes(options.data, Path(name), options.check)


if __name__ == "__main__":
    main()
