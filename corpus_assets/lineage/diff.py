"""What differs between two snapshots."""

from dataclasses import dataclass
from typing import Any

from corpus_assets.engine.causes import Comparison
from corpus_assets.engine.snapshot import all_causes
from corpus_assets.lineage.moves import Moves, find_moves
from corpus_assets.lineage.pairs import pair_states
from corpus_assets.recipe.keys import Change, changes
from corpus_assets.store.objects import Store
from corpus_assets.store.snapshots import Snapshot, Snapshots
from corpus_assets.store.views import connect


@dataclass(frozen=True)
class Diff:
    before: str
    after: str
    recipe: list[Change]
    causes: list[str]
    first_asset: str | None
    assets: dict[str, list[str]]
    """Each asset that differs, with the partitions in which it does."""
    documents: Moves | None
    """None if either snapshot is retired."""
    mixture: list[dict[str, Any]]
    """Each domain whose tokens or share moved."""


def compare(store: Store, before: Snapshot, after: Snapshot) -> Comparison:
    snapshots = Snapshots(store)
    return Comparison(snapshots.state(before), before.stages, snapshots.state(after), after.stages)


def diff(store: Store, before: Snapshot, after: Snapshot) -> Diff:
    comparison = compare(store, before, after)
    assets = {name: keys for name in after.stages if (keys := comparison.changed(name)) is not None}
    moves = None
    if Snapshots(store).refs().retired.keys().isdisjoint([before.id, after.id]):
        with connect() as db:
            pair_states(db, store, comparison.before, comparison.after)
            moves = find_moves(db, store, comparison)
    return Diff(
        before.id,
        after.id,
        changes(before.recipe, after.recipe),
        [cause.text for cause in all_causes(comparison)],
        next(iter(assets), None),
        assets,
        moves,
        _shifts(before, after),
    )


def _shifts(before: Snapshot, after: Snapshot) -> list[dict[str, Any]]:
    shifts = []
    for name in after.releases | before.releases:
        old, new = _domains(before, name), _domains(after, name)
        for domain in sorted(old | new):
            if old.get(domain) != new.get(domain):
                facts = {
                    f"{fact}_{when}": side.get(domain, {}).get(fact, 0)
                    for fact in ("achieved", "tokens", "epochs")
                    for when, side in (("before", old), ("after", new))
                }
                shifts.append({"mixture": name, "domain": domain} | facts)
    return shifts


def _domains(snapshot: Snapshot, mixture: str) -> dict[str, Any]:
    return dict(snapshot.whole["mixture"][mixture].stats["domains"]) if mixture in snapshot.releases else {}
