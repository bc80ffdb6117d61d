"""Who trains a trial, and the record of finished ones, which makes an experiment resumable."""

import hashlib
import importlib.util
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from corpus_assets.errors import CorpusError, listed
from corpus_assets.project import Project
from corpus_assets.store.objects import FORMAT, digest, file_digest, write_atomically
from corpus_assets.store.snapshots import Snapshot
from corpus_assets.training.tuning.options import Options
from corpus_assets.training.tuning.trial import Losses, Trainer, Trial

TRIAL_VARIABLE = "CORPUS_TRIAL"
# Raised whenever the built-in model would give another loss for the same trial.
_PROXY_VERSION = 1


def require_trainer(options: Options) -> None:
    if not options.command and not importlib.util.find_spec("torch"):
        raise CorpusError(
            "`tune` trains with PyTorch, which is not installed. Run `pip install 'corpus-assets[tune]'`, "
            "or give your own trainer as `--command`."
        )


@dataclass
class Trials:
    """A `Trainer` that trains no trial twice. A trial is known by its tokens, so it outlives changes elsewhere."""

    project: Project
    snapshot: Snapshot
    options: Options
    tell: Callable[[str], object]
    trained: int = 0
    seen: set[str] = field(default_factory=set)

    def __call__(self, trial: Trial) -> Losses:
        data = [hashlib.sha256(rows.tobytes()).hexdigest() for rows in (trial.train, *trial.validation.values())]
        counts = hashlib.sha256(trial.counts.round(9).tobytes()).hexdigest()
        name = digest(
            [FORMAT, self._identity, data, counts, trial.train.shape, [*trial.validation], trial.size, trial.seed]
        )
        path = self.project.store.root / "trials" / f"{name}.json"
        self.seen.add(name)
        if not path.exists():
            shares = ", ".join(f"{domain} {share:.0%}" for domain, share in trial.weights.items())
            self.tell(f"Trial {len(self.seen)} ({trial.size}, seed {trial.seed}): {shares}")
            losses = self._trainer(trial)
            if lacking := [name for name in trial.validation if not math.isfinite(losses.get(name, math.nan))]:
                raise CorpusError(f"A trial gave no finite loss for {listed(lacking)}. Finished trials are kept.")
            write_atomically(path, msgspec.json.encode({name: losses[name] for name in trial.validation}))
            self.trained += 1
        return msgspec.json.decode(path.read_bytes(), type=Losses)

    @cached_property
    def _words(self) -> list[str]:
        try:
            return shlex.split(self.options.command or "")
        except ValueError as error:
            raise CorpusError(f"`--command` cannot be read: {error}.") from None

    @cached_property
    def _identity(self) -> object:
        """A command's includes the files that it names, so that an edited script trains again."""
        files = [self.project.root / word for word in self._words]
        return [self._words or _PROXY_VERSION, [file_digest(file) for file in files if os.path.isfile(file)]]

    @cached_property
    def _trainer(self) -> Trainer:
        if self._words:
            return self._run_command
        from corpus_assets.training.tuning.proxy import Proxy

        return Proxy(self.options.threads)

    def _run_command(self, trial: Trial) -> Losses:
        tokenizer = self.snapshot.whole["tokenizer"][""]
        with tempfile.TemporaryDirectory(prefix="corpus-trial-") as name:
            folder = Path(name)
            files = {part: f"validation-{place}.npy" for place, part in enumerate(trial.validation)}
            np.save(folder / "train.npy", trial.train)
            for part, file in files.items():
                np.save(folder / file, trial.validation[part])
            (folder / "tokenizer.json").write_bytes(self.project.store.read(tokenizer.files["tokenizer.json"]))
            facts = {"weights": trial.weights, "seed": trial.seed, "size": trial.size, "validation": files}
            (folder / "trial.json").write_text(json.dumps(facts | {"vocab_size": tokenizer.stats["vocab_size"]}))
            try:
                # Its output goes to standard error, since ours may be JSON.
                subprocess.run(
                    self._words,
                    cwd=self.project.root,
                    env=os.environ | {TRIAL_VARIABLE: name},
                    stdout=sys.__stderr__,
                    check=True,
                )
                return {part: float(loss) for part, loss in json.loads((folder / "losses.json").read_bytes()).items()}
            except (OSError, subprocess.CalledProcessError, ValueError, TypeError, AttributeError) as error:
                raise CorpusError(
                    f"The training command failed: {error} It must write each validation set's loss to "
                    f"${TRIAL_VARIABLE}/losses.json. Finished trials are kept."
                ) from None
