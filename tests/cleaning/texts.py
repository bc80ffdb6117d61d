"""Invented text with enough variety to fit a model on, and ways to judge a text without a project."""

import itertools
import random

import pyarrow as pa

from corpus_assets.cleaning.language import identify_languages
from corpus_assets.cleaning.sensitive import keywords
from corpus_assets.cleaning.shape import shape_signals

_COMMON_HAN = b"".join(bytes((lead, trail)) for lead in range(0xB0, 0xC4) for trail in range(0xA1, 0xFF)).decode("gbk")
_DRAW = random.Random(0)
_WORDS = ["".join(_DRAW.sample(_COMMON_HAN, _DRAW.choice((2, 2, 3)))) for _ in range(1200)]
_WEIGHTS = list(itertools.accumulate(1 / (rank + 30) for rank in range(len(_WORDS))))


def varied(seed, sentences=10):
    """An invented language in Han characters. It has words, so the order of its characters can be learnt."""
    draw = random.Random(str(seed))

    def clause():
        return "的".join("".join(draw.choices(_WORDS, cum_weights=_WEIGHTS, k=draw.randint(1, 4))) for _ in range(2))

    return "".join(f"{clause()}，{clause()}。" for _ in range(sentences))


def shuffled(text):
    return "".join(random.Random(0).sample(text, len(text)))


def column(*texts):
    return pa.chunked_array([texts], pa.large_string())


def signals(text):
    return pa.table(shape_signals(column(text), keywords(()))).to_pylist()[0]


def language(text, profile="prose"):
    return identify_languages(column(text), profile).to_pylist()[0]
