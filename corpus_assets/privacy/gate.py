"""Stops data from leaving. No fingerprint holds the clock, so this runs before every build, restore and export."""

import dataclasses
import datetime as dt
from typing import Any

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.privacy.items import Undertakings, Verdict, judge_licence, judge_recipe, waived, waiver_hint
from corpus_assets.project import Project
from corpus_assets.recipe.compliance import Terms
from corpus_assets.recipe.keys import pick
from corpus_assets.store.snapshots import Snapshot, Snapshots


def require_compliance(project: Project) -> None:
    """The items that the recipe alone settles."""
    recipe = project.recipe
    _require_passed(
        project, judge_recipe(_undertakings(recipe), dt.date.today()), "The compliance gate blocks a release."
    )
    for place, waiver in enumerate(recipe.waivers):
        kind, known = ("label set", recipe.labels) if waiver.item == "labels" else ("source", recipe.sources)
        if waiver.covers not in known and not _was_a_source(project, waiver.covers):
            at = project.lines.at("waivers", str(place), "covers")
            raise CorpusError(f"{at}: this waiver covers no {kind}. {nearest(waiver.covers, known)}")


def require_releasable(project: Project, snapshot: Snapshot) -> None:
    """Whether a snapshot's data may leave today: under today's use, terms, waivers and takedowns.

    A source that has since left the recipe is held to the terms and waivers that the snapshot recorded.
    """
    Snapshots(project.store).require_data(snapshot)
    then, now = snapshot.recipe, project.recipe.model_dump(mode="json")
    record = snapshot.whole["compliance"][""].stats
    held = {row["source"]: row for row in record["sources"] if row["documents"]}
    sources = {
        name: then["sources"][name]
        | {key: value for key, value in now["sources"].get(name, {}).items() if key in Terms.model_fields}
        for name in held
    }
    # What was done to the text is past, so the waivers for that stand. Those for a source's terms can be withdrawn.
    standing = [
        waiver
        for waiver in then["waivers"]
        if waiver["covers"] not in now["sources"] or waiver["item"] in ("sensitive", "personal_data")
    ]
    terms = _undertakings(
        then
        | {"use": now["use"], "region": now["region"], "sources": sources}
        | {"licenses": then["licenses"] | now["licenses"], "waivers": [*standing, *now["waivers"]]}
    )
    records = [judge_licence(terms, name, licence) for name, row in held.items() for licence in row["record_licenses"]]
    verdicts = [*judge_recipe(terms, dt.date.today()), *waived(terms, records)]
    _require_passed(project, verdicts, f"The compliance gate does not let {snapshot.id} leave.")
    if project.recipe.takedowns.any and then["takedowns"] != now["takedowns"]:
        from corpus_assets.privacy.holdings import Holdings

        if released := Holdings(project.store, project.recipe.takedowns).of(snapshot).released:
            file = project.recipe.takedowns.file
            at = file.path if file and not project.lines.written("takedowns") else project.lines.at("takedowns")
            raise CorpusError(
                f"{at}: {snapshot.id} holds {len(released):,} documents that are taken "
                "down, so it may not leave. Run `corpus build` for a release without them."
            )


def _undertakings(recipe: Any) -> Undertakings:
    return Undertakings(
        **{
            field.name: field.metadata["through"](pick(recipe, field.metadata["key"].split(".")))
            for field in dataclasses.fields(Undertakings)
        }
    )


def _was_a_source(project: Project, name: str) -> bool:
    return any(name in snapshot.recipe["sources"] for snapshot in Snapshots(project.store).history())


def _require_passed(project: Project, verdicts: list[Verdict], headline: str) -> None:
    if blocked := [verdict for verdict in verdicts if verdict.status == "blocked"]:
        lines = [f"{project.lines.at(*verdict.key)}: {verdict.message}" for verdict in blocked]
        raise CorpusError("\n".join([headline, *lines, waiver_hint(blocked[0])]))
