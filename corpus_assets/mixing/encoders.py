"""Text to token ids. fastokens does the work for every tokenizer on which it gives Hugging Face's ids."""

import os
import random
from collections.abc import Callable, Sequence
from itertools import chain

import fastokens
import numpy as np
import tokenizers
from numpy.typing import NDArray

from corpus_assets.store.objects import Output, Store, digest

# Shards already run side by side, and fastokens' own threads spin while they wait.
os.environ.setdefault("FASTOKENS_BPE_THREADS", "1")

Encoder = Callable[[list[str]], tuple[NDArray[np.uint32], NDArray[np.int64]]]
"""Gives all the ids, and where each text's start. It adds no special token, and takes none from the text."""

_PIECES = (
    *("The", "quick", "don't", "I'LL", "naïve", "e\u0301", "Straße", "Привет", "한국어", "かなカナ", "हिन्दी", "عربي"),
    *("数据", "繁體", "𠮷", "，", "。", "１２", "2026", "3.14159", "x²", "👩‍💻", "...", "->", "_", "\\frac{a}{b}"),
    *(" ", " ", "  ", "    ", "\n", "\n\n", "\t", "\r\n", "\u3000", "\xa0", "<|endoftext|>", "<|im_end|>", "</s>"),
)


def fast_encoder(definition: str) -> Encoder:
    quick = fastokens.Tokenizer.from_json_str(definition)

    def encode(texts: list[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        ids, offsets = quick.encode_batch_flat(texts, split_special_tokens=True)
        return np.frombuffer(ids, "<u4"), np.frombuffer(offsets, "<i8")

    return encode


def reference_encoder(tokenizer: tokenizers.Tokenizer) -> Encoder:
    tokenizer.encode_special_tokens = True

    def encode(texts: list[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        ids = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
        return np.fromiter(chain.from_iterable(ids), np.uint32), np.cumsum([0, *map(len, ids)])

    return encode


def trial(encode: Encoder, markers: Sequence[str] = ()) -> str:
    """A digest of the ids of seeded text that mixes scripts, spacing and markers."""
    draw = random.Random(0)
    texts = ["", *("".join(draw.choices([*_PIECES, *markers], k=draw.randint(1, 40))) for _ in range(300))]
    return digest([part.tolist() for part in encode(texts)])


def fast_if_right(definition: str, right: str, markers: Sequence[str] = ()) -> Encoder | None:
    """`right` is the reference's `trial`."""
    try:
        fast = fast_encoder(definition)
        return fast if trial(fast, markers) == right else None
    except ValueError:
        return None


def reference_trial(store: Store, name: str, loaded: tokenizers.Tokenizer | None = None) -> str:
    """Of a stored tokenizer. It is remembered, so that workers need not load the reference as well."""

    def tried() -> Output:
        return Output({}, {"trial": trial(reference_encoder(loaded or stored_tokenizer(store, name)))})

    return str(store.remembered(["trial", name, _PIECES, tokenizers.__version__], tried).stats["trial"])


def stored_tokenizer(store: Store, name: str) -> tokenizers.Tokenizer:
    return tokenizers.Tokenizer.from_buffer(store.read(name))


def best_encoder(store: Store, name: str) -> Encoder:
    fast = fast_if_right(store.read(name).decode(), reference_trial(store, name))
    return fast or reference_encoder(stored_tokenizer(store, name))
