"""Text to token ids. fastokens does the work for every tokenizer on which it gives Hugging Face's ids."""

import os
import random
from collections.abc import Callable
from itertools import chain

import fastokens
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

# Shards already run side by side, and fastokens' own threads spin while they wait.
os.environ.setdefault("FASTOKENS_BPE_THREADS", "1")

Encoder = Callable[[list[str]], tuple[NDArray[np.uint32], NDArray[np.int64]]]
"""Gives all the ids, and where each text's start. It adds no special token, and takes none from the text."""


def make_encoder(definition: bytes, *, fast: bool) -> Encoder:
    if fast:
        quick = fastokens.Tokenizer.from_json_str(definition.decode())

        def encode_fast(texts: list[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
            ids, offsets = quick.encode_batch_flat(texts, split_special_tokens=True)
            return np.frombuffer(ids, "<u4"), np.frombuffer(offsets, "<i8")

        return encode_fast

    reference = Tokenizer.from_buffer(definition)
    reference.encode_special_tokens = True

    def encode(texts: list[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        ids = [encoding.ids for encoding in reference.encode_batch_fast(texts, add_special_tokens=False)]
        return np.fromiter(chain.from_iterable(ids), np.uint32), np.cumsum([0, *map(len, ids)])

    return encode


def best_encoder(definition: bytes) -> Encoder:
    """The fast one, if it agrees with Hugging Face's on seeded text that mixes scripts, spacing and markers."""
    pieces = [
        *(
            "The",
            "quick",
            "don't",
            "I'LL",
            "naïve",
            "e\u0301",
            "Straße",
            "Привет",
            "한국어",
            "かなカナ",
            "हिन्दी",
            "عربي",
        ),
        *("数据", "繁體", "𠮷", "，", "。", "１２", "2026", "3.14159", "x²", "👩‍💻", "...", "->", "_", "\\frac{a}{b}"),
        *(" ", " ", "  ", "    ", "\n", "\n\n", "\t", "\r\n", "\u3000", "\xa0", "<|endoftext|>", "<|im_end|>", "</s>"),
    ]
    draw = random.Random(0)
    texts = ["", *("".join(draw.choices(pieces, k=draw.randint(1, 40))) for _ in range(300))]
    reference = make_encoder(definition, fast=False)
    try:
        fast = make_encoder(definition, fast=True)
        ids, offsets = fast(texts)
    except ValueError:
        return reference
    right_ids, right_offsets = reference(texts)
    return fast if np.array_equal(ids, right_ids) and np.array_equal(offsets, right_offsets) else reference
