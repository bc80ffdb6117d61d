"""The language of each document. Code is set apart first, and a model sees only what script counts leave open."""

import functools
from typing import Any

import polars as pl
import pyarrow as pa

from corpus_assets.recipe.rules import Profile

_COLUMNS = ["language", "language_score"]
_SAMPLE = 300
_CHINESE = {"wuu": "zh", "yue": "zh"}


def identify_languages(texts: pa.ChunkedArray, profile: Profile) -> pa.Table:
    """Each text's ISO 639 code and a score from 0 to 1."""
    if profile == "code":
        return pa.table([["code"] * len(texts), [1.0] * len(texts)], _COLUMNS)
    text = pl.Series(texts)
    middle = text.str.slice((text.str.len_chars() - _SAMPLE).clip(0) // 2, _SAMPLE)
    head = text.str.slice(0, 4 * _SAMPLE) + middle
    chinese = head.str.count_matches(r"\p{Han}") > head.str.count_matches(r"[A-Za-z]+|\p{Hiragana}|\p{Hangul}")
    chinese &= ~head.str.contains(r"\p{Hiragana}{2}")
    found = [("zh", 1.0) if sure else _model().classify(sample) for sure, sample in zip(chinese, middle, strict=True)]
    languages = [_CHINESE.get(language, language) for language, _ in found]
    return pa.table([languages, [round(score, 3) for _, score in found]], _COLUMNS)


@functools.cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
