"""The speed of each part of cleaning, in MB of text per CPU-second, on English and on Chinese."""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.measure import corpus_files, cpu_seconds, records, row, run
from corpus_assets.cleaning.boilerplate import unwanted, without_lines
from corpus_assets.cleaning.code import code_signals
from corpus_assets.cleaning.language import identify_languages
from corpus_assets.cleaning.linear import LinearModel
from corpus_assets.cleaning.ngrams import NgramModel
from corpus_assets.cleaning.presets import preset_signals
from corpus_assets.cleaning.sensitive import keywords
from corpus_assets.cleaning.shape import shape_signals
from corpus_assets.cleaning.syntax import syntax_errors
from corpus_assets.engine.build import Build
from corpus_assets.engine.survey import Survey
from corpus_assets.engine.targets import Targets
from corpus_assets.project import Project
from corpus_assets.recipe.cleaning import EntryList
from corpus_assets.stage.compute import Inline
from corpus_assets.store.views import connect

_PEER = """
import json, sys, time
from datatrove.data import Document
from datatrove.pipeline.filters import GopherQualityFilter, GopherRepetitionFilter
from datatrove.pipeline.filters import gopher_quality_filter as quality, gopher_repetition_filter as repetition
import re
quality.split_into_words = repetition.split_into_words = lambda text, language=None: re.findall(
    r"[\\u4e00-\\u9fff]|[^\\W\\u4e00-\\u9fff]+|[^\\w\\s]", text)
texts, filters = json.load(open(sys.argv[1])), (GopherRepetitionFilter(), GopherQualityFilter())
started = time.process_time()
for text in texts:
    for one in filters:
        one.filter(Document(text, "0"))
print(time.process_time() - started)
"""


def column(texts: list[str]) -> pa.ChunkedArray:
    return pa.chunked_array([texts], pa.large_string())


def head(texts: pa.ChunkedArray, size: int) -> pa.ChunkedArray:
    sizes = np.cumsum([len(text.encode()) for text in texts[:5000].to_pylist()])
    return column(texts[: np.searchsorted(sizes, size) + 1].to_pylist())


def speed(work: Callable[[pa.ChunkedArray], object], texts: pa.ChunkedArray) -> float:
    return texts.nbytes / 1e6 / cpu_seconds(lambda: work(texts))


def whole(texts: pa.ChunkedArray) -> tuple[float, float]:
    """Language and the stages from `text` to `eligible`, through the store: without fitting the pins, and with it."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts.to_pylist()))
        (root / "corpus.yaml").write_text("sources: {a: {path: a.jsonl, license: own}}")
        build = Build(Survey(Project.open(root)), Inline(), connect)
        build.run(Targets(["extracted"]))
        started = time.process_time()
        build.run(Targets(["templates", "ngrams", "classifiers"]))
        fitted = time.process_time()
        identify_languages(texts, "prose")
        build.run(Targets(["eligible"]))
        ended = time.process_time()
        return texts.nbytes / 1e6 / (ended - fitted), texts.nbytes / 1e6 / (ended - started)


def peer(python: str, texts: pa.ChunkedArray) -> float:
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(texts.to_pylist(), file)
        file.flush()
        return texts.nbytes / 1e6 / float(run(python, "-c", _PEER, file.name).output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", help="a Python that has datatrove")
    options = parser.parse_args()
    sets = []
    for starts in (("en_",), ("zh_wiki", "zh_hant", "zh_tidb", "zh_oiwiki", "zh_d2l"), ("math_gsm8k",)):
        texts = [record["text"] for path in corpus_files(options.data, *starts) for record in records(path)]
        sets.append(column(random.Random(0).sample(texts, len(texts))))
    row("Part, MB per CPU-second", "English", "Chinese", "Short documents")

    def measure(name: str, work: Callable[[pa.ChunkedArray], object], size: int | None = None) -> list[float]:
        speeds = [speed(work, head(texts, size) if size else texts) for texts in sets]
        row(name, *speeds)
        return speeds

    for texts in sets:  # so that compiling and imports are left out
        whole(head(texts, 2_000_000))
    pinned, first = zip(*map(whole, sets), strict=True)
    row("All default cleaning under `prose`", *pinned)
    row("The same in a first build, which also fits the pins", *first)
    measure("Language", lambda texts: identify_languages(texts, "prose"))
    for count in (0, 10_000):
        phrases = EntryList(items=tuple(f"follow channel {n} for more" for n in range(count)))
        lines = unwanted(("anywhere", "prose"), phrases, EntryList(), ())
        measure(f"Boilerplate, with {count:,} more phrases", lambda texts, lines=lines: without_lines(texts, lines))
    ours = measure("Signals and keywords", lambda texts: shape_signals(texts, keywords(())))
    measure("Fitting an n-gram model", NgramModel.fit, 1_000_000)
    row("Perplexity", *(speed(NgramModel.fit(head(texts, 1_000_000)).score, texts) for texts in sets))
    classifier = LinearModel.fit(column(sets[0][:50].to_pylist() + sets[1][:50].to_pylist()), np.repeat([0.0, 1.0], 50))
    measure("A trained classifier", classifier.score, 5_000_000)
    measure("The presets' signals", lambda texts: preset_signals(texts, column(["en"] * len(texts))), 1_000_000)
    if options.peer:
        theirs = [peer(options.peer, head(texts, 500_000)) for texts in sets]
        row("datatrove's Gopher filters, with a regex word splitter", *theirs)
        row("Signals and keywords, times datatrove", *(a / b for a, b in zip(ours, theirs, strict=True)))
    row("Code, MB per CPU-second", "Generated and minified", "Syntax")
    for path in corpus_files(options.data, "code_"):
        files = random.Random(0).sample(records(path), 300)
        texts, names = column([file["text"] for file in files]), [file["path"] for file in files]
        table = pa.table({"text": texts, "meta": ["{}"] * len(files), "source_file": names})
        row(path.name.partition(".")[0], speed(code_signals, texts), speed(lambda _, t=table: syntax_errors(t), texts))


if __name__ == "__main__":
    main()
