"""Main-text F1 and speed on labelled pages, beside trafilatura's default setting.

python -m benchmarks.pages DATA_FOLDER
"""

import argparse
import re
import tarfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import pyarrow as pa
import trafilatura

from benchmarks.measure import records, row
from corpus_assets.intake.decoding import decode
from corpus_assets.intake.pages import Unfit, read_page

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def f1(found: str, gold: str) -> float:
    """Of lower-cased 4-word shingles, a Han character counting as a word."""
    ours, theirs = _shingles(found), _shingles(gold)
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return {tuple(words[start : start + 4]) for start in range(max(len(words) - 3, bool(words)))}


def labelled_pages(data: Path) -> dict[str, list[tuple[str, str]]]:
    """The markup and the main text of each page, by set."""
    files = {}
    for path in sorted((data / "html").glob("*.tar.zst")):
        with tarfile.open(fileobj=pa.input_stream(str(path)), mode="r|") as archive:
            files |= {entry.name: archive.extractfile(entry).read() for entry in archive if entry.isfile()}
    sets = defaultdict(list)
    for page in records(data / "html/gold.jsonl.zst"):
        name = page["set"] if page["set"] == "zyte" else f"{page['set']}, {page['script']}"
        sets[name].append((decode(files[page["file"]]), page["text"]))
    return sets


def ours(markup: str) -> str:
    try:
        return read_page(markup).text
    except Unfit:
        return ""


def score(extract: Callable[[str], str | None], pages: list[tuple[str, str]]) -> tuple[str, float]:
    extract(pages[0][0])
    started = time.process_time()
    found = [extract(markup) or "" for markup, _ in pages]
    speed = sum(len(markup.encode()) for markup, _ in pages) / 1e6 / (time.process_time() - started)
    return f"{mean(f1(text, gold) for text, (_, gold) in zip(found, pages, strict=True)):.3f}", speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    row("Set", "Pages", "F1", "MB/CPU-s", "trafilatura F1", "trafilatura MB/CPU-s", "Speed ratio")
    row(*["---"] * 7)
    for name, pages in labelled_pages(parser.parse_args().data).items():
        mine, peer = score(ours, pages), score(trafilatura.extract, pages)
        row(name, len(pages), *mine, *peer, mine[1] / peer[1])


if __name__ == "__main__":
    main()
