"""A million log lines, and the proxy's speed. With `--large`, a whole experiment on the corpus."""

import argparse
import importlib.util
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import corpus, corpus_files, recipe_for, row
from corpus_assets.project import Project
from corpus_assets.training.logs import read_log
from corpus_assets.training.tuning.experiment import Experiment
from corpus_assets.training.tuning.options import Options

_FORMS = {
    "plain.log": ("", "step {} | loss overall: {:.3f} | web: {:.3f} | code: {:.3f} | lr: 3e-4\n"),
    "records.jsonl": ("", '{{"step": {}, "loss": {:.3f}, "web": {:.3f}, "code": {:.3f}}}\n'),
    "table.csv": ("step,loss,web,code\n", "{},{:.3f},{:.3f},{:.3f}\n"),
}


def build(project: Path, files: list[Path]) -> None:
    recipe = recipe_for(files) | {"tokenizer": None}
    recipe["mixture"] = {"validation": 0.05, "tokens": "5M", "sequence_length": 1024}
    (project / "corpus.yaml").write_text(json.dumps(recipe))
    corpus(project, "build", "--json")


def logs(project: Path, lines: int) -> None:
    steps = np.arange(1, lines + 1)
    losses = (2 + 5 * steps[:, None] ** -0.3 + np.random.default_rng(0).normal(0, 0.02, (lines, 3))).T.tolist()
    row("log", "lines", "CPU-seconds to read", "CPU-seconds of `corpus runs add`")
    for name, (head, form) in _FORMS.items():
        (project / name).write_text(head + "".join(map(form.format, steps.tolist(), *losses)))
        started = time.process_time()
        read_log(project / name)
        reading = time.process_time() - started
        row(name, f"{lines:,}", reading, corpus(project, "runs", "add", name, "--snapshot", "latest", "--json").cpu)


def proxy(project: Path) -> None:
    from corpus_assets.training.tuning.proxy import Proxy

    experiment = Experiment(Project.open(project), Options(tokens="60k", scored="1k"))
    (pool,), weights = experiment.pools, dict.fromkeys(experiment.stats["domains"], 1.0)
    row("model", "device", "tokens a second", "tokens a CPU-second", "waiting for data")
    Proxy(threads=1)(pool.trial(weights, "tiny", 0, "select"))  # PyTorch loads much of itself on first use
    for size in ("tiny", "small"):
        model, started, cpu = Proxy(threads=1), time.perf_counter(), time.process_time()
        trial = pool.trial(weights, size, 0, "select")
        drawing = time.perf_counter() - started
        model(trial)
        rates = (model.tokens / seconds for seconds in (model.seconds + drawing, time.process_time() - cpu))
        waiting = (model.waiting + drawing) / (model.seconds + drawing)
        row(size, model.device, *(f"{rate:,.0f}" for rate in rates), f"{waiting:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--large", nargs="?", const="2M", metavar="TOKENS", help="the tokens of each trial")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        if options.large:
            build(project, corpus_files(options.data))
            print(corpus(project, "tune", "--tokens", options.large, "--confirm", "small").output)
            return
        build(project, corpus_files(options.data, "zh_wiki", "en_c4", "code_js", "math_hott"))
        logs(project, 1_000_000)
        if importlib.util.find_spec("torch"):
            proxy(project)
        else:
            print("PyTorch is not installed, so the proxy was not timed.")


if __name__ == "__main__":
    main()
