"""Probes for good text that was lost: to rules, to keywords or to dedup."""

from collections.abc import Iterator
from itertools import groupby

from corpus_assets.recipe.rules import BLOCKED_URL, RULES, SENSITIVE, WRONG_LANGUAGE
from corpus_assets.training.doctor.case import FEWEST, Case, Row, Suspicion, beyond

_MOST_LOST, _MOST_FOR_ONE_REASON, _MOST_BY_KEYWORD, _MOST_NEAR, _MOST_NEAR_IN_LAW = 0.3, 0.15, 0.02, 0.3, 0.02
_SPECIALIST = r"(?i)law|legal|statut|court|medic|clinic|health|drug|pharm|法律|法规|医|药"
_NEAR = ("near_duplicate", "spliced_duplicate")

_DROPS = """
    SELECT domain, drop_reason AS reason, count(*) AS documents,
           count(*) / sum(count(*)) OVER (PARTITION BY domain) AS share, min(doc_id, 3) AS examples
    FROM selection WHERE {scope} GROUP BY domain, reason QUALIFY reason NOT NULL ORDER BY domain, documents DESC, reason
"""


def _drops(case: Case, scope: str = "true", **values: object) -> Iterator[tuple[str, list[Row]]]:
    """By domain, the commonest reason first. An exact copy is no loss."""
    found = [row for row in case.rows(_DROPS.format(scope=scope), **values) if row["reason"] != "exact_duplicate"]
    return ((domain, list(own)) for domain, own in groupby(found, key=lambda row: row["domain"]))


def _key(case: Case, domain: str, reason: str) -> str | None:
    if reason in case.domains[domain]["rules"]:
        return f"domains.{domain}.rules.{reason}"
    own = {
        WRONG_LANGUAGE: "languages",
        BLOCKED_URL: "block_urls",
        "near_duplicate": "dedup.near",
        "spliced_duplicate": "dedup.spliced",
        "personal_data": "pii.dense_share",
    }
    shared = {
        "contaminated": "evals",
        "dropped_by_user": "decisions",
        "unlicensed": "licenses",
        "protected": "protected",
    }
    return f"domains.{domain}.{own[reason]}" if reason in own else shared.get(reason)


def _lost(case: Case, cause: str, what: str, drops: list[Row], limit: float) -> Iterator[Suspicion]:
    share, count = (sum(row[name] for row in drops) for name in ("share", "documents"))
    if share > limit and count >= FEWEST:
        top = drops[0]
        message = f"{share:.0%} of {what} is dropped, most often as `{top['reason']}`."
        reasons = [{name: row[name] for name in ("reason", "documents", "share")} for row in drops[:5]]
        key = _key(case, top["domain"], top["reason"])
        yield Suspicion(cause, beyond(share, limit), message, key, reasons + case.quoted(top["examples"]))


def survival(case: Case) -> Iterator[Suspicion]:
    for domain, drops in _drops(case):
        yield from _lost(case, "survival", f"`{domain}`", drops, _MOST_LOST)


def chinese_survival(case: Case) -> Iterator[Suspicion]:
    for domain, drops in _drops(case, "language = 'zh'"):
        yield from _lost(case, "chinese_survival", f"the Chinese of `{domain}`", drops, _MOST_LOST)


def drop_reasons(case: Case) -> Iterator[Suspicion]:
    """Code and maths, also where they lie in a domain whose rules were made for prose."""
    named = [name for name in case.domains if name.lower().startswith(("code", "math"))]
    formal = case.with_profile("code", "math")
    for domain, drops in _drops(case, "domain IN $names::VARCHAR[] OR language = 'code'", names=formal + named):
        for row in drops:
            rule = RULES.get(row["reason"])
            if row["reason"] not in case.domains[domain]["rules"]:
                continue
            limit = max(rule.expected if rule else 0, _MOST_FOR_ONE_REASON)
            for found in _lost(case, "drop_reasons", f"the code or maths of `{domain}`", [row], limit):
                if domain not in formal:
                    message = f"{found.message} Its profile is `{case.domains[domain]['profile']}`."
                    found = Suspicion(found.cause, found.severity, message, f"domains.{domain}.profile", found.evidence)
                yield found


def keywords(case: Case) -> Iterator[Suspicion]:
    """Advice against gambling or fraud names them, so a rule that looks for words takes it too."""
    for domain, drops in _drops(case):
        for row in drops:
            rule = case.domains[domain]["rules"].get(row["reason"]) or {}
            condition = str(rule.get("drop_if") or rule.get("signal") or "").lower()
            if row["reason"] in SENSITIVE or any(word in condition for word in ("sensitive", "spam", "title")):
                yield from _lost(case, "keywords", f"`{domain}`", [row], _MOST_BY_KEYWORD)


def too_much_dedup(case: Case) -> Iterator[Suspicion]:
    """Two statutes or two leaflets can differ in one figure, and both matter."""
    query = "SELECT DISTINCT domain FROM selection WHERE regexp_matches(domain || ' ' || source, $names)"
    exacting = {*case.with_profile("legal"), *(row["domain"] for row in case.rows(query, names=_SPECIALIST))}
    for domain, drops in _drops(case):
        limit = _MOST_NEAR_IN_LAW if domain in exacting else _MOST_NEAR
        yield from _lost(case, "too_much_dedup", f"`{domain}`", [r for r in drops if r["reason"] in _NEAR], limit)
