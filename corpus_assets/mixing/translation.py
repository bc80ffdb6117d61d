"""Translates there and back. Each answer is kept in the store, so that none is paid for twice and none changes."""

import functools
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from corpus_assets.errors import CorpusError
from corpus_assets.recipe.augment import Augmentation
from corpus_assets.store.objects import Output, Store

_REQUESTS_AT_ONCE = 8
_SENTENCES_AT_ONCE = 32
_NAMES = {"zh": "Chinese", "en": "English"}


def back_translate(documents: Sequence[tuple[str, str]], how: Augmentation, store: Store) -> list[str | None]:
    """For each text and its language. None where the translation did not finish."""

    def cached(document: tuple[str, str]) -> str | None:
        text, language = document

        def translated() -> Output:
            made = _by_models(text, how.models) if how.models else _by_endpoint(text, language, how)
            return Output({"text": store.put((made or "").encode())})

        known = store.remembered(["back translation", how.models, how.model, how.via, language, text], translated)
        return store.read(known.files["text"]).decode() or None

    with ThreadPoolExecutor(1 if how.models else _REQUESTS_AT_ONCE) as threads:
        return list(threads.map(cached, documents))


def _by_endpoint(text: str, language: str, how: Augmentation) -> str | None:
    via = how.via or ("zh" if language == "en" else "en")
    there = _ask(text, _NAMES.get(via, via), how)
    return there and _ask(there, _NAMES.get(language, f"the language whose ISO code is {language}"), how)


def _ask(text: str, language: str, how: Augmentation) -> str | None:
    import urllib3

    if how.key_variable and how.key_variable not in os.environ:
        raise CorpusError(f"The variable {how.key_variable}, which should hold the endpoint's key, is not set.")
    order = (
        f"Translate the user's text into {language}. Leave placeholders such as [PHONE]. Give the translation alone."
    )
    messages = [{"role": "system", "content": order}, {"role": "user", "content": text}]
    retries = urllib3.Retry(
        5, redirect=0, allowed_methods=None, status_forcelist=(429, 500, 502, 503, 504), backoff_factor=0.5
    )
    try:
        response = urllib3.request(
            "POST",
            f"{str(how.endpoint).rstrip('/')}/chat/completions",
            json={"model": how.model, "messages": messages, "temperature": 0},
            headers={"Authorization": f"Bearer {os.environ[how.key_variable]}"} if how.key_variable else None,
            retries=retries,
            timeout=300,
        )
        if response.status != 200:
            raise ValueError(f"status {response.status}")
        choice = response.json()["choices"][0]
        return None if choice.get("finish_reason") not in (None, "stop") else str(choice["message"]["content"] or "")
    except (urllib3.exceptions.HTTPError, ValueError, LookupError, TypeError) as error:
        raise CorpusError(
            f"{how.endpoint} gave no translation ({error}). Those made so far are kept; build again."
        ) from None


def _by_models(text: str, names: Sequence[str]) -> str:
    """Sentence by sentence, which is what translation models are trained on. Line breaks stay."""
    pieces = re.split(r"(\s*\n\s*|(?<=[.!?]) +|(?<=[。！？]))", text)
    places = [place for place in range(0, len(pieces), 2) if pieces[place].strip()]
    for name in names:
        tokenizer, model = _model(name)
        for first in range(0, len(places), _SENTENCES_AT_ONCE):
            batch = places[first : first + _SENTENCES_AT_ONCE]
            inputs = tokenizer([pieces[place] for place in batch], return_tensors="pt", padding=True, truncation=True)
            most = 2 * inputs["input_ids"].shape[1] + 16
            outputs = model.generate(**inputs.to(model.device), do_sample=False, max_new_tokens=most)
            for place, sentence in zip(batch, tokenizer.batch_decode(outputs, skip_special_tokens=True), strict=True):
                pieces[place] = sentence
    return "".join(pieces)


@functools.lru_cache(maxsize=2)
def _model(name: str) -> tuple[Any, Any]:
    try:
        import torch
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
    except ImportError:
        raise CorpusError('Translation models need the `models` extra: pip install "corpus-assets[models]"') from None
    try:
        model = AutoModelForSeq2SeqLM.from_pretrained(name).to("cuda" if torch.cuda.is_available() else "cpu")
        return AutoTokenizer.from_pretrained(name), model.eval()
    except (OSError, ValueError) as error:
        raise CorpusError(f"The translation model `{name}` could not be loaded: {str(error).splitlines()[0]}") from None
