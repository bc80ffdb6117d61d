"""Token files of whole documents, one for each domain, for trainers that blend and pack by themselves."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corpus_assets.export.drawn import Drawn, Written
from corpus_assets.mixing.megatron import write_index
from corpus_assets.mixing.packing import gather
from corpus_assets.mixing.release import layout_of


def write_megatron(drawn: Drawn, folder: Path) -> list[Written]:
    """`blend.txt` is what `--data-args-path` takes."""
    written = []
    for path, part, lengths in _token_files(drawn, folder, "{split}/{domain}.bin"):
        write_index(path.with_suffix(".idx"), lengths, drawn.tokenizer.stats["dtype"])
        written.append(drawn.written(path, folder, part, len(lengths)))
    blend = [f"{file.weight:.8f} {drawn.destination / file.path.removesuffix('.bin')}\n" for file in _training(written)]
    (folder / "blend.txt").write_text("".join(blend), encoding="utf-8")
    return written


def write_datatrove(drawn: Drawn, folder: Path) -> list[Written]:
    """`dataset.json` holds the keys of nanotron's `dataset` section."""
    written, facts = [], drawn.tokenizer.stats
    size = np.dtype(facts["dtype"]).itemsize
    for path, part, lengths in _token_files(drawn, folder, "{split}/{domain}/00000.ds"):
        np.cumsum(lengths).astype("<u8").tofile(f"{path}.index")
        summary = f"{drawn.destination}|{size}\n{lengths.sum()}\n{lengths.sum() / 1e6:.1f} MT"
        Path(f"{path}.metadata").write_text(summary, encoding="utf-8")
        written.append(drawn.written(path, folder, part, len(lengths)))
    dataset = {
        "dataset_folder": [str((drawn.destination / file.path).parent) for file in _training(written)],
        "dataset_weights": [file.weight for file in _training(written)],
        "token_size_in_bytes": size,
        "vocab_size": facts["vocab_size"],
    }
    (folder / "dataset.json").write_text(json.dumps(dataset, ensure_ascii=False, indent=2), encoding="utf-8")
    return written


def _training(written: list[Written]) -> list[Written]:
    return [file for file in written if file.split == "train"]


def _token_files(drawn: Drawn, folder: Path, name: str) -> Iterator[tuple[Path, tuple[str, str], NDArray[np.int64]]]:
    """Writes each document and its separator, and gives their lengths."""
    for file, stored in drawn.tokenizer.files.items():
        shutil.copyfile(drawn.store.path(stored), folder / file)
    layout = layout_of(drawn.mixture, drawn.tokenizer)
    for part in drawn.parts():
        path = folder / name.format(split=part[0], domain=part[1])
        path.parent.mkdir(parents=True, exist_ok=True)
        lengths = []
        with path.open("wb") as out:
            for rows in drawn.tokens(part):
                lengths.append(sizes := rows["tokens"].to_numpy() + 1)
                placed = rows.append_column("position", [np.cumsum(sizes) - sizes])
                out.write(gather(drawn.store, layout, placed, 0, np.empty(sizes.sum(), layout.dtype)).data)
        yield path, part, np.concatenate(lengths)
