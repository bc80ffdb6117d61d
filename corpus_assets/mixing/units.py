"""What a mixture draws, as the DuckDB table `units`: documents or blocks of them, or samples of whole conversations.

A unit has a `name`, from which its place in each epoch is hashed, and a `size`. Its rows are stretches of stored
tokens, each `offset` tokens into it.
"""

import bisect
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from typing import Any

import duckdb
import pyarrow as pa

from corpus_assets.mixing.quotas import Stream
from corpus_assets.recipe.mixtures import Mixture
from corpus_assets.store.views import literal

# Conversations that are packed together. More would fill samples little better, and make one change move more of them.
_POOL = 4096
_BIN_COLUMNS = pa.schema({"doc_id": pa.string(), "name": pa.string(), "offset": pa.int32()})

_DOCUMENTS = """
    CREATE TEMP TABLE drawable AS
    SELECT split, domain, if(split = 'train', {part}, '') AS part, doc_id, token_file, token_start, augmented, loss,
           {tokens} AS tokens, {pair} AS second
    FROM (
        SELECT split, domain, source, language, doc_id, token_file, token_start, tokens, loss, second,
               false AS augmented
        FROM selection LEFT JOIN (SELECT doc_id, loss, second FROM tokens WHERE loss NOT NULL) USING (doc_id)
        WHERE split IN ('train', 'validation')
        UNION ALL
        SELECT 'train', domain, source, language, doc_id, token_file, token_start, tokens, loss, NULL, true
        FROM augmented WHERE drop_reason IS NULL
    ) WHERE {wanted}
"""
_BLOCKS = """
    CREATE TEMP TABLE units AS
    WITH blocks AS (
        SELECT *, least(tokens, $truncate) AS kept, unnest(range(0, greatest(kept, 1), $block)) AS skipped FROM drawable
    )
    SELECT split, domain, part, doc_id, token_file, augmented, token_start + skipped AS token_start,
           least(kept - skipped, $block) AS tokens, skipped + $block >= kept AND kept < blocks.tokens AS marked,
           doc_id || ' ' || skipped AS name, least(kept - skipped, $block) + 1 + marked::INTEGER * $marker AS size,
           0 AS "offset", NULL::INTEGER[] AS loss, NULL::INTEGER AS second
    FROM blocks
"""
_FITTING = """
    SELECT split, domain, part, doc_id, tokens + (loss IS NULL)::INTEGER AS size FROM drawable WHERE size <= $length
    ORDER BY split, domain, part, md5_number_upper($seed || doc_id), doc_id
"""
_BINS = """
    CREATE TEMP TABLE units AS
    SELECT drawable.*, false AS marked, name, $length AS size, "offset" FROM drawable JOIN bins USING (doc_id)
"""


def create_units(db: duckdb.DuckDBPyConnection, mixture: Mixture, marker: int) -> dict[str, int]:
    """`marker` is the length of the truncation marker. Returns, by domain, the documents that are too long to pack."""
    named = ", ".join(literal(name) for name, _ in mixture.named_domains()) or "NULL"
    shared = [f"WHEN {literal(d)} THEN {'source' if w.sources else 'language'}" for d, w in mixture.within.items()]
    wanted = {
        "pretrain": "true",
        # Plain text and the chosen side of pairs join fine-tuning only where a weight asks for their domain.
        "sft": f"coalesce(len(loss) > 0, true) AND (loss NOT NULL AND second IS NULL OR domain IN ({named}))",
        "preference": "second NOT NULL AND len(loss) > 0",
    }
    paired = mixture.kind == "preference"
    db.execute(
        _DOCUMENTS.format(
            part=f"CASE domain {' '.join(shared)} ELSE '' END" if shared else "''",
            tokens="tokens" if paired else "coalesce(second, tokens)",
            pair="second" if paired else "NULL::INTEGER",
            wanted=wanted[mixture.kind],
        )
    )
    length = mixture.sequence_length
    if mixture.kind == "pretrain":
        block = max(mixture.block_tokens, length)
        db.execute(_BLOCKS, {"truncate": mixture.truncate or 1 << 62, "block": block, "marker": marker})
        return {}
    db.execute(_FITTING, {"length": length, "seed": str(mixture.seed)})
    documents = chain.from_iterable(iter(partial(db.fetchmany, _POOL), []))
    db.register("bins", pa.concat_tables([_BIN_COLUMNS.empty_table(), *_bins(documents, length)]))
    db.execute(_BINS, {"length": length})
    return dict(
        db.sql("SELECT domain, count(*) FROM drawable ANTI JOIN units USING (doc_id) GROUP BY 1 ORDER BY 1").fetchall()
    )


def supplies(db: duckdb.DuckDBPyConnection, split: str) -> dict[Stream, int]:
    query = 'SELECT domain, part, sum(size) FROM units WHERE split = ? AND "offset" = 0 GROUP BY ALL ORDER BY ALL'
    return {(domain, part): size for domain, part, size in db.execute(query, [split]).fetchall()}


def _bins(documents: Iterable[tuple[Any, ...]], length: int) -> Iterator[pa.Table]:
    """Best fit, longest first. A sample is named for the first document in it."""
    for _, stream in groupby(documents, key=lambda document: document[:3]):
        while pool := [(size, doc_id) for *_, doc_id, size in islice(stream, _POOL)]:
            placed = []
            gaps: list[tuple[int, str]] = []
            for size, doc_id in sorted(pool, reverse=True):
                place = bisect.bisect_left(gaps, (size, ""))
                gap, name = gaps.pop(place) if place < len(gaps) else (length, doc_id)
                placed.append({"doc_id": doc_id, "name": name, "offset": length - gap})
                bisect.insort(gaps, (gap - size, name))
            yield pa.Table.from_pylist(placed, _BIN_COLUMNS)
