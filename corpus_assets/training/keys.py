"""Recipe keys, as the user would write them."""

from corpus_assets.recipe.keys import MAIN_MIXTURE
from corpus_assets.store.snapshots import Snapshot


def mixture_key(snapshot: Snapshot, name: str) -> str:
    return "mixture" if list(snapshot.recipe["mixtures"]) == [MAIN_MIXTURE] else f"mixtures.{name}"
