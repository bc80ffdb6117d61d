"""Writes each domain's loss from the user's own training loop. It imports only the standard library."""

from __future__ import annotations

import atexit
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any


class LossLogger:
    """Appends a line of JSON every `every` steps, with the mean loss of each domain's samples since the last."""

    def __init__(self, path: str | os.PathLike[str], domains: Sequence[str], *, every: int = 500) -> None:
        self.path, self.domains, self.every = Path(path), list(domains), every
        self._step = 0
        self._held: list[tuple[Any, Any]] = []
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            if file.read() not in (b"", b"\n"):  # a process died in the middle of a line
                file.write(b"\n")
        atexit.register(self.flush)

    def log(self, step: int, losses: Any, domain_ids: Any) -> None:
        """Takes one loss and one domain id for each sample, as tensors, arrays or lists. It never waits for a GPU."""
        if getattr(losses, "ndim", 1) != 1 or len(losses) != len(domain_ids):
            raise ValueError("Give one loss for each sample: use `reduction='none'` and take the mean over tokens.")
        # Written once the step is over, so that all of its micro-batches count.
        if step != self._step and self._step and (self._step % self.every == 0 or step < self._step):
            self.flush()
        self._step = step
        self._held.append((_copied(losses), _copied(domain_ids)))

    def flush(self) -> None:
        by_domain = defaultdict(list)
        for pair in self._held:
            for loss, place in zip(*(part.tolist() if hasattr(part, "tolist") else part for part in pair), strict=True):
                by_domain[self.domains[place]].append(loss)
        self._held = []
        if by_domain:
            every_loss = [loss for losses in by_domain.values() for loss in losses]
            means = {f"loss/{name}": sum(losses) / len(losses) for name, losses in sorted(by_domain.items())}
            record = {"step": int(self._step), "loss": sum(every_loss) / len(every_loss)} | means
            with self.path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(record, ensure_ascii=False) + "\n")

    def __enter__(self) -> LossLogger:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()


def _copied(values: Any) -> Any:
    """A tensor must not keep its graph alive, and a loop may fill the same buffer again."""
    return (
        values.detach().clone() if hasattr(values, "detach") else values.copy() if hasattr(values, "copy") else values
    )
