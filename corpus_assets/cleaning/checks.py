"""Alarms for rules that kill more than they should."""

from typing import Any

from corpus_assets.recipe.rules import EXPECTED_RATE, RULES, SENSITIVE
from corpus_assets.stage.declare import Check
from corpus_assets.store.snapshots import Finding
from corpus_assets.store.state import State

_MOST_SENSITIVE = 0.15
_SHARP_FALL = 0.1
# Fewer documents than this are no pattern.
_LEAST_HITS = 3


def _expected(name: str, rule: Any) -> float:
    rule = rule or {}
    if rule.get("expected") is not None:
        return float(rule["expected"])
    if name == "perplexity_tails":
        return float(EXPECTED_RATE + (rule["min"] or 0) + 1 - (rule["max"] or 1))
    return RULES[name].expected if name in RULES else EXPECTED_RATE


def _rule_rates(state: State, _: State | None) -> Finding:
    rows: list[dict[str, Any]] = []
    for domain, counts in state.by_domain("eligible").items():
        for name, hits in counts.items():
            column, _dot, rule = name.partition(".")
            if column == "fired" and hits >= _LEAST_HITS:
                rate = hits / counts["documents"]
                expected = _expected(rule, state.recipe["domains"][domain]["rules"].get(rule))
                if rate > expected:
                    rows.append({"domain": domain, "rule": rule, "hits": hits, "rate": rate, "expected": expected})
    rows.sort(key=lambda row: -row["rate"])
    told = "; ".join(f"`{row['rule']}` hits {row['rate']:.0%} of {row['domain']}" for row in rows[:3])
    advice = "Read what it drops, then change its limit or set its `expected`."
    return Finding(not rows, f"{told}. {advice}" if rows else "No rule hits more than its expected share.", rows)


def _sensitive_share(state: State, _: State | None) -> Finding:
    rows: list[dict[str, Any]] = []
    for domain, counts in state.by_domain("eligible").items():
        hits = sum(counts[f"fired.{rule}"] for rule in SENSITIVE)
        if hits >= _LEAST_HITS and hits > _MOST_SENSITIVE * counts["documents"]:
            rows.append({"domain": domain, "hits": hits, "rate": hits / counts["documents"]})
    told = "; ".join(f"{row['rate']:.0%} of {row['domain']}" for row in rows[:3])
    failed = f"Sensitive filtering drops {told}. Read what it drops: the filter or the source is wrong."
    return Finding(not rows, failed if rows else f"Sensitive filtering is within {_MOST_SENSITIVE:.0%}.", rows)


def _survival(state: State, before: State | None) -> Finding:
    earlier = before.by_domain("eligible") if before else {}
    rows: list[dict[str, Any]] = []
    for domain, counts in state.by_domain("eligible").items():
        if domain in earlier:
            was, now = (side["passed"] / max(side["documents"], 1) for side in (earlier[domain], counts))
            if now < was * (1 - _SHARP_FALL) and round((was - now) * counts["documents"]) >= _LEAST_HITS:
                rows.append({"domain": domain, "before": was, "after": now})
    told = "; ".join(f"{row['domain']} from {row['before']:.0%} to {row['after']:.0%}" for row in rows[:3])
    failed = f"Survival fell: {told}. `corpus diff` shows the cause."
    return Finding(not rows, failed if rows else "No domain's survival fell sharply.", rows)


CHECKS = (
    Check("rule_rates", "No rule hits more of a domain than is expected of it.", _rule_rates),
    Check("sensitive_share", "Sensitive filtering drops at most 15% of a domain.", _sensitive_share),
    Check("survival", "No domain's survival is a tenth lower than in the last snapshot.", _survival),
)
