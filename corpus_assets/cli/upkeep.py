"""`restore`, `verify`, `gc` and `refit`."""

import sys
from pathlib import Path

import click

from corpus_assets.cli.options import common_options, folder, wants_json
from corpus_assets.cli.output import emitted, say
from corpus_assets.errors import CorpusError, listed, nearest
from corpus_assets.lineage.collect import beyond_newest, collect, find_garbage, living
from corpus_assets.lineage.verify import discard, verify_folder, verify_snapshots
from corpus_assets.project import Project, open_store
from corpus_assets.store.pins import Pins
from corpus_assets.store.snapshots import Snapshots


@click.command()
@click.argument("snapshot")
@click.option("--to", "target", required=True, metavar="DIR", type=click.Path(path_type=Path), help="A new folder.")
@click.option("--mixture", help="Left out: the recipe's first.")
@common_options
def restore(snapshot: str, target: Path, mixture: str | None) -> None:
    """Rebuild a snapshot's release, byte for byte. The source files are not needed."""
    from corpus_assets.lineage import restore as lineage
    from corpus_assets.resources.pool import Pool

    project = Project.open(folder())
    found = Snapshots(project.store).find(snapshot)
    target = (folder() / target).resolve()
    with project.store.locked(), Pool(progress=True) as pool:
        lineage.restore(project, found, target, pool, mixture)
    if not emitted({"snapshot": found.id, "release": target}):
        say(f"Restored {found.id} to {target}. Every file has its recorded hash.")


@click.command()
@click.argument("what", required=False, metavar="[SNAPSHOT|FOLDER]")
@click.option("--repair", is_flag=True, help="Delete what is damaged, so that the next build makes it again.")
@common_options
def verify(what: str | None, repair: bool) -> None:
    """Check hashes: of every snapshot, of one, or of a release folder that was copied elsewhere."""
    if what and (folder() / what / "manifest.json").is_file():
        found, repair = verify_folder(folder() / what), False
    else:
        snapshots = Snapshots(open_store(folder()))
        snapshots.require_data(snapshots.find(what or "latest"))
        with snapshots.store.locked():
            chosen = [snapshots.find(what)] if what else list(living(snapshots.store))
            found = verify_snapshots(snapshots.store, chosen, everything=not what)
            if repair and found.damaged:
                discard(snapshots.store, found.damaged)
    if not emitted(found) and (repair or not found.damaged):
        mended = f"Deleted {len(found.damaged):,} damaged files. Next: corpus build"
        say(mended if found.damaged else f"All {found.checked:,} files have their recorded hashes.")
    if found.damaged and not repair:
        raise CorpusError(
            f"{len(found.damaged):,} of {found.checked:,} files are missing or damaged: "
            f"{listed(map(str, found.damaged), most=5)}.\n"
            "In a project, run `corpus verify --repair`, then `corpus build`."
        )


@click.command()
@click.option("--keep", type=click.IntRange(1), metavar="N", help="Also retire untagged snapshots but the newest N.")
@click.option("-y", "--yes", is_flag=True, help="Delete without asking.")
@common_options
def gc(keep: int | None, yes: bool) -> None:
    """Free what no snapshot needs. It shows what it would delete, and deletes only once you agree."""
    store = open_store(folder())
    with store.locked():
        garbage = find_garbage(store, beyond_newest(store, keep) if keep else [])
        anything = bool(garbage.files or garbage.retire)
        if not wants_json():
            for name in garbage.retire:
                say(f"retire {name}")
            say(f"{len(garbage.files):,} files, {garbage.size / 1e6:,.1f} MB, are needed by no remaining snapshot.")
            yes = yes or (anything and sys.stdin.isatty() and click.confirm("Delete them?"))
        if yes:
            collect(store, garbage)
    if not emitted({"deleted": yes, "files": len(garbage.files), "bytes": garbage.size, "retire": garbage.retire}):
        say("Done." if yes or not anything else "Nothing was deleted. To delete, run it again with --yes.")


@click.command()
@click.argument("assets", nargs=-1)
@click.option("--only", metavar="NAME", help="Only the pins of this domain or source.")
@common_options
def refit(assets: tuple[str, ...], only: str | None) -> None:
    """Release pins, so that the next build fits them on today's corpus. Left out: all that were fitted on it."""
    project = Project.open(folder())
    with project.store.locked():
        pins = Pins(project.root)
        for name in assets:
            if name not in pins.lock.pins:
                raise CorpusError(f"Nothing called `{name}` is pinned. {nearest(name, pins.lock.pins)}")
        if "validation" in assets:  # the two are one choice
            assets = (*assets, "validation_base")
        chosen = [
            (asset, scope)
            for asset, scopes in pins.lock.pins.items()
            for scope, pin in scopes.items()
            if (asset in assets if assets else pin.corpus_bytes)
            and (only in (None, scope) or (asset == "validation_base" and asset in assets))
        ]
        for asset, scope in chosen:
            del pins.lock.pins[asset][scope]
        pins.save()
    names = [f"{asset} {scope}".strip() for asset, scope in chosen]
    if not emitted({"released": names}):
        say(f"Released {listed(names)}. Next: corpus build" if names else "No pin fits.")
