"""The spread of each signal that a rule limits, with the limit marked."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from corpus_assets.lineage.why import limited_signals
from corpus_assets.markdown import shown
from corpus_assets.store.state import State

_BINS = 32
_MOST_DOCUMENTS = 50_000
_SAMPLE = (
    "FROM {table} WHERE doc_id IN (SELECT doc_id FROM selection WHERE domain = $1 AND doc_id <= $2) AND doc_id <= $2"
)


@dataclass(frozen=True)
class Histogram:
    rule: str
    signal: str
    limit: str
    hits: int
    bars: list[tuple[float, bool]]
    """Each bar's height from 0 to 1, and whether most of it is outside the limit."""
    marks: list[float]
    """Where the limits fall, from 0 to 1."""
    low: str
    high: str


def histograms(db: duckdb.DuckDBPyConnection, views: Collection[str], state: State) -> dict[str, list[Histogram]]:
    """By domain, the rules that fire most first."""
    found = {}
    for domain, counts in state.by_domain("eligible").items():
        values: dict[str, Any] = {}
        for table in (name for name in ("signals", "scores") if name in views):
            values |= db.execute(_SAMPLE.format(table=table), [domain, _last_id(counts["documents"])]).fetchnumpy()
        charts = [
            _histogram(name, signal, limit, counts[f"fired.{name}"], spread)
            for name, signal, limit in limited_signals(state.recipe["domains"][domain]["rules"])
            if signal in values and len(spread := np.ma.masked_invalid(values[signal].astype(float)).compressed())
        ]
        found[domain] = sorted(charts, key=lambda chart: -chart.hits)
    return found


def _last_id(documents: int) -> str:
    """A `doc_id` is a hash, so those up to this one are a random draw of about `_MOST_DOCUMENTS`."""
    return f"{16**24 * min(_MOST_DOCUMENTS, documents) // max(documents, 1) - 1:024x}"


def _histogram(rule: str, signal: str, limit: dict[str, Any], hits: int, values: NDArray[np.float64]) -> Histogram:
    bounds = {name: limit[name] for name in ("min", "max") if limit[name] is not None}
    low, high = min(values.min(), *bounds.values()), max(values.max(), *bounds.values())
    # Counts such as length span several orders of magnitude.
    scale = np.log1p if low >= 0 and high > 100 else np.asarray
    start, end = float(scale(low)), float(scale(high))
    margin = (end - start or 1) / _BINS
    counts, edges = np.histogram(scale(values), _BINS, (start - margin, end + margin))
    scaled = {name: float(scale(value)) for name, value in bounds.items()}
    failing = values[(values < bounds.get("min", -np.inf)) | (values > bounds.get("max", np.inf))]
    outside = 2 * np.histogram(scale(failing), edges)[0] > counts
    return Histogram(
        rule,
        signal,
        ", ".join(f"{name} {shown(value)}" for name, value in bounds.items()),
        hits,
        # By square root, so that the few documents near a limit can be seen beside the many.
        list(zip(np.sqrt(counts / counts.max()).round(3).tolist(), outside.tolist(), strict=True)),
        [round(float((value - edges[0]) / (edges[-1] - edges[0])), 3) for value in scaled.values()],
        shown(float(low)),
        shown(float(high)),
    )
