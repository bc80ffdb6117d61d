"""One document's whole story. The only text in it is masked."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from corpus_assets.errors import CorpusError
from corpus_assets.lineage.collect import living
from corpus_assets.lineage.documents import Document, Trace, Tracer
from corpus_assets.recipe.rules import RULES
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import literal, rows, scan

_MOST_PASSAGES = 5
_PASSAGE = 200
# Not the item's name, which may be a person's.
_LABELS = """
    SELECT task, p.label, confidence, votes, decided_by, fate
    FROM {placed} p JOIN {decided} USING (task, item) WHERE doc_id = {doc_id} ORDER BY task, item
"""


@dataclass(frozen=True)
class Reading:
    """A signal against its limit."""

    rule: str
    signal: str
    value: Any
    min: float | None
    max: float | None
    fired: bool


@dataclass(frozen=True)
class Cluster:
    dup_id: str
    dup_of: str | None
    similarity: float | None
    size: int
    members: list[dict[str, Any]]
    """The first twenty."""
    passages: list[dict[str, str]]
    """The start of this document beside the start of the kept one, and then where they differ."""


@dataclass(frozen=True)
class Story:
    doc_id: str
    snapshot: str
    source: str
    source_id: str | None
    source_file: str
    line: int
    partition: str
    domain: str
    language: str
    kept: bool
    drop_reason: str | None
    dropped_by: str | None
    """The asset that dropped it."""
    split: str | None
    tokens: int | None
    excerpt: str
    fired: list[str]
    decision: str | None
    signals: list[Reading]
    edits: dict[str, int]
    """For each stage that edited it, the change in its length, in characters."""
    masks: dict[str, int]
    evidence: dict[str, Any]
    """The row of the asset that dropped or withheld it."""
    cluster: Cluster | None
    labels: list[dict[str, Any]]
    """Those that passed their label set's gate, each with its `task` and its `fate` in the release."""
    drawn: dict[str, float]
    """How many times each mixture trains on it."""
    snapshots: dict[str, str]
    """Its fate in each snapshot that holds it, newest first."""


def tell(store: Store, name: str, snapshot_name: str | None = None) -> Story:
    """As of the given snapshot, or the latest that holds the document."""
    tracer = Tracer(store)
    document = tracer.find(name)
    held = [(snapshot, trace) for snapshot in living(store) if (trace := tracer.trace(snapshot, document))]
    wanted = Snapshots(store).find(snapshot_name).id if snapshot_name else held[0][0].id
    chosen = [entry for entry in held if entry[0].id == wanted]
    if not chosen:
        raise CorpusError(f"{wanted} does not hold `{name}`. The latest that does is {held[0][0].id}.")
    snapshot, trace = chosen[0]
    read, fate = trace.row("extracted"), trace.fate
    fired = list(dict.fromkeys(rule for row in trace.rows.values() for rule in row.get("fired") or []))
    explaining = "duplicates" if fate["split"] == "withheld" else trace.dropped_by or ""
    return Story(
        doc_id=document.doc_id,
        snapshot=snapshot.id,
        partition=trace.partition,
        **{column: read[column] for column in ("source", "source_id", "source_file", "line", "domain", "language")},
        **{column: fate[column] for column in ("kept", "drop_reason", "split", "tokens")},
        dropped_by=trace.dropped_by,
        excerpt=trace.row("excerpts").get("excerpt", ""),
        fired=fired,
        decision=trace.row("eligible").get("decision"),
        signals=_readings(snapshot, trace, fired),
        edits={stage: len(text) - len(earlier) for (_, earlier), (stage, text) in pairwise(trace.texts.items())},
        masks=dict(Counter(trace.row("masked").get("masks", []))),
        evidence={k: v for k, v in trace.row(explaining).items() if k not in ("doc_id", "text")},
        cluster=_cluster(tracer, snapshot, trace),
        labels=_labels(tracer, snapshot, document),
        drawn=_drawn(tracer, snapshot, document, fate["tokens"]),
        snapshots={other.id: found.fate["drop_reason"] or "kept" for other, found in held},
    )


def _readings(snapshot: Snapshot, trace: Trace, fired: list[str]) -> list[Reading]:
    values = trace.row("signals") | trace.row("scores")
    limits = snapshot.recipe["domains"][trace.fate["domain"]]["rules"]
    return [
        Reading(name, signal, values[signal], limit["min"], limit["max"], name in fired)
        for name, signal, limit in limited_signals(limits)
        if values.get(signal) is not None
    ]


def limited_signals(rules: dict[str, Any]) -> list[tuple[str, str, dict[str, Any]]]:
    """Each resolved rule that holds a signal to a limit, with the signal's name and the limit."""
    return [
        (name, limit.get("signal") or (RULES[name].signal if name in RULES else name), limit)
        for name, limit in rules.items()
        if limit and (limit["min"], limit["max"]) != (None, None)
    ]


def _cluster(tracer: Tracer, snapshot: Snapshot, trace: Trace) -> Cluster | None:
    fate = trace.fate
    if fate["dup_id"] is None:
        return None
    selection = scan(tracer.store, [snapshot.whole["selection"][""].files["table"]])
    query = f"SELECT doc_id, source, kept, similarity FROM {selection} WHERE dup_id = ? ORDER BY kept DESC, 1 LIMIT 20"
    other = tracer.partner(snapshot, fate["dup_of"]) if fate["dup_of"] else None
    passages = _side_by_side(trace.text, other.text) if other and trace.row("masked") and other.row("masked") else []
    members = rows(tracer.db, query, fate["dup_id"])
    return Cluster(fate["dup_id"], fate["dup_of"], fate["similarity"], fate["cluster_size"], members, passages)


def _side_by_side(this: str, kept: str) -> list[dict[str, str]]:
    left, right = (re.split(r"(?<=[。！？\n])|(?<=[.!?] )", text[:200_000]) for text in (this, kept))
    pairs = [(this, kept)] + [
        ("".join(left[low:high]), "".join(right[start:end]))
        for kind, low, high, start, end in difflib.SequenceMatcher(None, left, right).get_opcodes()
        if kind != "equal"
    ]
    return [{"this": one[:_PASSAGE].strip(), "kept": other[:_PASSAGE].strip()} for one, other in pairs[:_MOST_PASSAGES]]


def _labels(tracer: Tracer, snapshot: Snapshot, document: Document) -> list[dict[str, Any]]:
    if not snapshot.recipe.get("labels") or not snapshot.whole.keys() >= {"labeled", "labels"}:
        return []
    placed, decided = (scan(tracer.store, [snapshot.whole[name][""].files["table"]]) for name in ("labeled", "labels"))
    return rows(tracer.db, _LABELS.format(placed=placed, decided=decided, doc_id=literal(document.doc_id)))


def _drawn(tracer: Tracer, snapshot: Snapshot, document: Document, tokens: int | None) -> dict[str, float]:
    drawn = {}
    for name, mixture in snapshot.whole["mixture"].items():
        query = f"SELECT sum(tokens) AS n FROM {scan(tracer.store, [mixture.files['table']])}"
        found = rows(tracer.db, f"{query} WHERE doc_id = {literal(document.doc_id)} AND split = 'train'")[0]["n"]
        drawn[name] = round(found / tokens, 2) if found and tokens else 0
    return drawn
