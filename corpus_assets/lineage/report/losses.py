"""The report's loss panel, from the catalog's views of training runs."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import duckdb

from corpus_assets.store.views import rows

_NEWEST, _MOST_EVENTS = 5, 10
_ACROSS, _WIDTH, _HEIGHT, _PLOT = 4, 260, 130, (8, 28, 236, 76)
_COLOURS = {"falling": "#2f9d83", "stuck": "#e0a82e", "rising": "#d1573b"}

Rows = Sequence[Mapping[str, Any]]


def training_section(db: duckdb.DuckDBPyConnection) -> list[dict[str, Any]]:
    """The newest runs, on whichever snapshot, so that a run stands beside the one that it is compared with."""
    runs = sorted(rows(db, "FROM runs"), key=lambda run: run["added"], reverse=True)[:_NEWEST]
    for run in runs:
        trends, events, scores = (
            rows(db, f"SELECT * EXCLUDE (run) FROM {view} WHERE run = ?", run["run"])
            for view in ("loss_trends", "loss_events", "run_scores")
        )
        # Only kept documents are quoted, so one that was taken down since is not.
        query = "SELECT doc_id, excerpt FROM excerpts JOIN selection USING (doc_id) WHERE kept AND doc_id IN ?"
        for event in events[:_MOST_EVENTS]:
            quoted = dict(db.execute(query, [event["documents"]]).fetchall()) if event["documents"] else {}
            event["quotes"] = [{"doc_id": one, "excerpt": quoted.get(one, "")} for one in event["documents"]]
        run |= {"picture": curves_svg(trends, events), "events": events[:_MOST_EVENTS], "scores": scores}
    return runs


def curves_svg(trends: Rows, events: Rows) -> str:
    """A small chart for each domain, each on its own scale, with its events shaded."""
    charts = [
        f'<g transform="translate({place % _ACROSS * _WIDTH},{place // _ACROSS * _HEIGHT})">{_chart(row, events)}</g>'
        for place, row in enumerate(trends)
    ]
    width, height = _ACROSS * _WIDTH, -(-len(trends) // _ACROSS) * _HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" style="height:auto" '
        f'role="img" aria-label="loss by domain" font-family="sans-serif" font-size="13" fill="#7b8598">'
        f"{''.join(charts)}</svg>"
    )


def _chart(row: Mapping[str, Any], events: Rows) -> str:
    colour, steps, losses = _COLOURS[row["trend"]], row["curve_steps"] or [0], row["curve_losses"] or [0]
    left, top, width, height = _PLOT
    low, high = min(losses), max(losses)
    # Never closer than a twentieth of the level, or a flat curve's noise would fill the chart.
    span = max(high - low, abs(high) / 20, 1e-9)

    def x(step: int) -> float:
        return round(left + width * min(max((step - steps[0]) / max(steps[-1] - steps[0], 1), 0), 1), 1)

    shades = [
        f'<rect x="{x(one["after_step"])}" y="{top}" width="{max(x(one["last_step"]) - x(one["after_step"]), 2):.1f}" '
        f'height="{height}" fill="#d1573b" opacity="0.18"/>'
        for one in events
        if one["domain"] == row["domain"]
    ]
    points = "L".join(
        f"{x(step)} {top + height * (0.5 - (loss - (low + high) / 2) / span):.1f}"
        for step, loss in zip(steps, losses, strict=True)
    )
    return (
        f'<text x="{left}" y="18">{escape(row["domain"][:24])} <tspan fill="{colour}" font-weight="bold">{row["trend"]}'
        f'</tspan></text>{"".join(shades)}<path d="M{points}" fill="none" stroke="{colour}" stroke-width="1.5"/>'
        f'<text x="{left}" y="{top + height + 15}" font-size="11">{row["first"]:.3f} to {row["last"]:.3f}, '
        f"steps {steps[0]:,} to {steps[-1]:,}</text>"
    )
