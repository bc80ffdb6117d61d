"""Gives back an old release, byte for byte, from stored tokens in their stored order. It reruns no stage."""

import shutil
from pathlib import Path

from corpus_assets.errors import CorpusError, listed
from corpus_assets.lineage.verify import damaged_release_files
from corpus_assets.mixing.release import pack_folder
from corpus_assets.privacy.gate import require_releasable
from corpus_assets.project import Project
from corpus_assets.stage.compute import Compute
from corpus_assets.store.objects import Store, replacing
from corpus_assets.store.snapshots import Snapshot


def restore(project: Project, snapshot: Snapshot, folder: Path, compute: Compute, mixture: str | None = None) -> None:
    """The folder appears only once every file has the hash that the snapshot recorded."""
    mixture = snapshot.mixture(mixture)
    require_unused(folder, "restore")
    require_releasable(project, snapshot)
    with replacing(folder.absolute()) as draft:
        _repack(project.store, snapshot, mixture, draft, compute)


def require_unused(folder: Path, verb: str) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CorpusError(f"{folder} is not empty. Name a new folder to {verb} into.")


def _repack(store: Store, snapshot: Snapshot, mixture: str, folder: Path, compute: Compute) -> None:
    release = snapshot.releases[mixture]
    made = {name: snapshot.whole[name] for name in snapshot.stages["release"].inputs}
    inputs = {name: scopes[""] if "" in scopes else scopes[mixture] for name, scopes in made.items()}
    advice = f"Run `corpus verify {snapshot.id}` to see what is damaged."
    try:
        pack_folder(store, compute, folder, inputs)
        for name, stored in release.files.items():
            shutil.copyfile(store.path(stored), folder / name)
    except (FileNotFoundError, ValueError) as error:
        raise CorpusError(f"{snapshot.id} cannot be restored: {error}. {advice}") from None
    if wrong := damaged_release_files(folder, release.stats["files"]):
        raise CorpusError(f"{snapshot.id} cannot be restored: {listed(wrong)} came out different. {advice}")
