"""The alarms on dedup, decontamination and validation data. Their evidence names documents and holds no text."""

from typing import Any

from corpus_assets.errors import listed
from corpus_assets.stage.declare import Check
from corpus_assets.store.snapshots import Finding
from corpus_assets.store.state import State

_MOST_REMOVED = 0.3
# A share of fewer documents says nothing.
_FEWEST_JUDGED = 10
_MOST_LEFT = 0.01
_MOST_SHIFT = 0.1
_DUE_TO_VALIDATE = 2


def _stats(state: State | None, asset: str) -> dict[str, Any]:
    output = state.whole.get(asset, {}).get("") if state else None
    return output.stats if output else {}


def _removed_share(state: State, last: State | None) -> Finding:
    sources = _stats(state, "duplicates")["sources"]
    rows = [{"source": name, **row, "share": row["removed"] / row["compared"]} for name, row in sources.items()]
    rows.sort(key=lambda row: -row["share"])
    judged = [row for row in rows if row["compared"] >= _FEWEST_JUDGED]
    if high := [f"{row['source']} ({row['share']:.0%})" for row in judged if row["share"] > _MOST_REMOVED]:
        advice = "Read some with `corpus why`; if they are not copies, raise the domain's `dedup.near`."
        return Finding(False, f"Dedup removed over {_MOST_REMOVED:.0%} of {listed(high)}. {advice}", rows)
    removed, compared = (sum(row[name] for row in rows) for name in ("removed", "compared"))
    return Finding(True, f"Dedup removed {removed:,} of {compared:,} documents.", rows)


def _threshold_pairs(state: State, last: State | None) -> Finding:
    pairs = _stats(state, "duplicates")["threshold_pairs"]
    return Finding(True, f"{len(pairs)} pairs lie closest to a threshold. `corpus why` shows a document.", pairs)


def _duplicates_left(state: State, last: State | None) -> Finding:
    samples = {"exact": _stats(state, "selection")["exact_left"], "near": _stats(state, "duplicates")["near_left"]}
    rows = [{"kind": kind, **row, "share": row["left"] / max(row["sampled"], 1)} for kind, row in samples.items()]
    found = " and ".join(f"{row['share']:.2%} {row['kind']}" for row in rows)
    message = f"Samples of the kept documents hold {found} duplicates."
    if rows[0]["share"] >= _MOST_LEFT:
        message += " Documents that differ only in what is masked or cut become equal after dedup."
    return Finding(all(row["share"] < _MOST_LEFT for row in rows), message, rows)


def _domain_shares(state: State, last: State | None) -> Finding:
    stats = _stats(state, "selection")
    after = {name: counts["tokens"] for name, counts in stats["domains"].items()}
    before = {name: tokens + stats["duplicate_tokens"].get(name, 0) for name, tokens in after.items()}
    rows = [
        {"domain": name, "before": before[name] / max(sum(before.values()), 1), "after": size / max(stats["tokens"], 1)}
        for name, size in after.items()
    ]
    moved = [
        f"{row['domain']} from {row['before']:.0%} to {row['after']:.0%}"
        for row in rows
        if abs(row["after"] - row["before"]) > _MOST_SHIFT
    ]
    message = f"Dedup moved the share of tokens of {listed(moved)}." if moved else "Dedup left the domains in balance."
    return Finding(not moved, message, rows)


def _steady_validation(state: State, last: State | None) -> Finding:
    now, before = (_stats(one, "selection").get("validation", {}) for one in (state, last))
    rows = [{"domain": name, **row} for name, row in now.items()]
    if changed := [name for name in before if before[name] != now.get(name)]:
        message = f"The validation data of {listed(changed)} changed, so its loss does not compare with earlier runs."
        return Finding(False, message, rows)
    return Finding(True, f"{sum(row['documents'] for row in rows):,} documents validate.", rows)


def _has_validation(state: State, last: State | None) -> Finding:
    """A pin that was fitted on a few documents, or on others than today's, names none that could validate."""
    stats = _stats(state, "selection")
    share = max(mixture["validation"] for mixture in state.recipe["mixtures"].values())
    members = state.by_domain("held_out")
    rows = [
        {"domain": name, "kept": counts["kept"]}
        for name, counts in stats["domains"].items()
        if counts["kept"] * share >= _DUE_TO_VALIDATE and not members[name]["member"]
    ]
    if not rows:
        return Finding(True, "Every domain that is large enough has validation data.")
    names = [row["domain"] for row in rows]
    cause = "its members were pinned before these documents came"
    fix = f"corpus refit validation --only {names[0]}"
    return Finding(False, f"There is no validation data for {listed(names)}: {cause}. Run `{fix}`.", rows)


def _usable_items(state: State, last: State | None) -> Finding:
    rows = [{"eval": name, **row} for name, row in _stats(state, "eval_index")["evals"].items()]
    if poor := [f"{row['eval']} ({row['usable']:,} of {row['items']:,})" for row in rows if _poor(row)]:
        advice = "The rest are unreadable, or too short to recognise. Check `question`, `options` and `answer`."
        return Finding(False, f"Only some items of {listed(poor)} can be looked for. {advice}", rows)
    return Finding(True, f"{sum(row['usable'] for row in rows):,} evaluation items are looked for.", rows)


def _poor(row: dict[str, Any]) -> bool:
    return bool(row["usable"] < 0.9 * row["items"])


def _eval_overlap(state: State, last: State | None) -> Finding:
    stats = _stats(state, "eval_matches")
    message = (
        f"{stats['contaminated']:,} documents hold evaluation items and are dropped; "
        f"{stats['quoted']:,} that items merely quote are kept. The view `eval_matches` lists them."
    )
    return Finding(True, message, stats["by_source"])


REMOVED_SHARE = Check("removed_share", "Dedup removes at most 30% of any source.", _removed_share)
THRESHOLD_PAIRS = Check("threshold_pairs", "Pairs on each side of the thresholds, for tuning.", _threshold_pairs)
DUPLICATES_LEFT = Check("duplicates_left", "Under 1% of an independent sample are duplicates.", _duplicates_left)
DOMAIN_SHARES = Check("domain_shares", "Dedup moves no domain's share of tokens by over 10 points.", _domain_shares)
STEADY_VALIDATION = Check("steady_validation", "Validation data is as in the last snapshot.", _steady_validation)
HAS_VALIDATION = Check("has_validation", "Every domain that is large enough has validation data.", _has_validation)
USABLE_ITEMS = Check("usable_items", "Nine in ten items of each evaluation set can be looked for.", _usable_items)
EVAL_OVERLAP = Check("eval_overlap", "The evaluation items found, by set and source.", _eval_overlap)
