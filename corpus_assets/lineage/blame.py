"""Where a change entered: the snapshot, the asset, the partitions and the cause."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from corpus_assets.engine.catalog import attach
from corpus_assets.engine.causes import Cause, Comparison
from corpus_assets.errors import CorpusError
from corpus_assets.lineage.collect import living
from corpus_assets.lineage.diff import compare
from corpus_assets.lineage.documents import Document, Trace, Tracer
from corpus_assets.lineage.metrics import Metric
from corpus_assets.lineage.pairs import pair_states
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import rows

_MOVED = """
    CREATE TEMP TABLE moved AS
    SELECT doc_id, source, domain_after NOT NULL AS remains, shift,
           [CASE WHEN was THEN '0' || coalesce(reason_before, '') END,
            CASE WHEN now THEN '1' || coalesce(reason_after, '') END] AS fates
    FROM (
        SELECT *, domain_before = coalesce($domain, domain_before) AS was,
               domain_after = coalesce($domain, domain_after) AS now,
               if(now, {after}, 0) - if(was, {before}, 0) AS shift
        FROM pairs
    ) WHERE shift * $direction > 0
"""
# The group of documents that did most to move a metric.
_HEAVIEST = """
    CREATE TEMP TABLE heaviest AS
    FROM moved WHERE fates = (SELECT fates FROM moved GROUP BY fates ORDER BY abs(sum(shift)) DESC, fates LIMIT 1)
"""
_PARTITIONS = """
    SELECT source || '|' || date FROM before.extracted WHERE doc_id IN (SELECT doc_id FROM heaviest WHERE NOT remains)
    UNION SELECT source || '|' || date FROM after.extracted WHERE doc_id IN (SELECT doc_id FROM heaviest WHERE remains)
    ORDER BY 1
"""
_VALUES = {
    "tokens": "if(kept_{side}, tokens_{side}, 0)",
    "kept": "kept_{side}::INTEGER",
    "documents": "1",
    "dropped": "(NOT kept_{side})::INTEGER",
    "duplicates": "coalesce(reason_{side} LIKE '%duplicate', false)::INTEGER",
}


@dataclass(frozen=True)
class Blame:
    subject: str
    snapshot: str
    parent: str | None
    asset: str
    partitions: list[str]
    cause: str
    other_causes: list[str]
    """What else changed on the way to that asset in the same snapshot."""
    before: Any
    after: Any
    history: list[dict[str, Any]]
    """The value in each snapshot, oldest first."""


def blame_document(store: Store, name: str) -> Blame:
    """The latest change in its fate or its text."""
    tracer = Tracer(store)
    document = tracer.find(name)
    steps = [(snapshot, tracer.trace(snapshot, document)) for snapshot in living(store)]
    history = [{"snapshot": snapshot.id, "value": _fate(trace)} for snapshot, trace in reversed(steps)]
    for (snapshot, now), (parent, was) in pairwise(steps):
        if _standing(now) != _standing(was):
            return replace(_explain(tracer, document, parent, snapshot), history=history)
    snapshot, trace = steps[-1]
    assert trace, "it was found in some snapshot, and is the same in all"
    asset, reason = trace.dropped_by or "raw", trace.fate["drop_reason"]
    domain = trace.fate["domain"]
    ruled = reason in snapshot.recipe["domains"][domain]["rules"]
    cause = f"domains.{domain}.rules.{reason}" if ruled else reason or f"delivery {trace.partition}"
    cause += ", since the first snapshot that has its data"
    return Blame(document.doc_id, snapshot.id, None, asset, [trace.partition], cause, [], None, _fate(trace), history)


def blame_metric(store: Store, text: str, since: str | None = None) -> Blame:
    """Its sharpest turn for the worse, or if it has none, its sharpest change."""
    snapshots = Snapshots(store)
    snapshots.find()
    history = list(snapshots.history())[::-1]
    history = history[[snapshot.id for snapshot in history].index(snapshots.find(since).id) :] if since else history
    metric = Metric.parse(text, history)
    values = [metric.value(snapshot) for snapshot in history]
    steps = [place for place in range(1, len(values)) if values[place] != values[place - 1]]
    if not steps:
        raise CorpusError(f"{metric} is {values[0]:,g} in all {len(values)} snapshots, so there is no change to blame.")

    def severity(place: int) -> tuple[bool, float, int]:
        old, new = values[place - 1 : place + 1]
        return (new - old) * metric.worse > 0, abs(new - old) / max(old, new), place

    place = max(steps, key=severity)
    parent, snapshot = history[place - 1 : place + 1]
    found = _explain_metric(store, metric, parent, snapshot, 1 if values[place] > values[place - 1] else -1)
    shown = [int(value) if value.is_integer() else value for value in values]
    series = [{"snapshot": other.id, "value": value} for other, value in zip(history, shown, strict=True)]
    return replace(found, subject=str(metric), before=shown[place - 1], after=shown[place], history=series)


def _explain_metric(store: Store, metric: Metric, parent: Snapshot, snapshot: Snapshot, direction: int) -> Blame:
    comparison = compare(store, parent, snapshot)
    if metric.of_mixture or not Snapshots(store).refs().retired.keys().isdisjoint([parent.id, snapshot.id]):
        causes = comparison.causes("mixture" if metric.of_mixture else "selection")
        causes = sorted(causes, key=lambda cause: cause.asset != "mixture")
        causes = _ranked(causes, [metric.domain or ""])
        asset = causes[0].asset if causes else "selection"
        return _blame("", parent, snapshot, asset, comparison.changed(asset) or [], causes)
    tracer = Tracer(store)
    db = tracer.db
    pair_states(db, store, comparison.before, comparison.after)
    attach(db, store, comparison.before, "before", ["extracted"])
    attach(db, store, comparison.after, "after", ["extracted"])
    value = _VALUES.get(metric.name, "coalesce(reason_{side} = $reason, false)::INTEGER")
    named = {"domain": metric.domain, "direction": direction} | (
        {} if metric.name in _VALUES else {"reason": metric.name}
    )
    db.execute(_MOVED.format(before=value.format(side="before"), after=value.format(side="after")), named)
    db.execute(_HEAVIEST)
    (document,) = rows(db, "SELECT doc_id, source FROM heaviest ORDER BY abs(shift) DESC, doc_id DESC LIMIT 1")
    found = _explain(tracer, Document(**document), parent, snapshot, comparison)
    return replace(found, partitions=[key for (key,) in db.execute(_PARTITIONS).fetchall()])


def _explain(
    tracer: Tracer, document: Document, parent: Snapshot, snapshot: Snapshot, comparison: Comparison | None = None
) -> Blame:
    comparison = comparison or compare(tracer.store, parent, snapshot)
    was, now = tracer.trace(parent, document), tracer.trace(snapshot, document)
    present = [trace for trace in (now, was) if trace]
    key = present[0].partition
    asset = _deciding_asset(snapshot.stages, was, now) if was and now else "extracted"
    causes = comparison.causes(asset, key if snapshot.stages[asset].partitioned else "")
    if asset == "extracted" and causes and causes[0].kind == "delivery":
        asset = "raw"
    # A duplicate's fate may have changed because of what happened to the other document.
    pairs = [(other, trace.fate["dup_of"]) for other, trace in ((snapshot, now), (parent, was)) if trace]
    partners = [partner for other, doc_id in pairs if doc_id and (partner := tracer.partner(other, doc_id))]
    clues = [str(trace.fate["drop_reason"]) for trace in present]
    clues += [clue for trace in (*partners, *present) for clue in (trace.partition, trace.fate["domain"])]
    found = _blame(document.doc_id, parent, snapshot, asset, [key], _ranked(causes, clues))
    edited = was and now and _fate(was) == _fate(now)
    return replace(found, before=_fate(was), after=f"{_fate(now)}, with other text" if edited else _fate(now))


def _deciding_asset(stages: Iterable[str], was: Trace, now: Trace) -> str:
    if was.fate["domain"] != now.fate["domain"]:
        return "extracted"
    if _fate(was) != _fate(now) and was.row("eligible").get("decision") != now.row("eligible").get("decision"):
        return "eligible"
    # A later stage has no row for a document that an earlier one dropped, so the earliest difference decides.
    columns = ("drop_reason", "dup_of", "split") if _fate(was) != _fate(now) else ("text", "tokens")
    for stage in stages:
        if any(was.row(stage).get(column) != now.row(stage).get(column) for column in columns):
            return stage
    return "selection"


def _ranked(causes: Sequence[Cause], clues: Sequence[str]) -> list[Cause]:
    """Causes that name the earliest clues come first, except that a new profile comes before the limits it brought."""

    def distance(cause: Cause) -> list[bool]:
        return [not cause.subject.endswith(".profile"), *(clue not in cause.subject.split(".") for clue in clues)]

    return sorted(causes, key=distance)


def _blame(
    subject: str, parent: Snapshot, snapshot: Snapshot, asset: str, keys: list[str], causes: list[Cause]
) -> Blame:
    texts = list(dict.fromkeys(cause.text for cause in causes))
    unknown = f"no recipe key, delivery or stage version; corpus-assets {parent.product} → {snapshot.product}"
    return Blame(
        subject, snapshot.id, parent.id, asset, keys, texts[0] if texts else unknown, texts[1:], None, None, []
    )


def _standing(trace: Trace | None) -> tuple[str, str | None]:
    return _fate(trace), trace.text if trace and trace.fate["kept"] else None


def _fate(trace: Trace | None) -> str:
    if trace is None:
        return "not delivered"
    fate = trace.fate
    if fate["kept"]:
        return f"kept in {fate['domain']} ({fate['split']})"
    return f"{fate['drop_reason']} of {fate['dup_of']}" if fate["dup_of"] else str(fate["drop_reason"])
