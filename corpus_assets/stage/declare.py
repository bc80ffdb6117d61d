"""A stage is declared once. Its asset, fingerprint, plan entry, causes and catalog view all derive from that.

A declaration names its function as text, so that planning imports none of the libraries that do the work. A stage
sees only its declared inputs and its settings object, and the settings object holds only recipe keys: nothing that
could change an output can be left out of its fingerprint.
"""

from __future__ import annotations

import dataclasses
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from corpus_assets.recipe.keys import pick
from corpus_assets.store.objects import Output, Store
from corpus_assets.store.snapshots import Finding
from corpus_assets.store.state import State

if TYPE_CHECKING:
    from corpus_assets.project import Project
    from corpus_assets.recipe.schema import Recipe

# The stages that edit text, in the order that their edits apply.
EDITS = ("text", "cuts", "masked")


def key(pattern: str, *, through: Callable[[Any], Any] = lambda value: value) -> Any:
    """A field of a settings dataclass that is filled from this recipe key.

    `{source}`, `{domain}` and `{mixture}` stand for the one being worked on; `*` gives a dict of all, by name.
    `through` reduces the value to the part that matters, and must take it both typed and as JSON.
    """
    return dataclasses.field(metadata={"key": pattern, "through": through})


@dataclass(frozen=True)
class Scope:
    """What a run of a stage is about."""

    source: str = ""
    domain: str = ""
    mixture: str = ""

    def path(self, pattern: str) -> list[str]:
        return [getattr(self, part[1:-1]) if part.startswith("{") else part for part in pattern.split(".")]


@dataclass(frozen=True)
class NoSettings:
    pass


@dataclass(frozen=True)
class Check:
    """An alarm on an asset. It reads the stats of this build and of the last snapshot, and never blocks."""

    name: str
    about: str
    judge: Callable[[State, State | None], Finding]


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    layer: Literal["raw", "cleaned", "labeled", "training_ready"]
    about: str
    run: str
    """`module:function`, within this package."""
    version: int = 1
    """Raise it with any change of code that can change the output."""
    inputs: tuple[str, ...] = ()
    feeds: tuple[str, ...] = ()
    """Stages of other packages that take this one as an input too, to apply its `text` or its `drop_reason`."""
    settings: type[Any] = NoSettings
    checks: tuple[Check, ...] = ()
    guard: Callable[[Project], None] | None = None
    """Raises before any work if the stage is bound to refuse. It runs on every build, even one with nothing to do."""

    @property
    def module(self) -> str:
        return f"corpus_assets.{self.run.partition(':')[0]}"

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(field.metadata["key"] for field in dataclasses.fields(self.settings))

    def settings_for(self, recipe: Recipe, scope: Scope) -> Any:
        return self.settings(**self.values(recipe, scope))

    def values(self, recipe: Recipe | dict[str, Any], scope: Scope) -> dict[str, Any]:
        return {
            field.name: field.metadata["through"](pick(recipe, scope.path(field.metadata["key"])))
            for field in dataclasses.fields(self.settings)
        }


@dataclass(frozen=True, kw_only=True)
class IntakeStage(Stage):
    """Runs for each parcel of a partition's files."""


@dataclass(frozen=True, kw_only=True)
class ShardStage(Stage):
    """`run(shard=, settings=)` returns a table with one row for each of the shard's documents, in their order.

    The table starts with `doc_id`. A column `text`, null where nothing changed, edits the text for every stage that
    has this one as an input.
    """

    counted: tuple[str, ...] = ()
    """Columns that make its stats. Numbers are summed; each string, alone or in a list, counts as `column.value`."""
    reads_text: bool = True
    """False for a stage so cheap that it is not worth starting workers for."""
    uneven: bool = False
    """Its columns may differ from one domain to another."""
    gate: str | None = None
    """An input with a `drop_reason` column. The stage sees only the documents that it passes, and a document's row is
    reused from an earlier run, so it must depend on no other document."""
    bulk: str | None = None
    """A column of numbers to store beside the table, where it can be memory-mapped."""


@dataclass(frozen=True, kw_only=True)
class WholeStage(Stage):
    """An unpartitioned stage."""

    per: Literal["source", "domain", "mixture"] | None = None
    """It has one output for each of these, instead of one in all."""


@dataclass(frozen=True, kw_only=True)
class PinStage(WholeStage):
    """`run(sample=, settings=)` returns an `Output`, which `corpus.lock` holds until the settings change."""

    sampled: Callable[[Any], bool] = lambda settings: True
    """Whether, under these settings, it reads the corpus. If not, it runs before any other work."""
    samples_all: bool = False
    """Its sample comes from the whole corpus, not only from the domain or source that it is for."""
    cumulative: bool = False
    """It adds to what it had pinned before, which its sample has as `earlier`."""


@dataclass(frozen=True, kw_only=True)
class CorpusStage(WholeStage):
    """`run(corpus=, settings=)` returns an `Output`."""

    intact: Callable[[Store, Output], bool] = lambda store, output: True
    """Whether what it keeps outside the store's objects is still there."""
    processes: Callable[[Any], bool] = lambda settings: False
    """Whether, under these settings, it calls `Corpus.process`, and so depends on all that the shard stages do."""


def load(reference: str) -> Callable[..., Any]:
    function: Callable[..., Any] = pkgutil.resolve_name(f"corpus_assets.{reference}")
    return function
