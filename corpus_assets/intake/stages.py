"""Declares `raw` and `extracted`."""

from dataclasses import dataclass
from typing import Literal

from corpus_assets.recipe.reading import Fields, Format, Reading
from corpus_assets.recipe.rules import Profile
from corpus_assets.stage.declare import Check, CorpusStage, IntakeStage, key
from corpus_assets.store.snapshots import Finding
from corpus_assets.store.state import State, total


@dataclass(frozen=True)
class ExtractSettings:
    domain: str = key("sources.{source}.domain")
    fields: Fields = key("sources.{source}.fields")
    format: Format | None = key("sources.{source}.format")
    exclude: tuple[str, ...] = key("sources.{source}.exclude")
    encoding: str | None = key("sources.{source}.encoding")
    split: Literal["file", "line", "block"] = key("sources.{source}.split")
    table: str | None = key("sources.{source}.table")
    query: str | None = key("sources.{source}.query")
    date_order: Literal["dmy", "mdy"] | None = key("sources.{source}.date_order")
    simplify: bool = key("sources.{source}.simplify")
    profile: Profile = key("domains.{domain}.profile")
    route: dict[str, str] = key("domains.{domain}.route")

    @property
    def reading(self) -> Reading:
        return Reading.model_construct(**{name: getattr(self, name) for name in Reading.model_fields})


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
    version=2,
    inputs=("raw",),
    settings=ExtractSettings,
    checks=(Check("records_add_up", "Every record read is a document or a reject.", _records_add_up),),
)
INCOMPLETE = CorpusStage(
    name="incomplete",
    layer="cleaned",
    about="Conversations that lack a question, an answer or one of a preference pair.",
    run="intake.incomplete:find_incomplete",
    inputs=("extracted",),
    feeds=("duplicates", "selection"),
)
INTAKE = CorpusStage(
    name="intake",
    layer="raw",
    about="Each source's intake record: files, bytes, records, fields, rejects, skipped files and a masked sample.",
    run="intake.record:record_intake",
    inputs=("extracted", "excerpts"),
)

STAGES = (RAW, EXTRACTED, INCOMPLETE, INTAKE)
