"""`corpus.lock` and `pinned/`: the fitted things that stay as they are until their settings change."""

from __future__ import annotations

import hashlib
from pathlib import Path

import msgspec

from corpus_assets.errors import CorpusError
from corpus_assets.store.objects import FORMAT, Output, Store, write_atomically


class Pin(msgspec.Struct, frozen=True):
    fingerprint: str
    """Of the settings that it was fitted under."""
    output: Output
    corpus_bytes: int
    """How much text there was to sample from; 0 if it was not fitted on the corpus."""


class Lock(msgspec.Struct):
    format: int = FORMAT
    pins: dict[str, dict[str, Pin]] = {}
    """By asset and scope."""


class Pins:
    def __init__(self, root: Path) -> None:
        self._path = root / "corpus.lock"
        self._folder = root / "pinned"
        try:
            self.lock = msgspec.json.decode(self._path.read_bytes(), type=Lock) if self._path.exists() else Lock()
        except msgspec.DecodeError as error:
            raise CorpusError(
                f"corpus.lock is damaged ({error}). Restore it from version control, or delete it to fit anew."
            ) from None
        if self.lock.format > FORMAT:
            raise CorpusError("corpus.lock was written by a newer corpus-assets. Upgrade to open it.")

    def get(self, asset: str, scope: str, fingerprint: str) -> Output | None:
        pin = self.lock.pins.get(asset, {}).get(scope)
        return pin.output if pin and pin.fingerprint == fingerprint else None

    def set(self, store: Store, asset: str, scope: str, pin: Pin) -> None:
        for name, sha256 in pin.output.files.items():
            write_atomically(self._file(name, sha256), store.read(sha256))
        self.lock.pins.setdefault(asset, {})[scope] = pin
        self.save()

    def copy_into(self, store: Store, output: Output) -> None:
        """Gives the store a pin's files, so that a snapshot holds all that it needs."""
        for name, sha256 in output.files.items():
            if store.path(sha256).exists():
                continue
            file = self._file(name, sha256)
            content = file.read_bytes() if file.exists() else b""
            if hashlib.sha256(content).hexdigest() != sha256:
                raise CorpusError(
                    f"pinned/{file.name} is missing or differs from corpus.lock. "
                    "Restore it from version control, or run `corpus refit`."
                )
            store.put(content)

    def save(self) -> None:
        """Writes the lock, and deletes the pinned files that it no longer names."""
        write_atomically(self._path, msgspec.json.format(msgspec.json.encode(self.lock, order="sorted")) + b"\n")
        outputs = [pin.output for scopes in self.lock.pins.values() for pin in scopes.values()]
        named = {self._file(*file) for output in outputs for file in output.files.items()}
        for file in set(self._folder.glob("[0-9a-f]" * 12 + "-*")) - named:
            file.unlink()

    def _file(self, name: str, sha256: str) -> Path:
        return self._folder / f"{sha256[:12]}-{Path(name).name}"
