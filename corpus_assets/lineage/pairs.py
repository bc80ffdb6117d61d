"""The view `pairs`: each document's fate before beside its fate after. A side that does not hold it is null."""

from collections.abc import Sequence

import duckdb

from corpus_assets.store.objects import Store
from corpus_assets.store.state import State
from corpus_assets.store.views import scan, shard_starts

_PAIRS = """
    SELECT {names},
           a.domain AS domain_before, a.kept AS kept_before, a.drop_reason AS reason_before, a.tokens AS tokens_before,
           b.domain AS domain_after, b.kept AS kept_after, b.drop_reason AS reason_after, b.tokens AS tokens_after
    FROM {join}
"""


def pair_tables(db: duckdb.DuckDBPyConnection, before: str, after: str) -> None:
    """Of any two tables with the columns of `selection`."""
    db.execute(f"CREATE TEMP VIEW pairs AS {_by_id(before, after)}")


def pair_states(db: duckdb.DuckDBPyConnection, store: Store, before: State, after: State) -> None:
    """The shards that both begin or end with have the same documents in the same order, and need no matching."""
    old, new = ([shard.outputs["extracted"].files for _, shard in state.shards()] for state in (before, after))
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])

    def part(state: State, *, shared: bool) -> str:
        starts, table = shard_starts(state), scan(store, [state.whole["selection"][""].files["table"]])
        between = f"file_row_number >= {starts[head]} AND file_row_number < {starts[-1 - tail]}"
        differing = between if starts[head] < starts[-1 - tail] else "false"
        return f"(FROM {table} WHERE {'NOT' * shared} ({differing}))"

    join = f"{part(before, shared=True)} a POSITIONAL JOIN {part(after, shared=True)} b"
    alike = _PAIRS.format(names="b.doc_id, b.source", join=join)
    rest = _by_id(part(before, shared=False), part(after, shared=False))
    db.execute(f"CREATE TEMP VIEW pairs AS {alike} UNION ALL {rest}")


def _by_id(before: str, after: str) -> str:
    names = "coalesce(b.doc_id, a.doc_id) AS doc_id, coalesce(b.source, a.source) AS source"
    return _PAIRS.format(names=names, join=f"{before} a FULL JOIN {after} b ON a.doc_id = b.doc_id")


def _shared_start(old: Sequence[object], new: Sequence[object]) -> int:
    differing = (place for place, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))
