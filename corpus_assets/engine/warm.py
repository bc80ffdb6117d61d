"""Importing this loads what the shard stages load on first use, so that workers forked afterwards have it already.

It must start no thread, which a fork would leave behind.
"""

import gc

import numpy as np
import pyarrow as pa

from corpus_assets.cleaning.boilerplate import unwanted, without_lines
from corpus_assets.cleaning.language import identify_languages
from corpus_assets.cleaning.ngrams import NgramModel
from corpus_assets.cleaning.sensitive import keywords
from corpus_assets.cleaning.shape import shape_signals
from corpus_assets.dedup.permutations import SIZE
from corpus_assets.dedup.signatures import minhash
from corpus_assets.engine import rows  # noqa: F401
from corpus_assets.intake.normalise import normalised
from corpus_assets.privacy.detection import compile_patterns
from corpus_assets.privacy.masking import mask_texts
from corpus_assets.recipe.cleaning import EntryList
from corpus_assets.text.buffers import utf8

_SAMPLE = ["Bonjour", "联系人王芳，tea@example.co.nz，+44 20 7946 0958"]
_TEXTS = pa.chunked_array(normalised(_SAMPLE, code=False, simplify=False))

identify_languages(_TEXTS, "prose")
without_lines(_TEXTS, unwanted(("anywhere",), EntryList(), EntryList(), ()))
shape_signals(_TEXTS, keywords(()))
NgramModel.fit(_TEXTS).score(_TEXTS)
minhash(*utf8(_TEXTS), np.frombuffer(bytes(8 * SIZE), np.uint32).reshape(2, SIZE), code=False)
compile_patterns()
mask_texts(_TEXTS)
# Or each worker's collector would touch, and so copy, every page of these modules.
gc.freeze()
