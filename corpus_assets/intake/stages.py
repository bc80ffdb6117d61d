"""Declares `raw` and `extracted`."""

from dataclasses import dataclass

from corpus_assets.recipe.reading import Fields
from corpus_assets.recipe.rules import Profile
from corpus_assets.stage.declare import Check, IntakeStage, key
from corpus_assets.store.snapshots import Finding
from corpus_assets.store.state import State, total


@dataclass(frozen=True)
class ExtractSettings:
    domain: str = key("sources.{source}.domain")
    fields: Fields = key("sources.{source}.fields")
    profile: Profile = key("domains.{domain}.profile")
    route: dict[str, str] = key("domains.{domain}.route")


def _records_add_up(state: State, _: State | None) -> Finding:
    wrong = []
    for name, partition in state.partitions.items():
        counts = total(partition.outputs("extracted") or [])
        if counts["records"] != counts["documents"] + counts["rejects"]:
            wrong.append({"partition": name} | {what: counts[what] for what in ("records", "documents", "rejects")})
    return Finding(not wrong, f"Records are unaccounted for in {len(wrong)} partitions.", wrong)


RAW = IntakeStage(
    name="raw",
    layer="raw",
    about="A byte-for-byte copy of the delivery, so that nothing later needs the source files.",
    run="intake.raw:copy_parcel",
)
EXTRACTED = IntakeStage(
    name="extracted",
    layer="raw",
    about="One row a record: id, text, language, domain and every other field. Unreadable records are rejects.",
    run="intake.extract:extract",
    inputs=("raw",),
    settings=ExtractSettings,
    checks=(Check("records_add_up", "Every record read is a document or a reject.", _records_add_up),),
)

STAGES = (RAW, EXTRACTED)
