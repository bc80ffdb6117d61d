"""A project folder: its recipe, and where everything that belongs to it lives."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from corpus_assets.recipe.load import RECIPE_FILE, Lines, load_recipe
from corpus_assets.recipe.schema import Recipe
from corpus_assets.store.objects import Store

PRIVATE = ".corpus"
# What the product writes into a project; a source that is the project folder itself must not read these back.
OWN_NAMES = frozenset({RECIPE_FILE, "corpus.lock", "pinned", "releases", "catalog.duckdb", "catalog.duckdb.wal"})


@dataclass(frozen=True)
class Project:
    """A folder with a valid recipe, as it was when opened."""

    root: Path
    recipe: Recipe
    lines: Lines

    @classmethod
    def open(cls, folder: str | Path = ".") -> Project:
        root = Path(folder).resolve()
        return cls(root, *load_recipe(root))

    @property
    def store(self) -> Store:
        return Store(self.locate(self.recipe.store or f"{PRIVATE}/store"))

    def locate(self, path: str) -> Path:
        """A path as the recipe spells it, made absolute."""
        return self.root / Path(path).expanduser()
