"""Refuses a mixture that one small domain cannot meet, before the large ones have been through the pipeline."""

from collections import Counter
from collections.abc import Iterator

from corpus_assets.errors import CorpusError
from corpus_assets.mixing.quotas import floored, mean_shares, stride
from corpus_assets.mixing.targets import normalised
from corpus_assets.recipe.mixtures import Mixture
from corpus_assets.recipe.schema import Recipe
from corpus_assets.store.state import State

# Few tokenizers take more than this for a token.
_BYTES_A_TOKEN = 5
# Separators and markers add less than this. A closer call is left to `mixture`, which has exact counts.
_MARGIN = 1.1


def doubtful_domains(recipe: Recipe, state: State) -> set[str]:
    """Those that may have too little text for their share."""
    sizes = state.by_domain("extracted")
    return {
        domain
        for mixture, domain, _, wanted in _demands(recipe)
        if wanted > mixture.max_epochs * sizes.get(domain, Counter())["bytes"] / _BYTES_A_TOKEN
    }


def require_enough(recipe: Recipe, state: State, domains: set[str]) -> None:
    """These domains must have their tokens."""
    counts = state.by_domain("tokens")
    for mixture, domain, share, wanted in _demands(recipe):
        most = counts[domain]["tokens"] + counts[domain]["documents"] if domain in domains & counts.keys() else 0
        if most and wanted > _MARGIN * mixture.max_epochs * most:
            raise CorpusError(
                f"Domain `{domain}` has {most:,} tokens before dedup, so {share:.1%} of {mixture.budget:,} would take "
                f"{wanted / most:,.2f} epochs or more; `max_epochs` is {mixture.max_epochs:g}. The largest share that "
                f"fits is {floored(share * mixture.max_epochs * most / wanted)}, less what dedup and validation take."
            )


def _demands(recipe: Recipe) -> Iterator[tuple[Mixture, str, float, float]]:
    """Each share that the recipe fixes, with the tokens that it takes."""
    augmented = {how.domain for how in recipe.augment.values()}
    for mixture in recipe.mixtures.values():
        if mixture.kind == "pretrain" and mixture.budget and mixture.weights:
            drawn = mixture.budget // mixture.sequence_length * stride(mixture)
            for domain, share in mean_shares(mixture, normalised(mixture.weights)).items():
                if domain not in augmented:
                    yield mixture, domain, float(share), float(share * drawn)
