"""Global dedup. No document is removed without a kept one that it matches directly, never through a chain."""

import duckdb
import numpy as np
import pyarrow as pa

from corpus_assets.dedup.dropped import gather_dropped
from corpus_assets.dedup.permutations import SIZE
from corpus_assets.dedup.stages import DuplicateSettings
from corpus_assets.stage.corpus import Corpus
from corpus_assets.stage.shard import Shard
from corpus_assets.store.objects import Output

_RANKED = """
    CREATE TABLE ranked AS
    SELECT doc_id, s.shard, s.row, shingles, domain,
           row_number() OVER (ORDER BY date, source, doc_id) AS rank,
           first(doc_id) OVER (PARTITION BY exact_id ORDER BY date, source, doc_id) AS original
    FROM signatures s JOIN extracted USING (doc_id) ANTI JOIN dropped USING (doc_id)
"""
_CANDIDATES = """
    CREATE TABLE candidates AS
    WITH shared AS (
        SELECT doc_id, shard, rank, threshold, band FROM bands JOIN ranked USING (shard, row) JOIN limits USING (domain)
        WHERE doc_id = original AND shingles > 0 QUALIFY count(*) OVER (PARTITION BY band) > 1
    )
    SELECT doc_id, shard, rank, threshold, list(bucket ORDER BY bucket) AS buckets
    FROM (SELECT *, dense_rank() OVER (ORDER BY band) AS bucket FROM shared) GROUP BY ALL
"""
_DUPLICATES = """
    WITH removed AS (
        SELECT r.doc_id, coalesce(n.dup_of, original) AS dup_of, coalesce(similarity, 1) AS similarity,
               if(n.dup_of IS NULL, 'exact_duplicate', 'near_duplicate') AS drop_reason
        FROM ranked r LEFT JOIN near n ON n.doc_id = original WHERE r.doc_id != original OR n.dup_of IS NOT NULL
    )
    SELECT *, coalesce(dup_of, doc_id) AS dup_id, count(*) OVER (PARTITION BY dup_id) AS cluster_size
    FROM (FROM removed UNION ALL BY NAME SELECT DISTINCT dup_of AS doc_id FROM removed) ORDER BY doc_id
"""


def find_duplicates(*, corpus: Corpus, settings: DuplicateSettings) -> Output:
    """One row for each member of a cluster; the kept one has no `dup_of`."""
    thresholds = {domain: dedup.near for domain, dedup in settings.dedup.items() if dedup.near}
    with corpus.database() as db:
        gather_dropped(db)
        db.execute(_RANKED)
        db.execute("CREATE TABLE near (doc_id VARCHAR, dup_of VARCHAR, similarity DOUBLE)")
        if thresholds:
            _find_near(corpus, db, thresholds)
        db.execute(f"CREATE TABLE found AS {_DUPLICATES}")
        counts = db.sql("SELECT drop_reason, count(*) FROM found WHERE dup_of NOT NULL GROUP BY 1 ORDER BY 1")
        stats = {f"drop_reason.{reason}": count for reason, count in counts.fetchall()}
        return Output({"table": corpus.put(db.sql("FROM found ORDER BY doc_id"))}, stats)


def band_width(threshold: float) -> int:
    """The widest bands that still propose 99.5% of the pairs that are 0.05 above the threshold."""
    alike = min(threshold + 0.05, 0.99)
    return max(width for width in range(1, 33) if (1 - alike**width) ** (SIZE // width) < 0.005)


def _find_near(corpus: Corpus, db: duckdb.DuckDBPyConnection, thresholds: dict[str, float]) -> None:
    width = band_width(min(thresholds.values()))
    schema = pa.schema({"shard": pa.int32(), "row": pa.int32(), "band": pa.uint64()})
    bands = (pa.record_batch(_bands(place, shard, width), schema) for place, shard in enumerate(corpus.shards))
    db.register("bands", pa.RecordBatchReader.from_batches(schema, bands))
    db.register("limits", pa.table({"domain": list(thresholds), "threshold": list(thresholds.values())}))
    db.execute(_CANDIDATES)
    wanted = db.sql("SELECT shard, list(doc_id) FROM candidates GROUP BY shard").fetchall()
    if not wanted:
        return
    from corpus_assets.dedup.verify import choose_survivors, shingle_sets

    tasks = [(corpus.shards[place], pa.array(ids)) for place, ids in wanted]
    sizes = [shard.outputs["extracted"].stats["bytes"] // 30 for shard, _ in tasks]
    db.register("sets", pa.concat_tables(corpus.compute.map(shingle_sets, tasks, label="duplicates", sizes=sizes)))
    candidates = db.sql("FROM candidates JOIN sets USING (doc_id) ORDER BY rank").to_arrow_table()
    matches, similarities = choose_survivors(candidates)
    ids, removed = candidates["doc_id"], matches >= 0
    db.from_arrow(
        pa.table([ids.filter(removed), ids.take(matches[removed]), similarities[removed]], list("abc"))
    ).insert_into("near")


def _bands(place: int, shard: Shard, width: int) -> list[pa.Array]:
    values = shard.bulk("signatures").values.to_numpy().reshape(-1, SIZE)[:, : SIZE // width * width]
    weights = np.random.RandomState(0).randint(0, 1 << 63, values.shape[1], np.uint64) | np.uint64(1)
    keys = (values * weights).reshape(len(values), SIZE // width, width).sum(axis=2)
    rows = np.arange(len(keys), dtype=np.int32).repeat(keys.shape[1])
    return [pa.array(np.full(len(rows), place, np.int32)), pa.array(rows), pa.array(keys.ravel())]
