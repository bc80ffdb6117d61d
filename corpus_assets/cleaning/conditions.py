"""Tests rules against stored numbers: limits by comparison, and the user's conditions through DuckDB."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.errors import RecipeError
from corpus_assets.recipe.limits import names_read
from corpus_assets.recipe.signals import FIELDS
from corpus_assets.stage.shard import Shard

Hits = dict[str, NDArray[np.bool_]]


def apply_rules(shard: Shard, values: pa.Table, rules: Sequence[tuple[str, Mapping[str, Any]]]) -> Hits:
    """Where each rule fires. A value that is missing passes."""
    hits: Hits = {}
    for name, rule in rules:
        if rule.get("drop_if"):
            hits[name] = _holds(shard, values, name, rule)
            continue
        (signal,) = names_read(name, rule)
        column = values[signal].to_numpy().astype(np.float64)
        low, high = (-np.inf if rule["min"] is None else rule["min"]), (np.inf if rule["max"] is None else rule["max"])
        hits[name] = (column < low) | (column > high)
    return hits


def fired_lists(hits: Hits, size: int) -> tuple[pa.Array, pa.Array]:
    """For each document the names of the rules that fired, in order, and the first of them."""
    rows, places = np.nonzero(np.array(list(hits.values()), bool).reshape(len(hits), size).T)
    ends = np.searchsorted(rows, np.arange(size + 1)).astype(np.int32)
    names = pa.array(list(hits), pa.string()).take(places)
    return pa.ListArray.from_arrays(ends, names), names.take(pa.array(ends[:-1], mask=np.diff(ends) == 0))


def _holds(shard: Shard, values: pa.Table, name: str, rule: Mapping[str, Any]) -> NDArray[np.bool_]:
    import duckdb

    from corpus_assets.store.views import connect

    fields = shard.table("extracted", *FIELDS[1:])
    for field in FIELDS[1:]:
        values = values.append_column(field, fields[field])
    with connect() as db:
        db.register("measured", values)
        db.execute("SET enable_external_access = false; SET threads = 1")
        key = ("domains", shard.domain, "rules", name, "drop_if")
        try:
            documents = db.sql("SELECT * REPLACE (meta::JSON AS meta) FROM measured")
            query = documents.select(duckdb.SQLExpression(rule["drop_if"]).alias("hit"))
        except duckdb.Error as error:
            hint = " To test the text, add a Python signal." if "text" in names_read(name, rule) else ""
            raise RecipeError(f"rule `{name}`: {' '.join(str(error).splitlines()[:2])}{hint}", *key) from None
        try:
            hit = query.to_arrow_table()["hit"]
        except duckdb.Error as error:
            # DuckDB's message quotes the value, which is the user's data.
            cause = f"rule `{name}` met a value that it cannot use ({type(error).__name__})"
            raise RecipeError(f"{cause}. Use TRY_CAST for a field whose type varies.", *key) from None
    if hit.type != pa.bool_() or len(hit) != len(values):
        raise RecipeError(f"rule `{name}` must be true or false for each document, such as `words > 100`.", *key)
    found: NDArray[np.bool_] = pc.fill_null(hit, False).to_numpy()
    return found
