"""Runs a signal that the user wrote as a Python function."""

import functools
import inspect
import json
import math
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from corpus_assets.errors import RecipeError
from corpus_assets.recipe.base import RecipeFile
from corpus_assets.recipe.cleaning import PythonSignal


def own_signal(domain: str, name: str, signal: PythonSignal, documents: pa.Table) -> pa.Array:
    key = ("domains", domain, "signals", name)
    try:
        function: Callable[..., Any] | None = getattr(_module(signal.file), signal.function, None)
    except Exception as error:
        raise RecipeError(f"{signal.file.path} cannot be run: {type(error).__name__}: {error}", *key) from None
    if not callable(function):
        raise RecipeError(f"{signal.file.path} has no function `{signal.function}`.", *key)
    takes_meta = "meta" in inspect.signature(function).parameters
    values = []
    for doc_id, text, meta in zip(*(documents[c].to_pylist() for c in ("doc_id", "text", "meta")), strict=True):
        try:
            value = function(text, meta=json.loads(meta or "{}")) if takes_meta else function(text)
            values.append(None if value is None or math.isnan(value) else float(value))
        except Exception as error:
            # The exception's own message may quote the document, so only its kind and place are shown.
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == signal.file.path]
            fault = f"raised {type(error).__name__} at line {frames[-1].lineno}" if frames else None
            fault = fault or "must take the text and return a number, a bool or None, and did not"
            raise RecipeError(
                f"`{signal.function}` in {signal.file.path} {fault} on document {doc_id}.", *key
            ) from None
    return pa.array(values, pa.float64())


@functools.cache
def _module(file: RecipeFile) -> types.ModuleType:
    """Runs the very bytes that the recipe's fingerprint covers."""
    module = types.ModuleType(f"corpus_signals_{file.sha256[:12]}")
    module.__file__ = str(file.location)
    sys.modules[module.__name__] = module
    exec(compile(file.read(), file.path, "exec", dont_inherit=True), module.__dict__)
    return module
