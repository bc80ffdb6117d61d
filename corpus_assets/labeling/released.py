"""Joins the labels that passed to their documents, and writes what a release holds of them.

Only a kept document's released text goes out, so a label cannot carry text past the privacy, licence and takedown
gates. Names of annotators and of batches, which are often people's too, stay behind.
"""

from collections.abc import Mapping

import duckdb
import polars as pl
import pyarrow as pa

from corpus_assets.errors import RecipeError, nearest
from corpus_assets.labeling.schemas import schema_of
from corpus_assets.privacy.masking import mask_texts
from corpus_assets.recipe.labels import LabelSet
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.shard import TURN_BREAK
from corpus_assets.store.objects import Output
from corpus_assets.store.tables import put_table
from corpus_assets.store.views import rows

# The surest kind of match counts. Ids such as `1` recur everywhere, so an item that has a text is matched by a
# record's own id only within a named source.
_MATCHES = """
    WITH found AS (
        SELECT item, doc_id, 0 AS rank FROM wanted JOIN extracted ON item = doc_id
        UNION ALL
        SELECT item, doc_id, 1 FROM wanted JOIN extracted ON item = source_id
        WHERE CASE WHEN $source::VARCHAR IS NULL THEN text_md5 IS NULL ELSE source = $source END
        {by_text}
    ) SELECT item, doc_id FROM found QUALIFY rank = min(rank) OVER (PARTITION BY item)
"""
_BY_TEXT = """
    UNION ALL SELECT item, doc_id, 2 FROM wanted JOIN extracted ON text_md5 = md5(text)
    WHERE source = coalesce($source, source)
"""
# The label of an exact copy goes to the copy that was kept.
_FATES = """
    WITH placed AS (
        SELECT item, count(DISTINCT origin) AS documents, min(kept.doc_id) AS doc_id, min(origin) AS origin
        FROM (
            SELECT item, CASE WHEN drop_reason = 'exact_duplicate' THEN dup_of ELSE doc_id END AS origin
            FROM matches JOIN selection USING (doc_id)
        ) LEFT JOIN (FROM selection WHERE split IN ('train', 'validation')) kept ON origin = kept.doc_id
        GROUP BY item
    ), judged AS (
        SELECT item, label, documents, origin, CASE WHEN documents = 1 THEN doc_id END AS doc_id
        FROM wanted LEFT JOIN placed USING (item)
    )
    SELECT $task AS task, item, label, CASE WHEN documents = 1 THEN origin END AS doc_id, CASE
        WHEN documents IS NULL THEN 'no_document'
        WHEN documents > 1 THEN 'ambiguous'
        WHEN judged.doc_id IS NULL THEN 'dropped'
        WHEN min(label) OVER same <> max(label) OVER same THEN 'conflict'
        WHEN item > min(item) OVER same THEN 'repeat'
        ELSE 'released' END AS fate
    FROM judged WINDOW same AS (PARTITION BY judged.doc_id) ORDER BY item
"""
_RELEASED = """
    SELECT x.shard, doc_id, item, f.label, w.confidence, w.votes, decided_by, b.value AS agreement, guideline, split
    FROM fates f JOIN wanted w USING (item) JOIN batches b ON (b.task, b.batch) = (w.task, w.batch)
    JOIN selection USING (doc_id) JOIN extracted x USING (doc_id) WHERE fate = 'released' ORDER BY x.shard, x.row
"""


def match_documents(db: duckdb.DuckDBPyConnection, source: str | None) -> None:
    """From `wanted` (item, text_md5) and `extracted`, makes `matches` (item, doc_id)."""
    by_text = _BY_TEXT if db.sql("SELECT count(text_md5) FROM wanted").fetchall()[0][0] else ""
    db.execute(f"CREATE OR REPLACE TEMP TABLE matches AS {_MATCHES.format(by_text=by_text)}", {"source": source})


def release_labels(corpus: Corpus, sets: Mapping[str, LabelSet]) -> Output:
    schema, sources = schema_of("labeled"), {shard.source for shard in corpus.shards}
    tables, files, fates = [schema.empty_table()], {}, []
    with corpus.database() as db:
        for task, given in sorted(sets.items()):
            if given.source and given.source not in sources:
                fault = f"no source `{given.source}` has documents. {nearest(given.source, sources)}"
                raise RecipeError(fault, "labels", task, "source")
            db.execute("CREATE OR REPLACE TABLE wanted AS FROM labels WHERE task = ? AND passed", [task])
            match_documents(db, given.source)
            db.execute(f"CREATE OR REPLACE TABLE fates AS {_FATES}", {"task": task})
            tables.append(db.sql("FROM fates ORDER BY item").to_arrow_table().cast(schema))
            fates += rows(db, "SELECT task, fate, count(*) AS labels FROM fates GROUP BY ALL ORDER BY ALL")
            if (released := pl.DataFrame(db.sql(_RELEASED).to_arrow_table())).height:
                files[f"release/labels/{task}.jsonl"] = _put_lines(corpus, released)
    return Output({"table": put_table(corpus.store, pa.concat_tables(tables)), **files}, {"fates": fates})


def _put_lines(corpus: Corpus, released: pl.DataFrame) -> str:
    # An item may be named by a phone number or an address.
    names = {name: pl.Series(mask_texts(released[name].to_arrow())) for name in ("item", "label")}
    with corpus.store.scratch() as draft:
        with draft.open("wb") as file:
            for (place,), part in released.with_columns(**names).group_by("shard", maintain_order=True):
                shard = corpus.shards[place]
                documents = pl.DataFrame(shard.narrowed(part["doc_id"].to_arrow().cast(pa.string())).documents())
                shard.held.clear()
                lines = part.drop("shard").join(documents, on="doc_id", maintain_order="left")
                lines.with_columns(pl.col("text").str.replace_all(TURN_BREAK, "\n\n", literal=True)).write_ndjson(file)
        return corpus.store.adopt(draft)
