"""Pins a tokenizer: fetched from the hub, read from a file, or trained on the corpus."""

import contextlib
import json
import logging
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from corpus_assets.errors import CorpusError, listed
from corpus_assets.mixing.encoders import reference_trial
from corpus_assets.mixing.stages import TokenizerSettings
from corpus_assets.recipe.augment import Augmentation
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.stage.sample import Sample
from corpus_assets.store.objects import Output

_CONFIGS = ("tokenizer_config.json", "chat_template.jinja")
# In order of preference: a chat model's `eos_token` ends a turn, while these end a document.
_SEPARATORS = ("<|endoftext|>", "<|end_of_text|>", "<｜end▁of▁sentence｜>", "<eos>", "</s>")
_CHATML = (
    b"{% for message in messages %}{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}"
    b"{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
_PLAIN_CONFIG = {"tokenizer_class": "PreTrainedTokenizerFast"}
# Half the text takes half the time to train on and gives 1.5% more tokens, which only a small corpus can afford.
_TRAINING_SHARE, _LEAST_BYTES, _MOST_BYTES = 0.05, 6 << 20, 16 << 20
# Runs of letters are cut short because training is quadratic in their length, and Chinese has no spaces.
_PIECES = r"[^\r\n\p{L}\p{N}]?\p{L}{1,24}|\p{N}| ?[^\s\p{L}\p{N}]{1,24}[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"


def pin_tokenizer(*, sample: Sample, settings: TokenizerSettings) -> Output:
    if settings.tokenizer is None:
        files = {"tokenizer.json": _trained(sample, settings)}
    elif isinstance(settings.tokenizer, RecipeFile):
        beside = [settings.tokenizer.location.with_name(name) for name in _CONFIGS]
        files = {"tokenizer.json": settings.tokenizer.read()} | {p.name: p.read_bytes() for p in beside if p.is_file()}
    else:
        files = _fetched(settings.tokenizer)
    try:
        tokenizer = Tokenizer.from_buffer(files["tokenizer.json"])
        config = json.loads(files.get("tokenizer_config.json", "{}"))
    except ValueError as error:
        raise CorpusError(f"`tokenizer` is not a Hugging Face tokenizer.json: {error}") from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    separator = _separator(tokenizer, settings.separator, _content(config.get("eos_token")))
    tokenizer.add_special_tokens([separator])  # so that the same characters in a document stay text
    files["tokenizer.json"] = tokenizer.to_str().encode()
    size = max(tokenizer.get_vocab().values()) + 1
    origin, files["chat_template.jinja"] = _template(settings.chat_template, files, config)
    named = {name: token for name in ("bos_token", "eos_token", "pad_token") if (token := _content(config.get(name)))}
    named.setdefault("eos_token", separator)
    config = {name: value for name, value in (_PLAIN_CONFIG | config | named).items() if name != "chat_template"}
    files["tokenizer_config.json"] = json.dumps(config, ensure_ascii=False, indent=2).encode()
    given = settings.tokenizer
    stats = {
        "name": Path(given.path).name if isinstance(given, RecipeFile) else given or "trained on the corpus",
        "vocab_size": size,
        "dtype": "uint16" if size < 65_500 else "int32",  # Megatron's own bound
        "separator": separator,
        "separator_id": tokenizer.token_to_id(separator),
        "chat_template": origin,
        "template_tokens": named,
    }
    stored = {name: sample.store.put(content) for name, content in files.items()}
    reference_trial(sample.store, stored["tokenizer.json"], tokenizer)  # while it is loaded
    return Output(stored, stats)


def _fetched(name: str) -> dict[str, bytes]:
    """From the hub, or from its local cache if the hub cannot be reached."""
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    files: dict[str, bytes] = {}
    failure = None
    for file in ("tokenizer.json", *_CONFIGS):
        try:
            if not failure:  # asked once, since a download retries a dead connection for half a minute
                hub.get_hf_file_metadata(hub.hf_hub_url(name, file))
        except Exception as error:  # the client raises from several unrelated families
            if files and isinstance(error, HfHubHTTPError) and error.response.status_code in (403, 404):
                continue
            failure = str(error).strip().splitlines()[0].removesuffix(": None.")
        with contextlib.suppress(LocalEntryNotFoundError, ValueError):
            files[file] = Path(hub.hf_hub_download(name, file, local_files_only=bool(failure))).read_bytes()
    if "tokenizer.json" not in files:
        raise CorpusError(
            f"The tokenizer `{name}` could not be fetched from the hub: {failure or 'the download failed'}\n"
            "Check the name and the network, or set `tokenizer` to the path of a tokenizer.json."
        )
    return files


def _trained(sample: Sample, settings: TokenizerSettings) -> bytes:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(_PIECES), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=settings.vocab_size,
        min_frequency=2,
        show_progress=False,
        special_tokens=[settings.separator or _SEPARATORS[0], "<|im_start|>", "<|im_end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    size = min(max(int(_TRAINING_SHARE * sample.size), _LEAST_BYTES), _MOST_BYTES)
    tokenizer.train_from_iterator(sample.documents(size=size)["text"].to_pylist(), trainer)
    tokenizer.add_tokens(list(Augmentation.model_fields["markers"].default))
    return str(tokenizer.to_str()).encode()


def _separator(tokenizer: Tokenizer, given: str | None, eos: str | None) -> str:
    special = [token.content for token in tokenizer.get_added_tokens_decoder().values()]
    usual = [*(name for name in _SEPARATORS if name in special), eos]
    for name in [given] if given else [*usual, *_SEPARATORS, "[SEP]", "[EOS]"]:
        if name and tokenizer.token_to_id(name) is not None:
            return name
    raise CorpusError(
        f"The tokenizer has no {f'token `{given}`' if given else 'usual token'} to end a document with. "
        f"Set `separator` in the recipe to one of its tokens. Its special ones are: {listed(special) or 'none'}."
    )


def _content(token: str | dict[str, str] | None) -> str | None:
    return token.get("content") if isinstance(token, dict) else token


def _template(given: RecipeFile | str | None, files: dict[str, bytes], config: dict[str, Any]) -> tuple[str, bytes]:
    """Where the chat template comes from, and its text."""
    if isinstance(given, RecipeFile):
        return "recipe", given.read()
    own = config.get("chat_template") or ""
    if isinstance(own, list):
        own = next((entry["template"] for entry in own if entry["name"] == "default"), "")
    found = files.get("chat_template.jinja") or own.encode()
    return ("tokenizer", found) if found and not given else ("chatml", _CHATML)
