"""A whole `corpus build` beside datatrove, on the Chinese and English files.

Ours is the whole process and its workers, from an empty project. datatrove gets a random sample, and a free start.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from benchmarks.measure import corpus, corpus_files, peer_cost, recipe_for, records, row

_SAMPLE = 0.08


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", required=True, help="the Python of an environment with datatrove")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    files = corpus_files(options.data, "zh_", "en_")
    texts = [record["text"] for path in files for record in records(path)]
    sample = random.Random(0).sample(texts, int(_SAMPLE * len(texts)))
    size = sum(len(text.encode()) for text in texts) / 1e6
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        corpus(scratch, "demo", "warm", "--json")  # compiles the kernels, which happens once for an install
        costs = []
        for number in range(options.runs):
            (project := scratch / f"ours{number}").mkdir()
            (project / "corpus.yaml").write_text(json.dumps(recipe_for(files)))
            costs.append(corpus(project, "build", "--json"))
        sample_size, theirs = peer_cost(options.peer, sample, scratch)
    ours = sorted(costs, key=lambda cost: cost.cpu)[len(costs) // 2]
    row("tool", "MB", "CPU-seconds", "MB per CPU-second", "seconds", "largest process, MB")
    row("corpus build", size, ours.cpu, size / ours.cpu, ours.wall, round(ours.peak_mb))
    row("datatrove", sample_size, theirs, sample_size / theirs, "", "")
    row("ratio", "", "", size / ours.cpu / (sample_size / theirs), "", "")


if __name__ == "__main__":
    main()
