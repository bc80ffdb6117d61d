"""Declares the stages from `signatures` to `selection`."""

from dataclasses import dataclass

from corpus_assets.recipe.dedup import Dedup
from corpus_assets.stage.declare import CorpusStage, PinStage, ShardStage, key


@dataclass(frozen=True)
class DuplicateSettings:
    dedup: dict[str, Dedup] = key("domains.*.dedup")


@dataclass(frozen=True)
class SelectionSettings:
    validation: float = key("mixtures.*.validation", through=lambda shares: max(shares.values()))


PERMUTATIONS = PinStage(
    name="permutations",
    layer="cleaned",
    about="datasketch's MinHash permutations, pinned so that stored signatures stay comparable.",
    run="dedup.permutations:draw_permutations",
    sampled=lambda settings: False,
)
SIGNATURES = ShardStage(
    name="signatures",
    layer="cleaned",
    about="A content hash and a MinHash of each eligible document, from its unmasked text.",
    run="dedup.signatures:sign",
    inputs=("extracted", "text", "eligible", "permutations"),
    gate="eligible",
    bulk="minhash",
)
DUPLICATES = CorpusStage(
    name="duplicates",
    layer="cleaned",
    about="Exact, then near duplicates across all sources and dates, each verified against the document that is kept.",
    run="dedup.duplicates:find_duplicates",
    inputs=("extracted", "text", "eligible", "signatures"),
    settings=DuplicateSettings,
)
SELECTION = CorpusStage(
    name="selection",
    layer="cleaned",
    about="The fate of every document: kept or why not, and whether it trains or validates.",
    run="dedup.selection:select",
    inputs=("extracted", "eligible", "tokens", "duplicates"),
    settings=SelectionSettings,
)

STAGES = (PERMUTATIONS, SIGNATURES, DUPLICATES, SELECTION)
