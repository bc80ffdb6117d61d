"""Tokenises a shard."""

import functools
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.mixing.encoders import best_encoder
from corpus_assets.stage.declare import NoSettings
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output, Store

if TYPE_CHECKING:
    from corpus_assets.mixing.chat import ChatEncoder

_BATCH_BYTES = 1 << 18
_CHAT = pa.schema({"loss": pa.list_(pa.int32()), "second": pa.int32()})


def tokenize(*, shard: Shard, settings: NoSettings) -> pa.Table:
    """`ids` holds the document's tokens alone; the separator is the packer's.

    A conversation goes through the chat template and has `loss`. A pair is its chosen conversation and then, from
    `second` on, its rejected one.
    """
    documents = shard.documents("roles", "label")
    pin = shard.outputs["tokenizer"]
    dtype = pin.stats["dtype"]
    plain = pc.is_null(documents["roles"])
    texts = documents["text"] if documents["roles"].null_count == len(documents) else documents["text"].filter(plain)
    column = _encoded(shard.store, pin, texts)
    chat = pa.table([pa.nulls(len(texts), field.type) for field in _CHAT], _CHAT)
    if len(texts) < len(documents):
        talks = documents.filter(pc.invert(plain))
        variables = tuple(pin.stats["template_tokens"].items())
        encoder = _chat_encoder(shard.store, pin.files["tokenizer.json"], pin.files["chat_template.jinja"], variables)
        rendered = encoder.encode(talks["text"].to_pylist(), talks["roles"].to_pylist())
        # A conversation labelled false is an example of what not to say.
        wrong = [str(label).lower() == "false" for label in talks["label"].to_pylist()]
        rows = [
            {"loss": [] if bad else one.loss, "second": one.second} for one, bad in zip(rendered, wrong, strict=True)
        ]
        places = np.argsort(np.argsort(~plain.to_numpy(), kind="stable"))
        column = pa.concat_arrays([column, pa.array([one.ids.astype(dtype) for one in rendered], column.type)]).take(
            places
        )
        chat = pa.concat_tables([chat, pa.Table.from_pylist(rows, _CHAT)]).take(places)
    return pa.table(
        {"doc_id": documents["doc_id"], "tokens": pc.list_value_length(column), "ids": column}
        | {
            "loss": chat["loss"],
            "second": chat["second"],
            "unlearnable": pc.equal(pc.list_value_length(chat["loss"]), 0),
        }
    )


def _encoded(store: Store, pin: Output, texts: pa.ChunkedArray) -> pa.LargeListArray:
    """A little at a time, so that the strings and the wide ids stay in the processor's cache."""
    ids, counts = [np.empty(0, pin.stats["dtype"])], [np.zeros(1, np.int64)]
    batches = np.cumsum(pc.binary_length(texts).to_numpy()) // _BATCH_BYTES
    for start, end in pairwise([*np.flatnonzero(np.diff(batches, prepend=-1)).tolist(), len(texts)]):
        found, offsets = _encoder(store, pin.files["tokenizer.json"])(texts[start:end].to_pylist())
        ids.append(found.astype(ids[0].dtype))
        counts.append(np.diff(offsets))
    return pa.LargeListArray.from_arrays(np.concatenate(counts).cumsum(), np.concatenate(ids))


_encoder = functools.lru_cache(maxsize=2)(best_encoder)


@functools.lru_cache(maxsize=2)
def _chat_encoder(
    store: Store, definition: str, template: str, variables: tuple[tuple[str, str], ...]
) -> "ChatEncoder":
    from corpus_assets.mixing.chat import ChatEncoder

    return ChatEncoder(store.read(definition), store.read(template).decode(), dict(variables))
