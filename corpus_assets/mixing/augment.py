"""Makes new documents from kept training documents, and takes them through the same shard stages as any other.

Parents are chosen after `selection`, so nothing is made from a document that is dropped, contaminated or held out.
Their text is the masked one. A new document is not deduplicated, since it is meant to be like its parent.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_assets.mixing.stages import AugmentSettings
from corpus_assets.recipe.augment import Augmentation
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output, digest
from corpus_assets.store.tables import put_table

_PARENTS = """
    SELECT shard, doc_id FROM selection JOIN (SELECT doc_id, shard FROM extracted) USING (doc_id)
    WHERE split = 'train' AND domain = $domain AND md5_number_upper($name || doc_id) / 2 ** 64 < $share ORDER BY ALL
"""
_TABLE = pa.schema(
    dict.fromkeys(("doc_id", "parent", "augmentation", "source", "domain", "language", "drop_reason"), pa.string())
    | {"text": pa.large_string(), "tokens": pa.int64(), "token_file": pa.string(), "token_start": pa.int64()}
    | {"loss": pa.list_(pa.int32())}
)


def augment(*, corpus: Corpus, settings: AugmentSettings) -> Output:
    tables = [_TABLE.empty_table()]
    files: dict[str, str] = {}
    for name, how in settings.augment.items():
        for source, children in _children(corpus, name, how):
            outputs = corpus.process(source, how.domain, children)
            files[f"tokens {len(files)}"] = outputs["tokens"].files["bulk"]
            tables.append(_judged(Shard(corpus.store, source, how.domain, outputs), children, name))
    table = pa.concat_tables(tables)
    stats = {"documents": len(table), "kept": table["drop_reason"].null_count}
    return Output({"table": put_table(corpus.store, table), **files}, stats)


def _children(corpus: Corpus, name: str, how: Augmentation) -> Iterator[tuple[str, pa.Table]]:
    """Rows like those of `extracted`, for each shard that has parents."""
    from corpus_assets.mixing.augmenters import AUGMENTERS, Parent

    with corpus.database() as db:
        chosen = db.execute(_PARENTS, {"domain": how.domain, "name": name, "share": how.share}).fetchall()
    for place, found in groupby(chosen, key=lambda row: row[0]):
        shard = corpus.shards[place].narrowed(pa.array([doc_id for _, doc_id in found]))
        parents = [Parent(**row) for row in shard.documents("language", "roles").to_pylist()]
        texts = pa.array(AUGMENTERS[how.method](parents, how, corpus.store), pa.large_string())
        table = shard.table("extracted")
        shard.held.clear()
        ids = pa.array([digest([name, parent.doc_id])[:24] for parent in parents])
        for column, values in (("doc_id", ids), ("text", texts), ("roles", pa.nulls(len(ids), table["roles"].type))):
            table = table.set_column(table.schema.get_field_index(column), column, values)
        if texts.null_count < len(texts):
            yield shard.source, table.append_column("parent", [[p.doc_id for p in parents]]).filter(pc.is_valid(texts))


def _judged(shard: Shard, children: pa.Table, name: str) -> pa.Table:
    reasons: dict[str, str] = {}
    stages = list(shard.outputs)
    for stage in stages[stages.index("eligible") :]:
        if "table" in shard.outputs[stage].files and "drop_reason" in (table := shard.table(stage)).column_names:
            reasons = {
                row["doc_id"]: row["drop_reason"]
                for row in table.select(["doc_id", "drop_reason"]).drop_null().to_pylist()
            } | reasons
    tokens = shard.table("tokens", "tokens")
    counts = tokens["tokens"].to_numpy()
    stored = dict(zip(tokens["doc_id"].to_pylist(), zip(counts, np.cumsum(counts) - counts, strict=True), strict=True))
    rows = []
    for row, parent in zip(shard.documents("language").to_pylist(), children["parent"].to_pylist(), strict=True):
        row |= {"parent": parent, "augmentation": name, "source": shard.source, "domain": shard.domain}
        if reason := reasons.get(row["doc_id"]):
            row |= {"drop_reason": reason, "text": None}
        else:
            row["tokens"], row["token_start"] = stored[row["doc_id"]]
            row["token_file"] = shard.outputs["tokens"].files["bulk"]
        rows.append(row)
    return pa.Table.from_pylist(rows, _TABLE)
