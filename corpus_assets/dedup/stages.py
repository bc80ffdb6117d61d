"""Declares the stages from `signatures` to `selection`, and the indexes and pins beside them."""

from dataclasses import dataclass
from typing import Any

from corpus_assets.dedup import checks
from corpus_assets.recipe.dedup import Dedup, EvalSet, ProtectedWorks
from corpus_assets.recipe.schema import Recipe
from corpus_assets.stage.declare import CorpusStage, PinStage, Scope, ShardStage, key


def _weighted(mixtures: dict[str, dict[str, float] | None]) -> list[str] | None:
    """The domains that some mixture draws on; None if one draws on all."""
    if None in mixtures.values():
        return None
    return sorted({name for weights in mixtures.values() for name, weight in (weights or {}).items() if weight})


@dataclass(frozen=True)
class SignatureSettings:
    code: bool = key("domains.{domain}.profile", through=lambda profile: profile == "code")


@dataclass(frozen=True)
class DuplicateSettings:
    dedup: dict[str, Dedup] = key("domains.*.dedup")
    across: float | None = key("dedup.across")
    code: list[str] = key("domains.*.profile", through=lambda named: [n for n in named if named[n] == "code"])
    priorities: dict[str, int] = key("sources.*.priority")
    weighted: list[str] = key("mixtures.*.weights", through=_weighted)


@dataclass(frozen=True, kw_only=True)
class _DuplicateStage(CorpusStage):
    def values(self, recipe: Recipe | dict[str, Any], scope: Scope) -> dict[str, Any]:
        """Giving no weights and giving every domain one are the same here, which no single key can say."""
        values = super().values(recipe, scope)
        return values | {"weighted": values["weighted"] or sorted(values["dedup"])}


@dataclass(frozen=True)
class ValidationSettings:
    share: float = key("mixtures.*.validation", through=lambda shares: max(shares.values()))
    tokens: int = key("validation_tokens")


@dataclass(frozen=True)
class SelectionSettings:
    validation_tokens: int = key("validation_tokens")


@dataclass(frozen=True)
class EvalSettings:
    evals: dict[str, EvalSet] = key("evals")


@dataclass(frozen=True)
class ContaminationSettings:
    legal: bool = key("domains.{domain}.profile", through=lambda profile: profile == "legal")


@dataclass(frozen=True)
class ProtectedSettings:
    protected: dict[str, ProtectedWorks] = key("protected")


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
    about="A content hash, a MinHash and paragraph hashes of each eligible document, from its unmasked text.",
    run="dedup.signatures:sign",
    inputs=("extracted", "text", "eligible", "permutations"),
    settings=SignatureSettings,
    gate="eligible",
    bulk="minhash",
    counted=("paragraph_count",),
)
EVAL_INDEX = CorpusStage(
    name="eval_index",
    layer="cleaned",
    about="The items of every evaluation set, as n-grams to look for.",
    run="dedup.eval_index:index_evals",
    version=2,
    settings=EvalSettings,
    checks=(checks.USABLE_ITEMS,),
)
CONTAMINATION = ShardStage(
    name="contamination",
    layer="cleaned",
    about="The evaluation items that each eligible document holds, or that merely quote it.",
    run="dedup.contamination:find_items",
    inputs=("extracted", "text", "eligible", "eval_index"),
    settings=ContaminationSettings,
    gate="eligible",
    counted=("drop_reason",),
)
EVAL_MATCHES = CorpusStage(
    name="eval_matches",
    layer="cleaned",
    about="Every match of an evaluation item with a document, counted by set, item and source.",
    run="dedup.eval_matches:report_matches",
    inputs=("contamination", "eval_index"),
    checks=(checks.EVAL_OVERLAP,),
)
PROTECTED_INDEX = CorpusStage(
    name="protected_index",
    layer="cleaned",
    about="The protected works, as n-grams to look for.",
    run="dedup.protected:index_works",
    settings=ProtectedSettings,
)
CUTS = ShardStage(
    name="cuts",
    layer="cleaned",
    about="The text without passages of protected works. Only the documents that changed are stored again.",
    run="dedup.protected:cut_passages",
    inputs=("extracted", "text", "eligible", "protected_index"),
    feeds=("masked", "tokens"),
    gate="eligible",
    counted=("drop_reason", "works", "bytes_cut"),
)
VALIDATION = PinStage(
    name="validation",
    layer="cleaned",
    about="Which documents of each domain and language validate, pinned so that losses compare across snapshots.",
    run="dedup.validation:choose_members",
    settings=ValidationSettings,
    per="domain",
    sampled=lambda settings: settings.share > 0,
)
VALIDATION_BASE = PinStage(
    name="validation_base",
    layer="cleaned",
    about="The shards that were there when validation data was first chosen. No later copy takes a member's place.",
    run="dedup.validation:list_shards",
    settings=ValidationSettings,
    sampled=lambda settings: settings.share > 0,
)
HELD_OUT = ShardStage(
    name="held_out",
    layer="cleaned",
    about="Which eligible documents the validation pin names.",
    run="dedup.validation:mark_members",
    inputs=("extracted", "eligible", "validation"),
    gate="eligible",
    counted=("member",),
    reads_text=False,
)
DUPLICATES = _DuplicateStage(
    name="duplicates",
    layer="cleaned",
    about="Exact, near and spliced duplicates across all sources and dates, each verified against what is kept.",
    run="dedup.duplicates:find_duplicates",
    inputs=("extracted", "text", "eligible", "signatures", "contamination", "cuts", "held_out", "validation_base"),
    settings=DuplicateSettings,
    checks=(checks.REMOVED_SHARE, checks.THRESHOLD_PAIRS),
)
SELECTION = CorpusStage(
    name="selection",
    layer="cleaned",
    about="The fate of every document: kept or why not, and whether it trains or validates.",
    run="dedup.selection:select",
    inputs=("extracted", "eligible", "contamination", "cuts", "held_out", "tokens", "duplicates"),
    settings=SelectionSettings,
    checks=(checks.DUPLICATES_LEFT, checks.DOMAIN_SHARES, checks.STEADY_VALIDATION, checks.HAS_VALIDATION),
)

STAGES = (
    PERMUTATIONS,
    SIGNATURES,
    EVAL_INDEX,
    CONTAMINATION,
    PROTECTED_INDEX,
    CUTS,
    VALIDATION,
    VALIDATION_BASE,
    HELD_OUT,
    EVAL_MATCHES,
    DUPLICATES,
    SELECTION,
)
