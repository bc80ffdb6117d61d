"""Which documents entered, left or changed between two catalogs, attached as the schemas `before` and `after`."""

from dataclasses import dataclass
from typing import Any

import duckdb

from corpus_assets.store.views import rows

NOT_DELIVERED = "not_delivered"
_EXAMPLES = 3

# `reason` is why a removed document is out now, or why an added one was out before.
_MOVES = f"""
    CREATE OR REPLACE TEMP TABLE moves AS
    SELECT doc_id, coalesce(b.source, a.source) AS source, coalesce(b.domain, a.domain) AS domain,
           CASE WHEN a.kept AND b.kept THEN 'changed' WHEN b.kept THEN 'added' ELSE 'removed' END AS change,
           CASE change WHEN 'changed' THEN if(a.domain = b.domain, 'text', 'domain')
                       WHEN 'added' THEN coalesce(a.drop_reason, '{NOT_DELIVERED}')
                       ELSE coalesce(b.drop_reason, '{NOT_DELIVERED}') END AS reason,
           if(b.kept, b.tokens, 0) - if(a.kept, a.tokens, 0) AS tokens
    FROM {{before}} a FULL JOIN {{after}} b USING (doc_id)
    WHERE coalesce(a.kept, false) != coalesce(b.kept, false)
       OR (a.kept AND b.kept AND (a.domain != b.domain OR doc_id IN ({{edited}})))
"""
_EDITED = """
    SELECT doc_id FROM (SELECT doc_id, md5_number(text) AS was FROM before.documents WHERE kept AND {within})
    JOIN (SELECT doc_id, md5_number(text) AS now FROM after.documents WHERE kept AND {within}) USING (doc_id)
    WHERE was != now
"""
_GROUPS = """
    SELECT change, source, domain, reason, count(*) AS documents, sum(tokens)::BIGINT AS tokens
    FROM moves GROUP BY ALL ORDER BY abs(sum(tokens)) DESC, documents DESC, change, source, domain, reason
"""
_SAMPLES = f"""
    WITH chosen AS (
        FROM moves QUALIFY row_number() OVER (PARTITION BY change, domain, reason ORDER BY doc_id) <= {_EXAMPLES}
    )
    SELECT DISTINCT ON (doc_id) change, domain, reason, doc_id, source_id, excerpt FROM chosen JOIN (
        SELECT doc_id, source_id, excerpt, 0 AS age FROM after.extracted JOIN after.excerpts USING (doc_id) UNION ALL
        SELECT doc_id, source_id, excerpt, 1 FROM before.extracted JOIN before.excerpts USING (doc_id)
    ) USING (doc_id) ORDER BY change DESC, domain, reason, doc_id, age
"""


@dataclass(frozen=True)
class Moves:
    added: int
    removed: int
    changed: int
    """Kept in both, with other text or in another domain."""
    groups: list[dict[str, Any]]
    """By change, source, domain and reason, the largest in tokens first."""
    examples: list[dict[str, Any]]


def find_moves(
    db: duckdb.DuckDBPyConnection, edited: list[str], before: str = "before.selection", after: str = "after.selection"
) -> Moves:
    """Text is compared only in the `edited` partitions. Leaves the table `moves`."""
    within = "source || '|' || date IN (SELECT unnest($1::VARCHAR[]))"
    compared = _EDITED.format(within=within) if edited else "SELECT '' WHERE false"
    db.execute(_MOVES.format(before=before, after=after, edited=compared), [edited] if edited else [])
    groups = rows(db, _GROUPS)
    counts = {
        change: sum(group["documents"] for group in groups if group["change"] == change)
        for change in ("added", "removed", "changed")
    }
    return Moves(**counts, groups=groups, examples=rows(db, _SAMPLES) if groups else [])
