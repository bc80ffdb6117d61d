"""Fits a domain's language models and their cut-offs, and scores with them. None is applied to another language."""

import functools
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.cleaning import hub
from corpus_assets.cleaning.ngrams import NgramModel
from corpus_assets.cleaning.stages import LanguageModelSettings
from corpus_assets.recipe.cleaning import ModelName
from corpus_assets.recipe.languages import CODE, UNKNOWN
from corpus_assets.stage.sample import Sample
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.tables import put_table, read_table

Scores = NDArray[np.float64]

_SAMPLE_BYTES, _SAMPLE_CHARACTERS, _MOST_LANGUAGES = 800_000, 1200, 4
# With less text or variety than this, a model would take what it has not seen for junk.
_LEAST_DOCUMENTS, _LEAST_BYTES, _LEAST_NGRAMS, _LEAST_GAIN = 50, 60_000, 2000, 1.0
_LEAST_HELD_OUT, _CAUSAL_DOCUMENTS = 100, 200
_RANKS = np.linspace(0, 1, 41)
_CLAUSE_MARKS = "，。；：？！、,"


def pin_language_models(*, sample: Sample, settings: LanguageModelSettings) -> Output:
    count = sum(shard.outputs["extracted"].stats["documents"] for shard in sample.shards)
    model = settings.perplexity.model if settings.perplexity.enabled else None
    if not model and (count < _LEAST_DOCUMENTS or sample.size < _LEAST_BYTES):
        return Output({})
    documents = sample.documents("language", size=_SAMPLE_BYTES, longest=_SAMPLE_CHARACTERS)
    counts = pc.value_counts(documents["language"]).to_pylist()
    named = [entry["values"] for entry in sorted(counts, key=lambda entry: (-entry["counts"], entry["values"]))]
    revision = hub.revision_of(model) if model else ""
    files, languages = {}, {}
    for language in [name for name in named if name not in (CODE, UNKNOWN)][:_MOST_LANGUAGES]:
        texts = pa.chunked_array(pc.unique(documents["text"].filter(pc.equal(documents["language"], language))))
        if model:
            bits = hub.causal_bits(model, revision, texts[:_CAUSAL_DOCUMENTS])
            languages[language] = _cut_offs(bits, bits)
        elif fitted := _fit(texts):
            files[f"{language}.parquet"] = put_table(sample.store, fitted[0].to_table())
            languages[language] = fitted[1]
    return Output(files, {"languages": languages} | ({"revision": revision} if model else {}))


def _fit(texts: pa.ChunkedArray) -> tuple[NgramModel, dict[str, Any]] | None:
    """Cut-offs come from text that the model has not seen, unless the sample is most of the domain anyway."""
    if len(texts) < _LEAST_DOCUMENTS or pc.sum(pc.binary_length(texts)).as_py() < _LEAST_BYTES:
        return None
    held_out = len(texts) // 4 if len(texts) >= 4 * _LEAST_HELD_OUT else 0
    model = NgramModel.fit(texts[held_out:])
    written, scrambled = model.score(texts[: held_out or None])
    told = ~np.isnan(written)
    if len(model.keys) < _LEAST_NGRAMS or told.sum() < _LEAST_DOCUMENTS // 2:
        return None
    if np.median((scrambled - written)[told]) < _LEAST_GAIN:
        return None
    return model, _cut_offs(written, scrambled)


def _cut_offs(bits: Scores, reference: Scores) -> dict[str, Any]:
    """None are set from a handful of documents."""
    if np.count_nonzero(~np.isnan(bits)) < _LEAST_DOCUMENTS // 2:
        return {}
    quantiles = " ".join(f"{value:.3f}" for value in np.nanquantile(bits, _RANKS))
    return {"documents": len(bits), "reference": round(float(np.nanmedian(reference)), 3), "quantiles": quantiles}


def perplexity_scores(
    store: Store, pin: Output, causal: ModelName | None, texts: pa.ChunkedArray, languages: pa.ChunkedArray
) -> dict[str, Scores]:
    """NaN where there is no model of the language, or too little text to judge."""
    bits, rank, ratio, gain = np.full((4, len(texts)), np.nan)
    for language, facts in pin.stats.get("languages", {}).items():
        rows = np.flatnonzero(pc.equal(languages, language).to_numpy())
        if not len(rows):
            continue
        chosen = texts if len(rows) == len(texts) else texts.take(rows)
        if causal:
            bits[rows] = hub.causal_bits(causal, pin.stats["revision"], chosen)
        else:
            bits[rows], scrambled = _model(store, pin.files[f"{language}.parquet"]).score(chosen)
            gain[rows] = scrambled - bits[rows]
            if language == "zh" and len(doubted := rows[gain[rows] < _LEAST_GAIN]):
                classical = doubted[_is_classical(texts.take(doubted))]
                bits[classical] = gain[classical] = np.nan
        if facts:
            rank[rows] = np.interp(bits[rows], np.array(facts["quantiles"].split(), float), _RANKS)
            ratio[rows] = np.exp2(bits[rows] - facts["reference"])
    return {"perplexity": np.exp2(bits), "perplexity_rank": rank, "perplexity_ratio": ratio, "order_gain": gain}


def _is_classical(texts: pa.ChunkedArray) -> NDArray[np.bool_]:
    """Verse and classical prose are another language to a model of modern Chinese. Their clauses are short and even."""
    clauses = pc.count_substring_regex(texts, f"[{_CLAUSE_MARKS}]").to_numpy()
    stubs = pc.count_substring_regex(texts, rf"[{_CLAUSE_MARKS}]\p{{Han}}?[{_CLAUSE_MARKS}]").to_numpy()
    size = pc.utf8_length(texts).to_numpy()
    classical: NDArray[np.bool_] = (size <= 9 * clauses) & (stubs <= 0.05 * clauses)
    return classical


@functools.lru_cache(maxsize=16)
def _model(store: Store, name: str) -> NgramModel:
    return NgramModel.from_table(read_table(store, name))
