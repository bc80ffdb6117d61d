"""`log`, `diff`, `blame` and `tag`."""

import itertools
import re
from typing import Any

import click
import msgspec

from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, show_examples, table
from corpus_assets.errors import CorpusError, listed, nearest
from corpus_assets.project import Project, open_store
from corpus_assets.store.snapshots import Snapshots


@click.command()
@click.argument("snapshot", required=False)
@click.option("-n", "most", type=click.IntRange(1), help="Only the newest N.")
@common_options
def log(snapshot: str | None, most: int | None) -> None:
    """List the snapshots, newest first, or print the whole manifest of one."""
    snapshots = Snapshots(open_store(folder()))
    if snapshot:
        found = snapshots.find(snapshot)
        if not emitted(found):
            say(msgspec.json.format(msgspec.json.encode(found)).decode())
        return
    refs = snapshots.refs()
    entries: list[dict[str, Any]] = [
        {
            "snapshot": found.id,
            "time": found.time,
            "message": found.message,
            "tags": [tag for tag, target in refs.tags.items() if target == found.id],
            "kept": found.whole["selection"][""].stats["kept"],
            "tokens": sum(release.stats["tokens"] for release in found.releases.values()),
            "commit": found.commit,
            "retired": refs.retired.get(found.id),
        }
        for found in itertools.islice(snapshots.history(), most)
    ]
    if emitted(entries):
        return
    for entry in entries:
        marks = [*entry["tags"], *([entry["retired"]] if entry["retired"] else [])]
        say(entry["snapshot"] + (f" ({', '.join(marks)})" if marks else ""), fg="yellow")
        when = entry["time"][:16].replace("T", " ")
        say(f"  {when}  {entry['kept']:,} documents, {entry['tokens']:,} tokens released")
        say(f"  {entry['message']}\n")
    if not entries:
        say("No snapshot yet. Next: corpus build")


@click.command()
@click.argument("before", default="latest~1")
@click.argument("after", default="latest")
@common_options
def diff(before: str, after: str) -> None:
    """Compare two snapshots; left out, the last two."""
    from corpus_assets.lineage import diff as lineage

    snapshots = Snapshots(open_store(folder()))
    found = lineage.diff(snapshots.store, snapshots.find(before), snapshots.find(after))
    if emitted(found):
        return
    say(f"{found.before} → {found.after}", bold=True)
    for cause in found.causes:
        say(f"  {cause}")
    if found.first_asset:
        keys = found.assets[found.first_asset]
        say(f"First asset that differs: {found.first_asset}" + (f", in {listed(keys)}" if keys else ""))
    if moves := found.documents:
        say(f"Documents: {moves.added:,} added, {moves.removed:,} removed, {moves.changed:,} changed")
        table(moves.groups[:30], title="By source, domain and reason")
        show_examples(moves.examples)
    else:
        say("Documents cannot be compared, since a snapshot's data is gone.")
    forms = {"achieved": ".1%", "tokens": ",", "epochs": ".2f"}
    shifts = [
        {"mixture": row["mixture"], "domain": row["domain"]}
        | {fact: f"{row[f'{fact}_before']:{form}} → {row[f'{fact}_after']:{form}}" for fact, form in forms.items()}
        for row in found.mixture
    ]
    table(shifts, title="Mixture")


@click.command()
@click.option("--doc", metavar="DOC", help="A doc_id or a source_id.")
@click.option("--metric", metavar="NAME[:DOMAIN]", help="Such as tokens:web, for the kept tokens of that domain.")
@click.option("--since", metavar="SNAPSHOT", help="For a metric: the last snapshot known to be good.")
@common_options
def blame(doc: str | None, metric: str | None, since: str | None) -> None:
    """Find the snapshot, asset and cause of a change.

    The metrics are tokens (kept), kept, documents, dropped, duplicates, any drop reason, and of the release: share,
    epochs and released (tokens). The sharpest turn for the worse is blamed.
    """
    from corpus_assets.lineage.blame import blame_document, blame_metric

    if bool(doc) == bool(metric):
        raise CorpusError("Give either --doc DOC or --metric NAME[:DOMAIN], such as `--metric tokens:web`.")
    store = open_store(folder())
    found = blame_document(store, doc) if doc else blame_metric(store, str(metric), since)
    if emitted(found):
        return
    table([step | {"": "← here" if step["snapshot"] == found.snapshot else ""} for step in found.history[-20:]])
    say(f"\nsnapshot    {found.snapshot}", bold=True)
    say(f"asset       {found.asset}", bold=True)
    if found.partitions:
        say(f"partitions  {listed(found.partitions)}")
    say(f"cause       {found.cause}", bold=True)
    if found.other_causes:
        say(f"also        {listed(found.other_causes, most=4)}")
    if found.parent:
        say(f"Next: corpus diff {found.parent[-8:]} {found.snapshot[-8:]}", dim=True)


@click.command()
@click.argument("name")
@click.argument("snapshot", default="latest")
@click.option("-d", "--delete", is_flag=True, help="Remove the tag.")
@common_options
def tag(name: str, snapshot: str, delete: bool) -> None:
    """Name a snapshot. Its releases stay packed, and `gc` never retires it."""
    from corpus_assets.lineage.restore import restore
    from corpus_assets.mixing.stages import is_packed
    from corpus_assets.resources.pool import Pool

    project = Project.open(folder())
    snapshots = Snapshots(project.store)
    with project.store.locked(), Pool(progress=True) as pool:
        refs, found = snapshots.refs(), snapshots.find(snapshot)
        releases = {mixture: project.store.release_folder(r.stats["folder"]) for mixture, r in found.releases.items()}
        if delete and name not in refs.tags:
            raise CorpusError(f"There is no tag `{name}`. {nearest(name, refs.tags)}")
        if delete:
            del refs.tags[name]
        elif name in ("latest", "HEAD") or not re.fullmatch(r"\w[\w.+-]*", name):
            raise CorpusError(f"`{name}` cannot be a tag. Use letters, digits, `_`, `-` or `.`, and not `latest`.")
        elif refs.tags.setdefault(name, found.id) != found.id:
            raise CorpusError(f"`{name}` already names {refs.tags[name]}. Remove it first with `corpus tag -d {name}`.")
        else:
            for mixture, path in releases.items():
                if not is_packed(project.store, found.releases[mixture]):
                    restore(project, found, path, pool, mixture)
        snapshots.save_refs(refs)
    if not emitted({"tag": name} | ({} if delete else {"snapshot": found.id, "releases": releases})):
        say(f"Removed {name}." if delete else f"{name} is {found.id}, packed in {listed(map(str, releases.values()))}")
