"""Importing this loads what the shard stages load on first use, so that workers forked afterwards have it already."""

import gc

import numpy as np
import phonenumbers  # noqa: F401
import pyarrow as pa
import tldextract  # noqa: F401

from corpus_assets.engine import rows  # noqa: F401
from corpus_assets.privacy.presidio import matches
from corpus_assets.text.buffers import utf8
from corpus_assets.text.words import split_words

# The first call of any kernel starts Numba's compiler, even to load it from the cache.
split_words(utf8(pa.array(["warm"]))[0], 0, 4, np.empty(4, np.uint64))
list(matches("warm", "warm", "warm"))
# Or each worker's collector would touch, and so copy, every page of these modules.
gc.freeze()
