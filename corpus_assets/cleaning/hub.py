"""Hugging Face models, on a GPU if there is one. They need the extra `models`."""

import functools
import hashlib
import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_assets.errors import CorpusError, nearest
from corpus_assets.recipe.cleaning import ModelName
from corpus_assets.store.objects import file_digest

_MOST_TOKENS, _LENGTH_STEP, _GPU_BATCH = 512, 64, 16


def revision_of(named: ModelName) -> str:
    """What pins a model: the hub's commit, or a digest of its folder."""
    name = named.name
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise CorpusError(f"The model `{name}` needs torch and transformers: pip install 'corpus-assets[models]'.")
    if named.folder:
        return _folder_digest(named.folder)
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json")).parent.name
    except Exception as error:
        raise CorpusError(
            f"The model `{name}` is no folder, and could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check its name and your connection."
        ) from None


def causal_bits(named: ModelName, revision: str, texts: pa.ChunkedArray) -> NDArray[np.float64]:
    """Bits per token over the head of each text; NaN for a text of one token."""
    tokenizer, model = _load(named, revision, "AutoModelForCausalLM")

    def bits(logits: Any, ids: Any, mask: Any) -> Any:
        predicted = logits[:, :-1].float()
        losses = predicted.logsumexp(-1) - predicted.gather(-1, ids[:, 1:, None])[..., 0]
        return (losses * mask[:, 1:]).sum(1) / mask[:, 1:].sum(1) / np.log(2)

    return _run(tokenizer, model, texts, bits)


def label_place(named: ModelName, revision: str, label: str | None) -> int:
    _, model = _load(named, revision, "AutoModelForSequenceClassification")
    places = {str(name).lower(): int(place) for place, name in model.config.id2label.items()}
    if label is None and len(places) == 1:
        return 0
    if label is None or label.lower() not in places:
        raise CorpusError(f"Set `label` to the label of `{named.name}` to score. {nearest(label or '', places)}")
    return places[label.lower()]


def label_scores(named: ModelName, revision: str, place: int, texts: pa.ChunkedArray) -> NDArray[np.float64]:
    """The label's probability; for a regression model, its output as it is."""
    tokenizer, model = _load(named, revision, "AutoModelForSequenceClassification")
    kind = model.config.problem_type

    def probability(logits: Any, ids: Any, mask: Any) -> Any:
        if kind == "regression":
            return logits[:, place].float()
        alone = kind == "multi_label_classification" or logits.shape[1] == 1
        return (logits.float().sigmoid() if alone else logits.float().softmax(-1))[:, place]

    return _run(tokenizer, model, texts, probability)


def _run(
    tokenizer: Any, model: Any, texts: pa.ChunkedArray, read: Callable[[Any, Any, Any], Any]
) -> NDArray[np.float64]:
    """A text's own length alone sets the shape of its batch, so that its neighbours hardly touch its last digits."""
    import torch

    results = np.full(len(texts), np.nan)
    if not len(texts):
        return results
    most = min(_MOST_TOKENS, tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", _MOST_TOKENS))
    heads = pc.utf8_slice_codeunits(texts, 0, 8 * most).to_pylist()
    encoded = tokenizer(heads, truncation=True, max_length=most, split_special_tokens=True)["input_ids"]
    size, step = (1, 1) if model.device.type == "cpu" else (_GPU_BATCH, _LENGTH_STEP)
    widths = np.array([min(-(-len(ids) // step) * step, most) for ids in encoded])
    for width in np.unique(widths[widths > 0]):
        alike = np.flatnonzero(widths == width)
        for first in range(0, len(alike), size):
            rows = alike[first : first + size]
            ids, mask = np.full((size, width), tokenizer.pad_token_id or 0), np.zeros((size, width), np.int64)
            for place, row in enumerate(np.resize(rows, size)):
                ids[place, : len(encoded[row])], mask[place, : len(encoded[row])] = encoded[row], 1
            inputs = [torch.from_numpy(part).to(model.device) for part in (ids, mask)]
            with torch.inference_mode():
                logits = model(input_ids=inputs[0], attention_mask=inputs[1]).logits
                results[rows] = read(logits, *inputs)[: len(rows)].cpu().numpy()
    return results


@functools.lru_cache(maxsize=4)
def _load(named: ModelName, revision: str, kind: str) -> tuple[Any, Any]:
    name, local = named.name, named.folder
    if (local or not importlib.util.find_spec("transformers")) and revision_of(named) != revision:
        raise CorpusError(f"The model in {name} has changed since it was pinned. Run `corpus refit`.")
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options = {"trust_remote_code": False} | ({} if local else {"revision": revision})
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(local or name, **options)
        model, report = getattr(transformers, kind).from_pretrained(local or name, output_loading_info=True, **options)
    except (OSError, ValueError) as error:
        raise CorpusError(f"The model `{name}` cannot be loaded: {str(error).splitlines()[0]}") from None
    if report["missing_keys"]:
        wanted = "causal language model" if "Causal" in kind else "text classifier"
        raise CorpusError(f"`{name}` is not a trained {wanted}: some of its weights would be random. Name another.")
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    return tokenizer, (model.float() if device == "cpu" else model).to(device).eval()


def _folder_digest(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    return hashlib.sha256("".join(map(file_digest, files)).encode()).hexdigest()
