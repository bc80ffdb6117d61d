"""Decides whether a document holds an evaluation item, or is only a text that the item quotes."""

import numpy as np
import pyarrow as pa

from corpus_assets.dedup.groups import firsts
from corpus_assets.dedup.stages import ContaminationSettings
from corpus_assets.stage.shard import Shard
from corpus_assets.store.tables import read_table

CONTAMINATED, QUOTED = "contaminated", "quoted"
MATCH = pa.struct({"eval": pa.string(), "item": pa.string(), "verdict": pa.string(), "share": pa.float64()})


def find_items(*, shard: Shard, settings: ContaminationSettings) -> pa.Table:
    """`matches` lists each item once, with the share of its question, or of what it quotes, that the document holds."""
    doc_ids = shard.table("eligible", "drop_reason")["doc_id"]
    rows, matches = np.empty(0, np.int64), pa.array([], MATCH)
    if shard.outputs["eval_index"].files and len(doc_ids):
        found = _matches(shard, settings)
        rows, matches = (
            found["row"].to_numpy(),
            found.drop_columns("row").to_struct_array().combine_chunks().cast(MATCH),
        )
    dropped = np.zeros(len(doc_ids), bool)
    dropped[rows[matches.field("verdict").to_numpy(zero_copy_only=False) == CONTAMINATED]] = True
    return pa.table(
        {
            "doc_id": doc_ids,
            "drop_reason": pa.array([CONTAMINATED]).take(pa.array(np.zeros(len(doc_ids), int), mask=~dropped)),
            "matches": pa.ListArray.from_arrays(np.searchsorted(rows, np.arange(len(doc_ids) + 1)), matches),
        }
    )


def _matches(shard: Shard, settings: ContaminationSettings) -> pa.Table:
    from corpus_assets.dedup.containment import COLUMNS, contained
    from corpus_assets.dedup.grams import read_arrays
    from corpus_assets.text.buffers import utf8

    index = shard.outputs["eval_index"]
    places = contained(*utf8(shard.documents()["text"]), **read_arrays(shard.store, index))
    found = dict(zip(COLUMNS, np.array(places, np.int64).reshape(-1, len(COLUMNS)).T, strict=True))
    targets = read_table(shard.store, index.files["targets"]).take(found["target"])
    target = {name: targets[name].to_numpy() for name in targets.column_names}
    size, missing, ends = found["size"], found["missing"], found["ends"] > 0

    # A question that stands alone may lack three in ten of its units after the fifth; with company, of all.
    whole = 10 * missing <= 3 * (size - 5)
    nearly = 10 * missing <= 3 * size
    # A source that the question quotes lacks the words around the quotation, which do the asking.
    asked = ends | target["code"]
    options = (found["options"] > 1) & (4 * found["options_found"] >= 3 * found["options"])
    answer = (found["answer_found"] > 0) & target["telling_answer"]
    # A statute holds the whole of a fill-in question that was made from it, and the answer too.
    own_words = target["asks"] | (not settings.legal)
    # Figures alone are in any table, in some order.
    worded = (found["in_order"] >= np.minimum(size // 5, size - 14)) | (missing <= 2)
    held = (whole & worded & target["alone"] | nearly & answer) & asked & own_words
    held |= nearly & options & (asked | (not settings.legal))
    held &= ~target["quotation"]
    quoted = target["alone"] & (whole | ~target["quotation"]) & (found["in_order"] >= np.maximum(12, 0.4 * size))

    shown = np.flatnonzero(held | quoted)
    share = 1 - missing / size
    shown = shown[np.lexsort((-share[shown], ~held[shown], target["number"][shown], found["row"][shown]))]
    shown = shown[firsts(found["row"][shown]) | firsts(target["number"][shown])]
    return pa.table(
        {
            "row": found["row"][shown],
            "eval": targets["eval"].take(shown),
            "item": targets["item"].take(shown),
            "verdict": pa.array([QUOTED, CONTAMINATED]).take(held[shown].astype(int)),
            "share": share[shown],
        }
    )
