"""Tokenises a shard."""

import functools

import numpy as np
import pyarrow as pa

from corpus_assets.mixing.encoders import Encoder, make_encoder
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.shard import TURN_BREAK, Shard
from corpus_assets.store.objects import Store


def tokenize(*, shard: Shard, settings: NoSettings) -> pa.Table:
    """`ids` holds the text's tokens alone; the separator is the packer's."""
    documents = shard.documents()
    pin = shard.outputs["tokenizer"]
    encode = _encoder(shard.store, pin.files["tokenizer.json"], pin.stats["fast"])
    ids, offsets = encode([text.replace(TURN_BREAK, "\n\n") for text in documents["text"].to_pylist()])
    column = pa.LargeListArray.from_arrays(offsets, ids.astype(pin.stats["dtype"]))
    return pa.table({"doc_id": documents["doc_id"], "tokens": np.diff(offsets), "ids": column})


@functools.lru_cache(maxsize=2)
def _encoder(store: Store, definition: str, fast: bool) -> Encoder:
    return make_encoder(store.read(definition), fast=fast)
