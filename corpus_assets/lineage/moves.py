"""Which documents entered, left or changed between two states."""

from dataclasses import dataclass
from typing import Any

import duckdb

from corpus_assets.engine.catalog import attach
from corpus_assets.engine.causes import Comparison
from corpus_assets.stage.declare import EDITS
from corpus_assets.store.objects import Store
from corpus_assets.store.views import look_up, one_of, rows

# `reason` is why a removed document is out now, or why an added one was out before.
_MOVES = """
    CREATE TEMP TABLE moves AS
    SELECT doc_id, source, coalesce(domain_after, domain_before) AS domain,
           CASE WHEN kept_before AND kept_after THEN 'changed' WHEN kept_after THEN 'added' ELSE 'removed' END
               AS change,
           CASE change WHEN 'changed' THEN if(domain_before = domain_after, 'text', 'domain')
                       WHEN 'added' THEN coalesce(reason_before, 'not_delivered')
                       ELSE coalesce(reason_after, 'not_delivered') END AS reason,
           if(kept_after, tokens_after, 0) - if(kept_before, tokens_before, 0) AS tokens, kept_after NOT NULL AS remains
    FROM pairs WHERE coalesce(kept_before, false) != coalesce(kept_after, false)
       OR (kept_before AND kept_after AND (domain_before != domain_after OR {edited}))
"""
_EDITED = """doc_id IN (
    SELECT doc_id FROM (SELECT doc_id, md5_number(text) AS was FROM before.documents WHERE kept AND {within})
    JOIN (SELECT doc_id, md5_number(text) AS now FROM after.documents WHERE kept AND {within}) USING (doc_id)
    WHERE was != now
)"""
_GROUPS = """
    SELECT change, source, domain, reason, count(*) AS documents, sum(tokens)::BIGINT AS tokens
    FROM moves GROUP BY ALL ORDER BY abs(sum(tokens)) DESC, documents DESC, change, source, domain, reason
"""
_EXAMPLES = """
    FROM (
        SELECT change, domain, reason, unnest(min_by({'doc_id': doc_id, 'remains': remains}, doc_id, 3), max_depth := 2)
        FROM moves GROUP BY change, domain, reason
    ) ORDER BY change DESC, domain, reason, doc_id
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


def find_moves(db: duckdb.DuckDBPyConnection, store: Store, comparison: Comparison) -> Moves:
    """Among the documents of the view `pairs`."""
    edited = _edited_partitions(comparison)
    sides = {"before": comparison.before, "after": comparison.after}
    for schema, state in sides.items() if edited else ():
        attach(db, store, state, schema, ["documents"])
    within = f"source || '|' || date IN {one_of(edited)}"
    db.execute(_MOVES.format(edited=_EDITED.format(within=within) if edited else "false"))
    groups, examples = rows(db, _GROUPS), rows(db, _EXAMPLES)
    schemas = ["after" if example.pop("remains") else "before" for example in examples]
    for schema in set(schemas):
        attach(db, store, sides[schema], schema, ["extracted", "excerpts"])
        held = [example for example, its in zip(examples, schemas, strict=True) if its == schema]
        look_up(db, held, f"{schema}.extracted", "source_id")
        look_up(db, held, f"{schema}.excerpts", "excerpt")
    counts = {
        change: sum(group["documents"] for group in groups if group["change"] == change)
        for change in ("added", "removed", "changed")
    }
    return Moves(**counts, groups=groups, examples=examples)


def _edited_partitions(comparison: Comparison) -> list[str]:
    """Where a document that both states keep may have other text: more than its gate must have changed."""
    both = comparison.before.partitions.keys() & comparison.after.partitions.keys()
    gates = {"verdicts", "scores", "eligible"}
    return sorted(
        key
        for key in both
        for asset in ("extracted", *EDITS)
        if asset in comparison.after_stages
        and comparison.differs(asset, key)
        and any(cause.asset not in gates for cause in comparison.causes(asset, key))
    )
