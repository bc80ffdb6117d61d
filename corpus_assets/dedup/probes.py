"""Turns evaluation items into what is looked for.

A target is a question with its answer and options, or a text that an item quotes. A probe is a set of n-grams, enough
of which close together make a document worth comparing with a target at that place.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from corpus_assets.dedup.containment import GRAM
from corpus_assets.dedup.eval_items import Item, read_items, unusable
from corpus_assets.dedup.grams import Arrays, filter_of, grams_at, put_arrays, units_of
from corpus_assets.dedup.groups import Numbers, firsts, ranges, runs, stable_order
from corpus_assets.recipe.dedup import EvalSet
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.tables import put_table

_HALF_WORDS = re.compile(r"[\d\u3040-\u30ff\u3400-\u9fff]+")
_POINTS_AT_OPTIONS = re.compile(r"下列|以下|下面|下述|following|of these", re.IGNORECASE)
_ASKS = re.compile(r"[?？]|下列|以下|下面|下述|哪|什么|什麼|如何|是否|请问|following|which", re.IGNORECASE)
_CODE = re.compile(r"^\s*(?:def|class|function|func|fn|const|public|#include|import) ", re.MULTILINE)
_JOINING = re.compile(r"(?<=[A-Za-z])[^\w\s]+(?=[A-Za-z])")
_PUNCTUATION = re.compile(r"[^\w\s]+")
_QUOTATION = re.compile(r'[“「『"]([^“”「」『』"]{20,})[”」』"]')
# Sizes in units.
_LONG = 20
_ANSWER_CHARACTERS = 400
# An n-gram in more probes than this is a turn of phrase, and is left out of those that have rarer ones.
_CROWD = 32


@dataclass(frozen=True)
class _Target:
    eval: str
    item: Item
    number: int
    """The item's place among all."""
    texts: tuple[str, ...]
    """The question, the answer and the options."""
    quotation: bool
    code: bool


@dataclass(frozen=True)
class _Probe:
    target: int
    texts: list[str]
    """Its n-grams come from these."""
    reach: int
    """How far from an n-gram the question may be; 0 if the n-grams are the question's own."""
    needed: int


def build_index(store: Store, evals: Mapping[str, EvalSet]) -> Output:
    items = {name: read_items(name, evals[name]) for name in sorted(evals)}
    named = [(name, item) for name in items for item in items[name]]
    targets = [target for number, (name, item) in enumerate(named) for target in _targets(name, item, number)]
    units, bounds = units_of([text for target in targets for text in target.texts])
    parts = np.cumsum([0, *(len(target.texts) for target in targets)])
    sizes = [lengths[start:end] for lengths in [np.diff(bounds).tolist()] for start, end in pairwise(parts.tolist())]
    wording = [
        (target.eval, units[bounds[at] : bounds[at + 1]].tobytes()) for target, at in zip(targets, parts, strict=False)
    ]
    askings = Counter(
        asked for asked, _ in {*zip(wording, ((t.item.answer, t.item.options) for t in targets), strict=True)}
    )
    # A question that comes with three different sets of options or answers is a stock one.
    stock = [askings[asked] > 2 and not target.quotation for asked, target in zip(wording, targets, strict=True)]
    alone = [not common and _distinctive(t, own) for t, own, common in zip(targets, sizes, stock, strict=True)]
    probes = [
        probe for place, target in enumerate(targets) for probe in _probes(place, target, sizes[place], alone[place])
    ]
    sought = {targets[probe.target].number for probe in probes if not targets[probe.target].quotation}
    usable = Counter(named[number][0] for number in sought)
    for name in items:
        if not usable[name]:
            advice = f"Its questions are too short to recognise: name `evals.{name}.options` or `evals.{name}.answer`."
            raise unusable(name, evals[name], advice)
    facts = {
        "eval": [target.eval for target in targets],
        "item": [target.item.name for target in targets],
        "quotation": [target.quotation for target in targets],
        "number": [target.number for target in targets],
        "alone": alone,
        "code": [target.code for target in targets],
        "asks": [not target.item.options or bool(_ASKS.search(target.texts[0])) for target in targets],
        # "All of the above" after a stock question could belong to any item.
        "telling_answer": [
            own[1] >= (GRAM if common or target.item.options else 1)
            for target, own, common in zip(targets, sizes, stock, strict=True)
        ],
    }
    files = put_arrays(store, {"units": units, "bounds": bounds, "parts": parts, **_postings(probes)})
    counts = {name: {"items": len(own), "usable": usable[name]} for name, own in items.items()}
    return Output({**files, "targets": put_table(store, pa.table(facts))}, {"evals": counts})


def _targets(name: str, item: Item, number: int) -> Iterator[_Target]:
    rest, code = (item.answer[:_ANSWER_CHARACTERS], *item.options), bool(_CODE.search(item.question))
    yield _Target(name, item, number, (item.question, *rest), False, code)
    # Stripping punctuation runs words together, as in `Ben's` and `f(x)`, so that form is looked for too.
    if _JOINING.search(item.question):
        yield _Target(name, item, number, (_PUNCTUATION.sub("", item.question), *rest), False, code)
    # A worked solution is the item's own text, and quotes nothing.
    answer = "" if "=" in item.answer or "\\" in item.answer else item.answer
    for text in dict.fromkeys((item.passage, answer, *item.options, *_QUOTATION.findall(item.question))):
        if len(text) >= _LONG and not code:
            yield _Target(name, item, number, (text, ""), True, False)


def _distinctive(target: _Target, sizes: list[int]) -> bool:
    """Whether the question counts without its options or answer. A Han character or a digit is half a word."""
    question, size = target.texts[0], sizes[0]
    if size >= 2 * _LONG or target.quotation:
        return size >= _LONG
    words = size - sum(map(len, _HALF_WORDS.findall(question))) / 2
    if any(sizes[2:]):  # options such as `①③` hold no word, and cannot help
        return words >= (_LONG if _POINTS_AT_OPTIONS.search(question) else 10)
    formula = size >= GRAM and bool(re.search(r"\d|\\[a-z]", question))
    return formula or words >= (_LONG if _POINTS_AT_OPTIONS.search(question) else 8)


def _probes(place: int, target: _Target, sizes: list[int], alone: bool) -> Iterator[_Probe]:
    question, answer, *options = target.texts
    asked, answered, offered = sizes[0], sizes[1], sum(sizes[2:])
    if alone:
        grams = asked - GRAM + 1
        yield _Probe(place, [question], 0, max(min(grams * 35 // 100, grams - 7), 1))
    if target.quotation or not asked or (alone and asked >= _LONG):
        return
    if options and asked + offered >= GRAM + 3:
        # Options may come in any order, so each is tried as the first.
        texts = [" ".join(options), *(f"{question} {option}" for option in options)]
        yield _Probe(place, texts, asked + offered, max((offered - (GRAM - 1) * len(options)) // 4, 1))
    if answered and asked + answered >= GRAM + 1:
        yield _Probe(place, [f"{question} {answer}"], asked + answered, max((answered - GRAM) // 4, 1))


def _postings(probes: list[_Probe]) -> Arrays:
    """The sorted n-grams, the probe and the offset of each, and for each probe its target, reach and needed hits."""
    units, bounds = units_of([text for probe in probes for text in probe.texts])
    counts = np.maximum(np.diff(bounds) - GRAM + 1, 0)
    places = ranges(bounds[:-1], counts)
    owners: Numbers = np.arange(len(probes)).repeat([len(probe.texts) for probe in probes]).repeat(counts)
    grams, figures = grams_at(units, places, GRAM)
    order = np.flatnonzero(~figures | (np.bincount(owners, ~figures, len(probes)) == 0)[owners])
    order = order[stable_order(grams[order])]
    order = order[firsts(grams[order]) | firsts(owners[order])]
    crowds = runs(firsts(grams[order]).cumsum())[1]
    rarest = np.full(len(probes), len(grams))
    np.minimum.at(rarest, owners[order], crowds)
    order = order[crowds <= np.maximum(rarest[owners[order]], _CROWD)]
    table = np.array([(probe.target, probe.reach, probe.needed) for probe in probes])
    left = np.bincount(owners[order], minlength=len(probes))
    table[:, 2] = np.minimum(table[:, 2], np.maximum(left * 35 // 100, 1))
    postings = np.column_stack([owners[order], (places - bounds[:-1].repeat(counts))[order]]).astype(np.int32)
    return {"grams": grams[order], "bits": filter_of(grams[order]), "postings": postings, "probes": table}
