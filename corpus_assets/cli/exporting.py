"""`export` and `sample`."""

from pathlib import Path

import click

from corpus_assets import open_release
from corpus_assets.cli.options import common_options, folder
from corpus_assets.cli.output import emitted, say, table
from corpus_assets.errors import CorpusError
from corpus_assets.project import Project, open_store
from corpus_assets.store.snapshots import Snapshots


@click.command()
@click.argument("form", metavar="FORMAT")
@click.option("--to", "target", required=True, metavar="DIR", type=click.Path(path_type=Path), help="A new folder.")
@click.option("--snapshot", default="latest")
@click.option("--mixture", help="Left out: the recipe's first.")
@click.option("--meta", is_flag=True, help="With text: each record's own id and other fields too, masked.")
@common_options
def export(form: str, target: Path, snapshot: str, mixture: str | None, meta: bool) -> None:
    """Write a mixture's documents as FORMAT: megatron, nanotron, parquet, jsonl, manifest, trl or llamafactory."""
    from corpus_assets.export import export as write

    project = Project.open(folder())
    found = Snapshots(project.store).find(snapshot)
    target = (folder() / target).resolve()
    with project.store.locked():
        written = write(project, found, found.mixture(mixture), form, target, meta=meta)
    if not emitted({"snapshot": found.id, "folder": target, "files": written}):
        table([{"file": file.path, "documents": file.documents, "weight": f"{file.weight:.1%}"} for file in written])
        say(f"\nExported to {target}")


@click.command()
@click.argument("index", type=click.IntRange(0))
@click.option("--mixture", help="Left out: the recipe's first.")
@click.option("--release", type=click.Path(path_type=Path), help="Any release folder, instead of the latest.")
@common_options
def sample(index: int, mixture: str | None, release: Path | None) -> None:
    """Print a training sample as text. What a fine-tuning sample learns from is green."""
    import numpy as np
    from tokenizers import Tokenizer

    from corpus_assets.mixing.loader import LOSS

    if release is None:
        snapshots = Snapshots(open_store(folder()))
        latest = snapshots.find()
        release = snapshots.store.release_folder(latest.releases[latest.mixture(mixture)].stats["folder"]).absolute()
    opened = open_release(folder() / release)
    if index >= len(opened):
        raise CorpusError(f"The release has samples 0 to {len(opened) - 1:,}.")
    tokenizer = Tokenizer.from_file(str(opened.folder / "tokenizer.json"))
    ids = opened[index][: opened.boundaries(index)[-1]]
    learnt = np.zeros(len(ids), bool) if opened.flags is None else opened.flags[index][: len(ids)] & LOSS > 0
    text = tokenizer.decode(ids.tolist(), skip_special_tokens=False)
    if not emitted({"sample": index, "domain": opened.domain(index), "text": text, "ids": opened[index].tolist()}):
        for run in np.split(np.arange(len(ids)), np.flatnonzero(np.diff(learnt)) + 1):
            piece = tokenizer.decode(ids[run].tolist(), skip_special_tokens=False)
            say(piece, fg="green" if learnt[run[0]] else None, nl=False)
        say()
