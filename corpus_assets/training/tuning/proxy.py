"""The built-in proxy: a small GPT.

The output layer of a real vocabulary would be nearly all of its work. So the commonest tokens keep ids of their own
and the rest share a few hundred, the same way in every trial. Its loss is over those ids: it ranks mixtures, and does
not compare with another model's.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from corpus_assets.training.tuning.trial import Losses, Size, Tokens, Trial

_HEAD_WIDTH = 32
_SHARED_IDS = 0.25
_WARM_UP = 0.1
_SCORED_AT_ONCE = 16


@dataclass(frozen=True)
class Shape:
    width: int
    layers: int
    vocabulary: int
    batch: int
    rate: float


SHAPES: dict[Size, Shape] = {
    "tiny": Shape(64, 2, 2048, 8, 6e-3),
    "small": Shape(160, 3, 2048, 8, 3e-3),
    "medium": Shape(256, 6, 8192, 32, 2e-3),
    "large": Shape(512, 8, 16384, 64, 1e-3),
}


class Gpt:
    """Pre-norm blocks, learnt positions, and one matrix for both input and output."""

    def __init__(self, shape: Shape, length: int, seed: int, device: str) -> None:
        draw, width = torch.Generator().manual_seed(seed), shape.width

        def matrix(rows: int, columns: int, scale: float = 0.02) -> Any:
            return (torch.randn(rows, columns, generator=draw) * scale).to(device).requires_grad_()

        residual = 0.02 / math.sqrt(2 * shape.layers)
        sizes = [(3 * width, width, 0.02), (width, width, residual), (4 * width, width, 0.02)]
        self.ids, self.places = matrix(shape.vocabulary, width), matrix(length, width)
        self.blocks = [[matrix(*size) for size in (*sizes, (width, 4 * width, residual))] for _ in range(shape.layers)]
        self.parameters = [self.ids, self.places, *(weight for block in self.blocks for weight in block)]

    def loss(self, samples: Any) -> Any:
        """The mean over every token but each sample's first."""
        state = functional.embedding(samples[:, :-1], self.ids) + self.places
        batch, length, width = state.shape
        for attend, merge, widen, narrow in self.blocks:
            heads = functional.linear(_normed(state), attend).view(batch, length, 3, -1, _HEAD_WIDTH)
            mixed = functional.scaled_dot_product_attention(*heads.permute(2, 0, 3, 1, 4), is_causal=True)
            state = state + functional.linear(mixed.transpose(1, 2).reshape(batch, length, width), merge)
            state = state + functional.linear(functional.gelu(functional.linear(_normed(state), widen)), narrow)
        logits = functional.linear(_normed(state), self.ids)
        return functional.cross_entropy(logits.flatten(0, 1), samples[:, 1:].flatten())


def _normed(state: Any) -> Any:
    return functional.layer_norm(state, state.shape[-1:])


def fold(counts: NDArray[np.float64], vocabulary: int) -> NDArray[np.int64]:
    """The proxy's id for each token id. Rare tokens are dealt in turn to the shared ids, which so fill evenly."""
    rank = np.argsort(np.argsort(-counts, kind="stable"))
    own = vocabulary - int(vocabulary * _SHARED_IDS)
    return np.where(rank < own, rank, own + (rank - own) % (vocabulary - own))


class Proxy:
    """A `Trainer`. It adds up what it trained on, and how long it spent in all and on fetching data."""

    def __init__(self, threads: int = 0) -> None:
        if threads:
            torch.set_num_threads(threads)
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.tokens, self.seconds, self.waiting = 0, 0.0, 0.0

    def __call__(self, trial: Trial) -> Losses:
        shape = SHAPES[trial.size]
        ids = fold(trial.counts, shape.vocabulary)
        model = Gpt(shape, trial.train.shape[1] - 1, trial.seed, self.device)
        optimiser = torch.optim.AdamW(model.parameters, betas=(0.9, 0.95), weight_decay=0.1, fused=True)
        steps, started = math.ceil(len(trial.train) / shape.batch), time.perf_counter()
        for step, batch in enumerate(self._batches(trial.train, ids, shape.batch)):
            rising, falling = (step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps)
            optimiser.param_groups[0]["lr"] = shape.rate * min(rising, falling, 1)
            with torch.autocast(self.device, torch.bfloat16, enabled=self.device == "cuda"):
                loss = model.loss(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters, 1.0)
            optimiser.step()
            optimiser.zero_grad()
        loss.item()  # a GPU runs behind the loop
        self.tokens += trial.train.size
        self.seconds += time.perf_counter() - started
        return {name: self._scored(model, ids[samples]) for name, samples in trial.validation.items()}

    def _batches(self, samples: Tokens, ids: NDArray[np.int64], size: int) -> Iterator[Any]:
        """A trial is small enough to move to the device whole, so no step waits."""
        started = time.perf_counter()
        batches: tuple[Any, ...] = torch.from_numpy(ids[samples]).to(self.device).split(size)
        self.waiting += time.perf_counter() - started
        return iter(batches)

    def _scored(self, model: Gpt, samples: Tokens) -> float:
        with torch.inference_mode():
            batches = torch.from_numpy(samples).to(self.device).split(_SCORED_AT_ONCE)
            return float(sum(model.loss(batch) * len(batch) for batch in batches)) / len(samples)
