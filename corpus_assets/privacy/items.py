"""The six items of the gate. Each gives a verdict on every source or label set, with its evidence.

They read the recipe in its JSON form, so that the same code judges today's recipe and the one in an old snapshot.
"""

# ruff: noqa: RUF009

import datetime as dt
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from corpus_assets.privacy.licences import PER_RECORD, refusal
from corpus_assets.recipe.compliance import Item
from corpus_assets.recipe.rules import RULES, SENSITIVE
from corpus_assets.stage.declare import key


def _filters(limits: Mapping[str, Mapping[str, Any]]) -> dict[str, list[str]]:
    return {domain: [name for name in SENSITIVE if given.get(name)] for domain, given in limits.items()}


def _plain(pattern: str) -> Any:
    return key(pattern, through=to_jsonable_python)


@dataclass(frozen=True)
class Undertakings:
    """All that the gate reads of a recipe."""

    use: str = key("use")
    region: str | None = key("region")
    declared: dict[str, str] = key("licenses")
    waivers: list[dict[str, str]] = _plain("waivers")
    licenses: dict[str, str] = key("sources.*.license")
    expires: dict[str, str | None] = _plain("sources.*.expires")
    origins: dict[str, str | None] = key("sources.*.origin")
    regions: dict[str, str | None] = key("sources.*.region")
    approvals: dict[str, str | None] = key("sources.*.approval")
    domains: dict[str, str] = key("sources.*.domain")
    routes: dict[str, dict[str, str]] = key("domains.*.route")
    profiles: dict[str, str] = key("domains.*.profile")
    filters: dict[str, list[str]] = key("domains.*.rules", through=_filters)
    vendors: dict[str, str | None] = key("labels.*.vendor")
    agreements: dict[str, str | None] = key("labels.*.confidentiality")


@dataclass(frozen=True)
class Verdict:
    item: Item
    subject: str
    """A source, or a label set."""
    status: Literal["passed", "exempt", "waived", "blocked"]
    evidence: str
    key: tuple[str, ...] = ()
    """The recipe key that mends it."""
    fix: str = ""

    @property
    def message(self) -> str:
        kind = "label set" if self.item == "labels" else "source"
        return f"{kind} `{self.subject}`: {self.evidence}. {self.fix}"


def judge_recipe(terms: Undertakings, today: dt.date | None) -> list[Verdict]:
    """Every item but the rescan. A stage has no clock, so it passes None and leaves expiry to its guard."""
    verdicts = [
        verdict
        for source in terms.licenses
        for verdict in (
            judge_licence(terms, source, terms.licenses[source]),
            *_sensitive(terms, source),
            _expiry(terms, source, today),
            _region(terms, source),
        )
    ]
    return waived(terms, [*verdicts, *(_labels(terms, name) for name in terms.agreements)])


def waived(terms: Undertakings, verdicts: list[Verdict]) -> list[Verdict]:
    covered = {(waiver["item"], waiver["covers"]) for waiver in terms.waivers}
    return [
        replace(verdict, status="waived")
        if verdict.status == "blocked" and (verdict.item, verdict.subject) in covered
        else verdict
        for verdict in verdicts
    ]


def waiver_hint(verdict: Verdict) -> str:
    return (
        "To release anyway, on the record, add to `waivers`: "
        f"{{item: {verdict.item}, covers: {verdict.subject}, by: YOUR NAME, reason: WHY}}"
    )


def judge_licence(terms: Undertakings, source: str, licence: str) -> Verdict:
    if licence == PER_RECORD:
        return Verdict("license", source, "passed", f"only records whose own licence allows {terms.use} use are kept")
    if not (why := refusal(licence, terms.use, terms.declared)):
        return Verdict("license", source, "passed", f"{licence} allows {terms.use} use")
    if refusal(licence, "research", terms.declared) is None:
        fix = "Remove the source, or set `use: research` if that is what the model is for."
    else:
        fix = (
            "Set `license` to its SPDX id, or to `own` for text that is yours; "
            "declare a contract under `licenses`; or remove the source."
        )
    return Verdict("license", source, "blocked", f"its licence `{licence}` {why}", ("sources", source, "license"), fix)


def judge_rescan(source: str, documents: int, left: Mapping[tuple[str, str], int]) -> Verdict:
    """`left` counts the identifiers that the rescan found, by domain and kind."""
    if not left:
        return Verdict("personal_data", source, "passed", f"no identifier is left in {documents:,} documents")
    found = ", ".join(f"{count:,} {kind}" for (_, kind), count in left.items())
    domain = next(iter(left))[0]
    fix = f"Take the kind out of `domains.{domain}.pii.keep`, or list public values under `allow`."
    where = ("domains", domain, "pii", "keep")
    return Verdict("personal_data", source, "blocked", f"its masked text still holds {found}", where, fix)


def _sensitive(terms: Undertakings, source: str) -> Iterator[Verdict]:
    home = terms.domains[source]
    for domain in dict.fromkeys([home, *terms.routes[home].values()]):
        profile, ran = terms.profiles[domain], terms.filters[domain]
        if off := [name for name in SENSITIVE if profile in RULES[name].limits and name not in ran]:
            evidence = f"domain `{domain}` turns off the sensitive-content rule `{off[0]}`"
            fix = "Turn it back on, or set `profile: none` if the text is curated."
            yield Verdict("sensitive", source, "blocked", evidence, ("domains", domain, "rules", off[0]), fix)
        elif ran:
            yield Verdict("sensitive", source, "passed", f"domain {domain} ran {', '.join(ran)}")
        else:
            yield Verdict("sensitive", source, "exempt", f"domain {domain} has profile {profile}, which runs no filter")


def _expiry(terms: Undertakings, source: str, today: dt.date | None) -> Verdict:
    last = terms.expires[source]
    if last and today and dt.date.fromisoformat(last) < today:
        fix = "Renew it and move `expires`, or remove the source."
        return Verdict(
            "expiry", source, "blocked", f"its licence expired on {last}", ("sources", source, "expires"), fix
        )
    if last and any((waiver["item"], waiver["covers"]) == ("expiry", source) for waiver in terms.waivers):
        return Verdict("expiry", source, "waived", f"licensed until {last}")
    return Verdict("expiry", source, "passed", f"licensed until {last}" if last else "no end date")


def _region(terms: Undertakings, source: str) -> Verdict:
    region, approval = terms.regions[source], terms.approvals[source]
    if not region or region.casefold() == (terms.region or "").casefold():
        return Verdict("region", source, "passed", f"stays in {region}" if region else "no region is stated")
    move = f"data from {region} is processed in {terms.region or 'a region that the recipe does not state'}"
    if approval:
        return Verdict("region", source, "passed", f"{move}, approved: {approval}")
    fix = "Record the transfer's `approval` on the source" + (
        "." if terms.region else ", or set the project's `region`."
    )
    return Verdict("region", source, "blocked", f"{move}, with no approval", ("sources", source, "region"), fix)


def _labels(terms: Undertakings, name: str) -> Verdict:
    vendor, agreement = terms.vendors[name], (terms.agreements[name] or "").strip()
    if agreement:
        return Verdict("labels", name, "passed", f"confidentiality: {agreement}")
    if not vendor:
        return Verdict("labels", name, "exempt", "no outside vendor is named, and no agreement is recorded")
    fix = "Set `confidentiality` to the agreement that binds its annotators."
    evidence = f"{vendor} labelled it, and no confidentiality agreement is recorded"
    return Verdict("labels", name, "blocked", evidence, ("labels", name, "confidentiality"), fix)
