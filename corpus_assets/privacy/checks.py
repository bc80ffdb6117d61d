"""Alarms about personal data. They warn; only the gate blocks."""

from corpus_assets.errors import listed
from corpus_assets.stage.declare import Check
from corpus_assets.store.snapshots import Finding
from corpus_assets.store.state import State

_MOST_PLACEHOLDERS_PER_MILLION = 5000
_MOST_SHIFT = 0.03
# Fewer masks than this teach a model nothing, however small the domain.
_FEWEST_MASKS = 50


def _drift(state: State, _: State | None) -> Finding:
    drift = state.whole["privacy_review"][""].stats["drift"]
    advice = []
    for domain, found in drift.items():
        if found["masks"] < _FEWEST_MASKS:
            continue
        if (placeholders := found["placeholders_per_million_tokens"]) > _MOST_PLACEHOLDERS_PER_MILLION:
            advice.append(
                f"Domain {domain} has {placeholders:,.0f} placeholders per million tokens, and a model would learn to "
                f"write them: set `domains.{domain}.pii.strategy: synthesize`."
            )
        elif found["shift"] > _MOST_SHIFT:
            advice.append(
                f"Masking moved {found['shift']:.1%} of the words of domain {domain}: list public values under "
                f"`domains.{domain}.pii.allow`, or lower `dense_count` and `dense_share` there to drop the worst."
            )
    rows = [{"domain": domain} | found for domain, found in drift.items()]
    return Finding(not advice, " ".join(advice) or "Masking has not bent any domain.", rows)


def _takedowns_match(state: State, _: State | None) -> Finding:
    count = state.whole["takedowns"][""].stats["unmatched"]
    return Finding(not count, f"{count} takedown entries match no document so far. `corpus takedown` names them.")


def _agreements(state: State, _: State | None) -> Finding:
    items = state.whole["compliance"][""].stats["items"]
    bare = [item["subject"] for item in items if item["item"] == "labels" and item["status"] == "exempt"]
    return Finding(not bare, f"These label sets record no `confidentiality` agreement: {listed(bare)}.")


DRIFT = Check("masking_drift", "Masking has not filled a domain with placeholders, or moved its words.", _drift)
TAKEDOWNS_MATCH = Check("takedowns_match", "Every takedown entry has matched a document.", _takedowns_match)
AGREEMENTS = Check("agreements_recorded", "Every label set records its confidentiality agreement.", _agreements)
