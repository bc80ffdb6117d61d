"""The report's tables."""

from collections import defaultdict
from typing import Any

import duckdb

from corpus_assets.store.state import State
from corpus_assets.store.views import rows

_FUNNEL = """
    SELECT domain, count(*) AS read, count(*) FILTER (kept OR dup_of NOT NULL) AS cleaned,
           count(*) FILTER (kept) AS kept,
           count(*) FILTER (split = 'train') AS train, coalesce(sum(tokens) FILTER (kept), 0) AS tokens
    FROM selection GROUP BY domain ORDER BY domain
"""
_DROPS = """
    SELECT domain, drop_reason AS reason, count(*) AS documents,
           min_by({'doc_id': doc_id}, doc_id, 5) AS examples
    FROM selection WHERE NOT kept GROUP BY domain, reason ORDER BY documents DESC, reason
"""
_CLUSTERS = """
    SELECT dup_of AS doc_id, count(*) AS copies, min(similarity) AS similarity,
           array_to_string(list(DISTINCT source ORDER BY source)[:4], ', ') AS sources
    FROM selection WHERE dup_of NOT NULL GROUP BY dup_of ORDER BY copies DESC, dup_of LIMIT 20
"""


def funnel(db: duckdb.DuckDBPyConnection, state: State) -> list[dict[str, Any]]:
    """Documents that reach each layer, by domain."""
    masked = state.by_domain("masked")
    masks = {name: sum(n for kind, n in masked[name].items() if kind.startswith("masks.")) for name in masked}
    return [row | {"masks": masks.get(row["domain"], 0)} for row in rows(db, _FUNNEL)]


def drops(db: duckdb.DuckDBPyConnection) -> dict[str, list[dict[str, Any]]]:
    by_domain = defaultdict(list)
    for row in rows(db, _DROPS):
        by_domain[row["domain"]].append(row)
    return dict(by_domain)


def clusters(db: duckdb.DuckDBPyConnection) -> list[dict[str, Any]]:
    return rows(db, _CLUSTERS)


def classifiers(state: State) -> list[dict[str, Any]]:
    """The figures of those that were trained here, on examples that training did not see."""
    return [
        {"domain": domain, "classifier": name, **figures}
        for domain, pin in state.whole.get("classifiers", {}).items()
        for name, figures in pin.stats.get("classifiers", {}).items()
        if "held_out" in figures
    ]


def evaluations(state: State) -> dict[str, Any]:
    """What was found of each evaluation set, `by_eval` and `by_source`."""
    made = state.whole.get("eval_matches")
    return made[""].stats if made and made[""].stats["by_eval"] else {}
