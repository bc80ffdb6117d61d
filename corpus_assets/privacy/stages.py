"""Declares `masked` and `compliance`."""

import datetime as dt
from dataclasses import dataclass

from corpus_assets.privacy.licences import require_licences
from corpus_assets.recipe.pii import Pii
from corpus_assets.stage.declare import CorpusStage, ShardStage, key


@dataclass(frozen=True)
class MaskSettings:
    pii: Pii = key("domains.{domain}.pii")


@dataclass(frozen=True)
class ComplianceSettings:
    use: str = key("use")
    licenses: dict[str, str] = key("sources.*.license")
    expires: dict[str, dt.date | None] = key("sources.*.expires")


MASKED = ShardStage(
    name="masked",
    layer="cleaned",
    about="The text with personal data masked. Only the documents that changed are stored again.",
    run="privacy.masking:mask_shard",
    inputs=("extracted", "text", "eligible"),
    settings=MaskSettings,
    gate="eligible",
    counted=("masks",),
)
COMPLIANCE = CorpusStage(
    name="compliance",
    layer="training_ready",
    about="The record of the gate that a release must pass: every source has a licence, and none has expired.",
    run="privacy.compliance:record_compliance",
    inputs=("selection",),
    settings=ComplianceSettings,
    guard=require_licences,
)

STAGES = (MASKED, COMPLIANCE)
