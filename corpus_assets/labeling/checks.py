"""The alarms of the labeled layer. None blocks a build: a batch that fails withholds its own labels."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from corpus_assets.errors import listed
from corpus_assets.stage.declare import Check
from corpus_assets.store.snapshots import Finding
from corpus_assets.store.state import State

Row = dict[str, Any]
Stats = dict[str, list[Row]]
Faults = Iterator[tuple[Row, str]]
"""Each row that is amiss, and what to say of it."""

_LEAST_RAW, _LEAST_COMPARED = 0.85, 30
_LEAST_FALL, _NOISE = 0.05, 2.0
_MOST_BROKEN, _MOST_UNKNOWN = 0.05, 0.01
_ADVICE = {
    "stop": "stop, audit it and mend the guideline",
    "pilot": "stay in pilot",
    "undefined": "it needs items with two votes, and more than one label",
}


def _notes(stats: Stats, last: Stats) -> Faults:
    return ((row, row["note"].rstrip(".")) for row in stats.get("notes", ()))


def _gate(stats: Stats, last: Stats) -> Faults:
    for row in stats.get("batches", ()):
        if row["withheld"]:
            value = "undefined" if row["value"] is None else f"{math.floor(row['value'] * 1000) / 1000:.3f}"
            fault = f"has {row['metric']} {value}, so {row['withheld']:,} labels are withheld"
            yield row, f"batch {row['batch']} {fault} ({_ADVICE[row['verdict']]})"


def _current(stats: Stats) -> list[Row]:
    """A failed batch whose items were all labelled again no longer matters."""
    return [row for row in stats.get("batches", ()) if row["verdict"] == "go" or row["withheld"]]


def _raw(stats: Stats, last: Stats) -> Faults:
    for row in _current(stats):
        if row["raw"] is not None and row["raw"] < _LEAST_RAW:
            yield row, f"batch {row['batch']} has raw agreement {row['raw']:.1%}, under {_LEAST_RAW:.0%}"
        if row["verdict"] == "go" and row["compared"] < _LEAST_COMPARED:
            yield row, f"batch {row['batch']} passed on only {row['compared']} items with two votes"


def _guideline(stats: Stats, last: Stats) -> Faults:
    guides, before = ({row["task"]: row for row in side.get("guideline", ())} for side in (stats, last))
    for task, guide in guides.items():
        old = before.get(task, guide)
        if old["version"] == guide["version"] and old["sha256"] != guide["sha256"]:
            yield guide, f"{guide['path']} changed, but is still version {guide['version']}"
        if guide["lacks"]:
            yield guide, f"{guide['path']} lacks {guide['lacks']}"
    for row in _current(stats):
        if row["stale"]:
            now = guides[row["task"]]["version"]
            yield row, f"batch {row['batch']} followed guideline {row['guideline']}, and the current one is {now}"
        elif row["task"] in guides and not row["guideline"]:
            yield row, f"batch {row['batch']} records no guideline: add a column `guideline`, or set `followed`"


def _decay(stats: Stats, last: Stats) -> Faults:
    """The latest period against the best before it. A fall counts if it is both large and beyond noise."""
    periods: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for scope, title in (("week", "by week"), ("batch", "batches")):
        for row in stats.get(title, ()):
            if row["value"] is not None:
                periods[row["task"], scope].append(row)
    for (_, scope), (*earlier, latest) in periods.items():
        if best := max(earlier, key=lambda row: row["low"], default=None):
            noise = math.hypot(best["value"] - best["low"], latest["high"] - latest["value"]) / 1.96
            if best["value"] - latest["value"] > max(_LEAST_FALL, _NOISE * noise):
                fall = f"from {best['value']:.2f} in {scope} {best[scope]} to {latest['value']:.2f} in {latest[scope]}"
                yield latest, f"agreement fell {fall}"


def _open_errors(stats: Stats, last: Stats) -> Faults:
    for row in stats.get("errors", ()):
        if left := row["times"] - row["confirmed"]:
            yield row, f"{left:,} errors of {row['error']} are not confirmed as mended (remedy: {row['remedy']})"


def _conflicts(stats: Stats, last: Stats) -> Faults:
    for row in stats.get("labels", ()):
        if row["conflicts"]:
            yield row, f"{row['conflicts']:,} texts have different labels under different items"


def _joined(stats: Stats, last: Stats) -> Faults:
    fixes = {
        "no_document": "match no document by id or by text: add their texts as a source, or name theirs as `source`",
        "ambiguous": "match several documents: set `source`, or use each `doc_id`",
        "dropped": "are of documents that were dropped",
        "conflict": "contradict another label of the same document",
    }
    for row in stats.get("fates", ()):
        if row["fate"] in fixes:
            yield row, f"{row['labels']:,} labels that passed are not released, since they {fixes[row['fate']]}"


def _health(stats: Stats, last: Stats) -> Faults:
    for row in stats.get("health", ()):
        if row["fragments"] > _MOST_BROKEN * row["kept"]:
            yield row, f"{row['fragments']:,} of {row['kept']:,} kept documents are under 10 tokens"
        if (hollow := max(row["empty"], row["titles_only"])) > _MOST_BROKEN * row["documents"]:
            yield row, f"{hollow:,} of {row['documents']:,} documents are empty, or only a title"
        if row["conflicts"]:
            yield row, f"{row['conflicts']:,} texts come with conflicting labels"
        if row["unknown_share"] and row["unknown_share"] > _MOST_UNKNOWN:
            yield row, f"{row['unknown_share']:.1%} of the tokens are the tokenizer's unknown token"


# For each asset, its alarms: name, what holds when all is well, and the faults.
ALARMS: dict[str, tuple[tuple[str, str, Callable[[Stats, Stats], Faults]], ...]] = {
    "votes": (("votes_are_tidy", "No vote had to be mended or left out.", _notes),),
    "audits": (("errors_are_closed", "Every error that an audit found is confirmed as mended.", _open_errors),),
    "agreement_by": (("weeks_hold_up", "Agreement is not decaying from week to week.", _decay),),
    "batches": (
        ("batches_pass", "No batch withholds its labels.", _gate),
        ("raw_agreement", "Raw agreement is at least 85%, on enough items.", _raw),
        ("batches_hold_up", "Agreement is not decaying from batch to batch.", _decay),
        ("guideline_is_current", "No batch followed a stale or unfinished guideline.", _guideline),
    ),
    "labels": (("labels_are_consistent", "No text has two labels.", _conflicts),),
    "labeled": (("labels_have_documents", "Every label that passed has a kept document.", _joined),),
    "health": (("domains_are_healthy", "No domain is full of fragments, blanks or conflicting labels.", _health),),
}


def worded(row: Row, fault: str) -> str:
    return f"{row.get('task') or row['domain']}: {fault}"


def checks_of(asset: str) -> tuple[Check, ...]:
    def check(name: str, about: str, faults: Callable[[Stats, Stats], Faults]) -> Check:
        def judge(state: State, last: State | None) -> Finding:
            now, before = (side.whole.get(asset, {}).get("") if side else None for side in (state, last))
            found = list(faults(now.stats if now else {}, before.stats if before else {}))
            message = listed((worded(*fault) for fault in found), most=4) + "."
            return Finding(not found, message if found else about, [row for row, _ in found[:30]])

        return Check(name, about, judge)

    return tuple(check(*alarm) for alarm in ALARMS.get(asset, ()))
