"""A fingerprint is a stage's name and version, the whole of its settings, and its inputs' content hashes."""

from typing import Any

from corpus_assets.recipe.schema import Recipe
from corpus_assets.stage.declare import Scope, Stage, WholeStage
from corpus_assets.store.objects import Output, digest
from corpus_assets.store.state import State


class Fingerprints:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.tree: dict[str, Any] = recipe.model_dump(mode="json")
        self._known: dict[tuple[str, Scope], str] = {}

    def of_settings(self, stage: Stage, scope: Scope) -> str:
        """The part of a fingerprint that no input affects."""
        if (stage.name, scope) not in self._known:
            self._known[stage.name, scope] = digest([stage.name, stage.version, stage.values(self.tree, scope)])
        return self._known[stage.name, scope]


def scope_name(stage: Stage, scope: Scope) -> str:
    """Which of an unpartitioned stage's outputs serves this scope."""
    return getattr(scope, stage.per) if isinstance(stage, WholeStage) and stage.per else ""


def whole_output(state: State, stage: Stage, scope: Scope) -> Output | None:
    return state.whole.get(stage.name, {}).get(scope_name(stage, scope))
