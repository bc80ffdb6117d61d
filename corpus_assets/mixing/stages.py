"""Declares the stages from `tokenizer` to `release`."""

from dataclasses import dataclass

from corpus_assets.mixing.checks import MIXTURE_CHECKS
from corpus_assets.recipe.augment import Augmentation
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.mixtures import Mixture
from corpus_assets.stage.declare import CorpusStage, PinStage, ShardStage, key
from corpus_assets.store.objects import Output, Store

MOST_AUGMENTED = 0.1


@dataclass(frozen=True)
class TokenizerSettings:
    tokenizer: RecipeFile | str | None = key("tokenizer")
    separator: str | None = key("separator")
    vocab_size: int = key("vocab_size")
    chat_template: RecipeFile | str | None = key("chat_template")


@dataclass(frozen=True)
class MixtureSettings:
    mixture: Mixture = key("mixtures.{mixture}")
    profiles: dict[str, str] = key("domains.*.profile")


@dataclass(frozen=True)
class AugmentSettings:
    augment: dict[str, Augmentation] = key("augment")


@dataclass(frozen=True)
class ReleaseSettings:
    name: str = key("name")


def is_packed(store: Store, release: Output) -> bool:
    folder = store.release_folder(release.stats["folder"])
    files = release.stats["files"]
    return all((folder / name).is_file() and (folder / name).stat().st_size == files[name]["bytes"] for name in files)


TOKENIZER = PinStage(
    name="tokenizer",
    layer="training_ready",
    about="The tokenizer and its separator, pinned: from the hub, from a file, or trained on a sample of `extracted`.",
    run="mixing.tokenizer:pin_tokenizer",
    settings=TokenizerSettings,
    sampled=lambda settings: settings.tokenizer is None,
)
TOKENS = ShardStage(
    name="tokens",
    layer="training_ready",
    about="The token ids of each eligible document's masked text.",
    run="mixing.tokens:tokenize",
    inputs=("extracted", "text", "eligible", "masked", "tokenizer"),
    gate="eligible",
    bulk="ids",
    counted=("tokens", "unlearnable"),
)
AUGMENTED = CorpusStage(
    name="augmented",
    layer="training_ready",
    about="New documents made from kept ones, each naming its parent. Empty unless the recipe has `augment`.",
    run="mixing.augment:augment",
    inputs=("extracted", "text", "cuts", "masked", "selection"),
    settings=AugmentSettings,
    processes=lambda settings: bool(settings.augment),
)
MIXTURE = CorpusStage(
    name="mixture",
    layer="training_ready",
    about="Each domain's quota of tokens, the order of its documents, and which domain fills each sample.",
    run="mixing.mixture:mix",
    inputs=("tokenizer", "tokens", "selection", "augmented"),
    settings=MixtureSettings,
    checks=MIXTURE_CHECKS,
    per="mixture",
)
RELEASE = CorpusStage(
    name="release",
    layer="training_ready",
    about="The folder that a trainer reads: packed samples, Megatron index, validation data, manifest and data card.",
    run="mixing.release:release",
    inputs=("mixture", "tokenizer", "compliance"),
    settings=ReleaseSettings,
    per="mixture",
    intact=is_packed,
)

STAGES = (TOKENIZER, TOKENS, AUGMENTED, MIXTURE, RELEASE)
