"""Finds people in text that is not Chinese, with a token classifier from a model hub or a folder."""

import functools
import importlib.util
from collections.abc import Sequence
from typing import Any

from corpus_assets.errors import CorpusError

_OVERLAP_TOKENS = 64


def find_people(texts: Sequence[str], model: str) -> list[list[tuple[int, int]]]:
    """The start and end of each name, in characters. Texts go one by one, so that none affects another's result."""
    return [
        [(found["start"], found["end"]) for found in _classifier(model)(text) if found["entity_group"][:3] == "PER"]
        for text in texts
    ]


@functools.cache
def _classifier(model: str) -> Any:
    if not all(importlib.util.find_spec(package) for package in ("torch", "transformers")):
        raise CorpusError(
            "`names: all` needs a model for text that is not Chinese, and it is not installed. Run "
            "`pip install 'corpus-assets[models]'`; or keep the domain to `languages: [zh]`; or set `names: contact`."
        )
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return transformers.pipeline(
            "token-classification", model, aggregation_strategy="first", stride=_OVERLAP_TOKENS, device="cpu"
        )
    except (OSError, ValueError) as error:
        raise CorpusError(
            f"`names: all` needs the model {model}, which could not be loaded: {str(error).splitlines()[0]} "
            "Without a network, set `pii.name_model` to the absolute path of a folder that holds it."
        ) from None
