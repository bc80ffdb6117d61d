"""Masking: recall on planted identifiers, masks on public text, names, and speed, beside stock Presidio.

`--hits` prints every hit on the public text, to be read. `--large` adds WikiGold, which needs the `models` extra.
"""

import argparse
import functools
import logging
import random
import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from benchmarks.measure import corpus_files, cpu_seconds, records, row
from benchmarks.planted import KINDS, planted
from corpus_assets.errors import CorpusError
from corpus_assets.privacy.masking import find, mask, mask_texts, settings_of
from corpus_assets.recipe.pii import Pii

_PUBLIC = ("zh_laws", "zh_wiki", "zh_hant", "math_")
_STOCK_KINDS = [
    *("PHONE_NUMBER", "EMAIL_ADDRESS", "CREDIT_CARD", "IP_ADDRESS"),
    *("IBAN_CODE", "US_SSN", "US_PASSPORT", "US_BANK_NUMBER"),
]
_STOCK_BYTES = 400_000


@functools.cache
def _stock_engine() -> Any:
    """Presidio's own recognisers for these kinds, without a spaCy model and with its suffix list offline."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NoOpNlpEngine

    logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    return AnalyzerEngine(nlp_engine=NoOpNlpEngine(models=[{"lang_code": "en", "model_name": "none"}]))


def _stock(text: str) -> list[Any]:
    return list(_stock_engine().analyze(text, "en", entities=_STOCK_KINDS))


def _texts(path: Path) -> list[str]:
    return [record["text"] for record in records(path)]


def _sample(texts: list[str]) -> list[str]:
    """Stock Presidio is too slow for all of the text."""
    chosen, size = [], 0
    for text in random.Random(0).sample(texts, len(texts)):
        chosen.append(text[:50_000])
        if (size := size + len(chosen[-1].encode())) > _STOCK_BYTES:
            break
    return chosen


def _megabytes(texts: list[str]) -> float:
    return sum(len(text.encode()) for text in texts) / 1e6


def recall(count: int, seed: int) -> None:
    row("Kind", "masked whole, %", "stock Presidio, %")
    for kind in KINDS:
        cases = list(planted(kind, count, seed))
        masked = mask_texts(pa.array(case.text for case in cases)).to_pylist()
        ours = sum(
            bool(re.fullmatch(rf"{re.escape(case.before)}\[[A-Z_]+\]{re.escape(case.after)}", text))
            for case, text in zip(cases, masked, strict=True)
        )
        stock = sum(
            any(hit.start <= len(case.before) and hit.end >= len(case.before + case.value) for hit in _stock(case.text))
            for case in cases
        )
        row(kind, 100 * ours / count, 100 * stock / count)


def public_text(data: Path, show: bool) -> None:
    row("File", "MB", "masks", "masks per MB", "stock Presidio per MB, on a sample")
    for path in corpus_files(data, *_PUBLIC):
        texts = _texts(path)
        hits = [(place, hit) for place, found in find(pa.array(texts), settings_of()).hits.items() for hit in found]
        masks = sum(map(len, mask(pa.array(texts), settings_of())["masks"].to_pylist()))  # with the repeats of a hit
        stock = sum(len(_stock(text)) for text in _sample(texts)) / _megabytes(_sample(texts))
        row(path.name.partition(".")[0], _megabytes(texts), masks, masks / _megabytes(texts), stock)
        for place, hit in hits if show else ():
            around = texts[place].encode()[max(hit.start - 45, 0) : hit.end + 30].decode(errors="ignore")
            print(f"    {hit.kind} {hit.value!r} in {around!r}")


def names(data: Path, large: bool) -> None:
    """A name counts only if both its ends are right."""
    row("Names", "precision", "recall", "F1")
    for name, split in (("zh_weibo", None), ("zh_weibo", "test"), *[("en_wikigold", None)] * large):
        cases = [case for case in records(data / "ner" / f"{name}.jsonl.zst") if not split or case["split"] == split]
        try:
            hits = find(pa.array(case["text"] for case in cases), settings_of(Pii(names="all"))).hits
        except CorpusError as error:
            row(name, error, "", "")
            continue
        found = {(place, hit.start, hit.end) for place, some in hits.items() for hit in some if hit.kind == "NAME"}
        gold = {
            (place, *(len(case["text"][: span[end]].encode()) for end in ("start", "end")))
            for place, case in enumerate(cases)
            for span in case["spans"]
            if span["type"] == "PER"
        }
        right = len(found & gold)
        figures = (right / len(found), right / len(gold), 2 * right / (len(found) + len(gold)))
        row(f"{name}, {split or 'all'}", *(f"{figure:.3f}" for figure in figures))


def speed(data: Path) -> None:
    row("Masking and rescan", "MB per CPU-second", "stock Presidio, on a sample", "ratio")
    for language in ("zh", "en"):
        texts = [text for path in corpus_files(data, f"{language}_") for text in _texts(path)]
        column, sample = pa.array(texts, pa.large_string()), _sample(texts)
        ours = _megabytes(texts) / cpu_seconds(functools.partial(mask, column, settings_of()))
        stock = _megabytes(sample) / cpu_seconds(lambda sample=sample: [*map(_stock, sample)])
        row(language, ours, stock, ours / stock)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("recall", "public", "names", "speed"))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--hits", action="store_true")
    parser.add_argument("--large", action="store_true")
    given = parser.parse_args()
    parts = {
        "recall": lambda: recall(500, given.seed),
        "public": lambda: public_text(given.data, given.hits),
        "names": lambda: names(given.data, given.large),
        "speed": lambda: speed(given.data),
    }
    for name, part in parts.items():
        if given.only in (None, name):
            part()
            print()


if __name__ == "__main__":
    main()
