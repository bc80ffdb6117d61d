"""A project folder: its recipe, and where everything that belongs to it lives."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from corpus_assets.recipe.tree import RECIPE_FILE, Lines, read_tree
from corpus_assets.store.objects import Store

if TYPE_CHECKING:
    from corpus_assets.recipe.schema import Recipe

PRIVATE = ".corpus"
# What the product writes into a project; a source that is the project folder itself must not read these back.
OWN_NAMES = frozenset({RECIPE_FILE, "corpus.lock", "pinned", "releases", "catalog.duckdb", "catalog.duckdb.wal"})


@dataclass(frozen=True)
class Project:
    """A folder with a valid recipe, as it was when opened."""

    root: Path
    recipe: Recipe
    lines: Lines
    sandbox: Path | None = None
    """A folder that takes all new outputs and pins, so that the project itself is only read."""

    @classmethod
    def open(cls, folder: str | Path = ".") -> Project:
        from corpus_assets.recipe.load import load_recipe

        root = Path(folder).resolve()
        return cls(root, *load_recipe(root))

    @property
    def store(self) -> Store:
        store = _store(self.root, self.recipe.store)
        return Store(self.sandbox, store) if self.sandbox else store

    def locate(self, path: str) -> Path:
        """A path as the recipe spells it, made absolute."""
        return self.root / Path(path).expanduser()


def open_store(folder: str | Path = ".") -> Store:
    """A project's store, for reading history. A recipe that is broken or half edited does not stand in the way."""
    root = Path(folder).resolve()
    tree, _ = read_tree(root)
    return _store(root, tree.get("store") if isinstance(tree, dict) else None)


def _store(root: Path, path: object) -> Store:
    return Store(root / Path(str(path or f"{PRIVATE}/store")).expanduser())
