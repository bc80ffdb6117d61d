"""Declares the stages from `masked` to `compliance`."""

from dataclasses import dataclass

from corpus_assets.privacy.checks import AGREEMENTS, DRIFT, TAKEDOWNS_MATCH
from corpus_assets.privacy.gate import require_compliance
from corpus_assets.privacy.items import Undertakings
from corpus_assets.privacy.licences import PER_RECORD
from corpus_assets.recipe.compliance import Takedowns
from corpus_assets.recipe.pii import Recogniser
from corpus_assets.stage.declare import CorpusStage, PinStage, ShardStage, key


@dataclass(frozen=True)
class MaskSettings:
    names: str = key("domains.{domain}.pii.names")
    strategy: str | None = key("domains.{domain}.pii.strategy")
    allow: tuple[str, ...] = key("domains.{domain}.pii.allow")
    recognizers: dict[str, Recogniser] = key("domains.{domain}.pii.recognizers")
    keep: tuple[str, ...] = key("domains.{domain}.pii.keep")
    name_model: str = key("domains.{domain}.pii.name_model")
    code: bool = key("domains.{domain}.profile", through=lambda profile: profile == "code")


@dataclass(frozen=True)
class TakedownSettings:
    takedowns: Takedowns = key("takedowns")


@dataclass(frozen=True)
class AdmissionSettings(TakedownSettings):
    dense_count: int = key("domains.{domain}.pii.dense_count")
    dense_share: float | bool = key("domains.{domain}.pii.dense_share")
    use: str = key("use")
    declared: dict[str, str] = key("licenses")
    field: str | bool | None = key("sources.{source}.license_field")
    per_record: bool = key("sources.{source}.license", through=lambda licence: licence == PER_RECORD)


MASKED = ShardStage(
    name="masked",
    layer="cleaned",
    about="The text with personal data masked, and a rescan of it. Only the documents that changed are stored again.",
    run="privacy.masking:mask_shard",
    version=2,
    inputs=("extracted", "text", "eligible"),
    settings=MaskSettings,
    gate="eligible",
    counted=("masks", "placeholders", "review"),
)
EXCERPTS = ShardStage(
    name="excerpts",
    layer="cleaned",
    about="The start of every document, kept or not, with placeholders for personal data. Reports show only these.",
    run="privacy.excerpts:excerpt",
    version=2,
    inputs=("extracted",),
    settings=MaskSettings,
)
TAKEDOWN_PRINTS = PinStage(
    name="takedown_prints",
    layer="cleaned",
    about="Hashes of what the taken-down documents said, pinned so that their copies stay out of later deliveries.",
    run="privacy.takedowns:pin_prints",
    version=2,
    cumulative=True,
    settings=TakedownSettings,
    sampled=lambda settings: settings.takedowns.any,
)
ADMITTED = ShardStage(
    name="admitted",
    layer="cleaned",
    about="Drops what is dense with personal data or has the wrong licence of its own, and marks what is taken down.",
    run="privacy.admission:admit",
    version=2,
    inputs=("extracted", "masked", "takedown_prints"),
    feeds=("duplicates", "selection"),
    settings=AdmissionSettings,
    counted=("drop_reason",),
    reads_text=False,
)
TAKEDOWNS = CorpusStage(
    name="takedowns",
    layer="cleaned",
    about="The documents that the recipe takes down, with all their duplicates.",
    run="privacy.takedowns:take_down",
    inputs=("admitted", "duplicates", "takedown_prints"),
    feeds=("selection",),
    checks=(TAKEDOWNS_MATCH,),
)
PRIVACY_REVIEW = CorpusStage(
    name="privacy_review",
    layer="cleaned",
    about="Kept documents that may still point to a person, and how far masking has moved each domain.",
    run="privacy.review:list_for_review",
    inputs=("signals", "masked", "selection"),
    checks=(DRIFT,),
)
COMPLIANCE = CorpusStage(
    name="compliance",
    layer="training_ready",
    about="The gate that a release must pass, item by item, with the evidence and the waivers.",
    run="privacy.compliance:record_compliance",
    inputs=("extracted", "masked", "admitted", "selection"),
    settings=Undertakings,
    guard=require_compliance,
    checks=(AGREEMENTS,),
)

STAGES = (MASKED, EXCERPTS, TAKEDOWN_PRINTS, ADMITTED, TAKEDOWNS, PRIVACY_REVIEW, COMPLIANCE)
