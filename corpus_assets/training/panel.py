"""Turns a run's losses into the rows of its panel: trends, events with their documents, and one proposal."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from corpus_assets.lineage.samples import documents_of
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.training.curves import events_of, trend_of
from corpus_assets.training.keys import mixture_key
from corpus_assets.training.names import OVERALL
from corpus_assets.training.records import Run, save_table

_POINTS, _TRACED_EVENTS, _TRACED_SAMPLES, _DOCUMENTS = 120, 5, 100_000, 5
_STEP, _LEAST_RISE = 1.25, 0.02
_CURVE = {"curve_steps": pl.List(pl.Int64), "curve_losses": pl.List(pl.Float64)}
_TRENDS = {"domain": str, "trend": str, "change": float, "first": float, "last": float, "points": int, **_CURVE}
_EVENTS = {"domain": str, "kind": str, "after_step": int, "last_step": int, "size": float}
_EVENTS_TRACED = {**_EVENTS, "first_sample": int, "last_sample": int, "documents": pl.List(pl.String)}
_RUNS = {
    "added": str,
    "snapshot": str,
    "mixture": str,
    "commit": str,
    "evals": str,
    "steps": int,
    "restarted": bool,
    "trend": str,
    "proposal": str,
}


def save_panel(store: Store, run: Run, snapshot: Snapshot, losses: pl.DataFrame) -> None:
    trends, events = [], []
    for (domain,), curve in losses.group_by("domain", maintain_order=True):
        steps, values = curve["step"].to_numpy(), curve["loss"].to_numpy()
        events += [{"domain": domain} | asdict(event) for event in events_of(steps, values)]
        if judged := trend_of(steps, values):
            trends.append({"domain": domain, "trend": judged[0], "change": judged[1]} | _outline(steps, values))
    events.sort(key=lambda event: (event["kind"] != "not_finite", -(event["size"] or 0)))
    for place, event in enumerate(events):
        event |= _traced(store, run, snapshot, event, with_documents=place < _TRACED_EVENTS)
    overall = next((row["trend"] for row in trends if row["domain"] == OVERALL), None)
    trends = [row for row in trends if row["domain"].removeprefix("validation/") != OVERALL] or trends
    facts = {name: getattr(run, name) for name in ("added", "snapshot", "mixture", "commit", "restarted")}
    facts["evals"] = ", ".join(f"{name} {version}" for name, version in run.evals.items())
    facts |= {"steps": losses["step"].max(), "trend": overall, "proposal": propose(run, snapshot, trends, events)}
    save_table(store, "losses", run.name, losses.select("domain", "step", "loss"))
    save_table(store, "loss_trends", run.name, trends, _TRENDS)
    save_table(store, "loss_events", run.name, events, _EVENTS_TRACED)
    save_table(store, "runs", run.name, [facts], _RUNS)


def _outline(steps: Any, losses: Any) -> dict[str, Any]:
    """For drawing: the highest and lowest point of each stretch, so that spikes and teeth still show."""
    parts = [part for part in np.array_split(np.flatnonzero(np.isfinite(losses)), _POINTS // 2) if len(part)]
    kept = sorted({int(part[pick(losses[part])]) for part in parts for pick in (np.argmin, np.argmax)})
    ends = {"first": float(losses[0]), "last": float(losses[-1]), "points": len(losses)}
    return ends | {"curve_steps": steps[kept].tolist(), "curve_losses": losses[kept].tolist()}


def _traced(store: Store, run: Run, snapshot: Snapshot, event: dict[str, Any], with_documents: bool) -> dict[str, Any]:
    """The samples of an event's steps, and the documents of its domain that fill the most of them."""
    count = snapshot.whole["mixture"][run.mixture].stats["samples"]
    first, end = (event[name] * (run.batch_size or 0) for name in ("after_step", "last_step"))
    samples = range(max(first, 0), min(end, count))
    if not samples:
        return {"first_sample": None, "last_sample": None, "documents": []}
    tokens: Counter[str] = Counter()
    if with_documents and snapshot.id not in Snapshots(store).refs().retired:
        known = event["domain"] in snapshot.recipe["domains"]
        for row in documents_of(store, snapshot, run.mixture, samples[:_TRACED_SAMPLES]):
            if not known or row["domain"] == event["domain"]:
                tokens[row["parent"] or row["doc_id"]] += row["tokens"]
    documents = [doc_id for doc_id, _ in tokens.most_common(_DOCUMENTS)]
    return {"first_sample": samples[0], "last_sample": samples[-1], "documents": documents}


def propose(run: Run, snapshot: Snapshot, trends: list[dict[str, Any]], events: list[dict[str, Any]]) -> str:
    """One change, since the effect of two could not be told apart."""
    mixed = snapshot.whole["mixture"][run.mixture].stats["domains"]
    candidates = [row for row in trends if row["trend"] != "falling"]
    if not trends:
        return "The log has too few points to judge yet."
    if any(row["change"] is None for row in trends):
        return (
            "The loss is no longer finite. Look at the learning rate and at that event's documents before any weight."
        )
    if not candidates:
        teeth = any(event["kind"] == "saw_tooth" for event in events)
        return (
            "The loss saw-tooths: run `corpus doctor saw-tooth`." if teeth else "Every loss is falling: change nothing."
        )
    if len(candidates) == len(trends):
        return "No loss is falling, which no weight would mend: run `corpus doctor plateau`."
    worst = max(
        candidates,
        key=lambda row: (row["domain"].removeprefix("validation/") in mixed, row["trend"] == "rising", row["change"]),
    )
    domain = worst["domain"].removeprefix("validation/")
    told = f"`{worst['domain']}` is {worst['trend']}"
    if domain not in mixed:
        return f"{told}, and is no domain of this mixture. Add a source of such text."
    share, epochs = mixed[domain]["target"], mixed[domain]["epochs"]
    key = f"`{mixture_key(snapshot, run.mixture)}.weights.{domain}`"
    if worst["trend"] == "rising" and epochs > 1:
        return f"{told} while it repeats {epochs:.1f} times. Lower {key} from {share:.3g} to {share / _STEP:.3g}."
    room = share * snapshot.recipe["mixtures"][run.mixture]["max_epochs"] / epochs if epochs else 1
    raised = min(max(share * _STEP, share + _LEAST_RISE), room)
    if not share * _STEP <= raised < 1:
        return f"{told}, and has no more text to give. Add a source, or run `corpus doctor domain-not-learnt`."
    return f"{told}. Raise {key} from {share:.3g} to {raised:.3g}, and scale the others down alike."
