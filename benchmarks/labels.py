"""Label sets and health: a million votes, the accuracy of Dawid–Skene, and health's share of a build."""

import argparse
import gc
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import corpus, corpus_files, recipe_for, records, row
from benchmarks.stages import make
from corpus_assets.labeling.stages import TASK_STAGES
from corpus_assets.labeling.task import Task
from corpus_assets.recipe.labels import LabelSet

# Items, labels, annotators, votes an item, the two shapes of the Beta law of skill, and how unevenly work is shared.
CROWDS = {
    "12 uneven annotators, 3 labels": (3000, 3, 12, 5, (2, 2), 0),
    "a long tail of 400, 2 labels": (2000, 2, 400, 5, (2, 2), 1),
    "a long tail of 200, 10 labels": (2000, 10, 200, 4, (2, 1.5), 1),
    "1,000 with 6 votes each, 4 labels": (2000, 4, 1000, 3, (4, 2), 0),
    "10 equal annotators, 3 labels": (3000, 3, 10, 3, (700, 300), 0),
}


def simulate(
    items: int, labels: int, annotators: int, each: int, skill: tuple[float, float], tail: float, seed: int = 0
) -> pl.DataFrame:
    """An annotator knows the answer with some probability, and otherwise guesses with a bias of their own."""
    draw = np.random.default_rng(seed)
    truth = draw.choice(labels, items, p=draw.dirichlet([4] * labels))
    urge = draw.gumbel(size=(items, annotators)) - tail * np.log(np.arange(1, annotators + 1))
    who, item = np.argpartition(-urge, each)[:, :each].ravel(), np.repeat(np.arange(items), each)
    biases = draw.dirichlet([2] * labels, annotators).cumsum(axis=1)
    guess = (draw.random(len(who))[:, None] > biases[who, :-1]).sum(axis=1)
    label = np.where(draw.random(len(who)) < draw.beta(*skill, annotators)[who], truth[item], guess)
    return pl.DataFrame({"item": item, "annotator": who, "label": label, "gold": truth[item]}).cast(pl.String)


def accuracies(path: Path, votes: pl.DataFrame) -> list[float]:
    found = []
    for method in ("majority", "dawid_skene"):
        labels = Task("crowd", LabelSet.model_validate({"path": str(path), "method": method})).table("labels")
        both = labels.join(votes.select("item", "gold").unique(), on="item")
        found.append(100 * float((both["label"] == both["gold"]).sum()) / len(both))
    return found


def accuracy(data: Path, root: Path) -> None:
    row("votes", "majority, % right", "Dawid–Skene, % right")
    row(*["---"] * 3)
    for name, shape in CROWDS.items():
        runs = []
        for seed in range(5):
            (votes := simulate(*shape, seed=seed)).write_csv(root / "crowd.csv")
            runs.append(accuracies(root / "crowd.csv", votes))
        row(name, *np.mean(runs, axis=0).tolist())
    path = data / "labels" / "hatecheck_votes.jsonl.zst"
    row("HateCheck", *accuracies(path, pl.DataFrame(records(path))))
    found = Task("hatecheck", LabelSet.model_validate({"path": str(path)})).table("agreement")
    print("\nHateCheck:", ", ".join(f"{metric} {value:.4f}" for metric, value in found["metric", "value"].rows()), "\n")


def speed(data: Path, root: Path) -> None:
    votes = simulate(200_000, 4, 40, 5, (9, 1), 0).drop("gold")
    day = pl.date(2026, 3, 1) + pl.duration(days=pl.int_range(pl.len()) // 20_000)
    votes.with_columns(time=day, batch=pl.int_range(pl.len()) // 100_000).write_csv(root / "votes.csv")
    recipe = recipe_for(corpus_files(data, "en_c4")) | {"labels": {"crowd": {"path": "votes.csv"}}}
    (root / "corpus.yaml").write_text(json.dumps(recipe))
    row("a million votes in CSV", "CPU-seconds")
    row(*["---"] * 2)
    costs = {stage.name: make(root, stage.name)[0] for stage in TASK_STAGES}
    for name, cost in (*costs.items(), ("all label stages", sum(costs.values()))):
        row(name, cost)
    row("`corpus labels`, with start-up", corpus(root, "labels", "--json").cpu)
    print()


def health(data: Path, root: Path, large: bool) -> None:
    files = (
        corpus_files(data)
        if large
        else corpus_files(data, "zh_wiki", "zh_tidb", "en_c4", "en_python", "code_go", "math_h")
    )
    (root / "corpus.yaml").write_text(json.dumps(recipe_for(files)))
    started = time.process_time()
    make(root, "raw", "extracted", "signals", "excerpts", "tokens", "selection")
    costs = {name: make(root, name)[0] for name in ("health", "topics")}
    unused = make(root, "labeled", *(stage.name for stage in TASK_STAGES))[0]
    make(root, "release")
    whole = time.process_time() - started
    row("stage", "CPU-seconds", "% of a build in one process, less Dagster")
    row(*["---"] * 3)
    for name, cost in (*costs.items(), ("label stages, unused", unused), ("the whole build", whole)):
        row(name, cost, 100 * cost / whole)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("accuracy", "speed", "health"))
    parser.add_argument("--large", action="store_true", help="Measure health on the whole corpus.")
    given = parser.parse_args()
    gc.set_threshold(200_000, 20, 100)  # as the command does
    parts = {"accuracy": accuracy, "speed": speed, "health": lambda data, root: health(data, root, given.large)}
    for name, part in parts.items():
        if given.only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                part(given.data.resolve(), Path(folder))


if __name__ == "__main__":
    main()
