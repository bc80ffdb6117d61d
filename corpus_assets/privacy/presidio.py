"""Presidio's pattern recognisers, without the rest of Presidio."""

import functools
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from typing import Any

import regex

_PACKAGE = "presidio_analyzer"
_PARTS = {
    "analysis_explanation": "AnalysisExplanation",
    "recognizer_result": "RecognizerResult",
    "entity_recognizer": "EntityRecognizer",
    "local_recognizer": "LocalRecognizer",
    "pattern": "Pattern",
    "pattern_recognizer": "PatternRecognizer",
}


def matches(kind: str, pattern: str, text: str) -> Iterator[tuple[int, int]]:
    """Word boundaries are ASCII, so an identifier may touch a Han character."""
    return ((result.start, result.end) for result in _recogniser(kind, pattern).analyze(text, [kind]))


@functools.cache
def _recogniser(kind: str, pattern: str) -> Any:
    presidio = _package()
    # Presidio compiles a pattern once to check it and once with its flags; with the flags inline the two are one.
    patterns = [presidio.Pattern(kind, f"(?a){pattern}", 0.5)]
    patterns[0].compiled_regex, patterns[0].compiled_with_flags = regex.compile(patterns[0].regex), regex.ASCII
    return presidio.PatternRecognizer(kind, patterns=patterns, global_regex_flags=regex.ASCII)


@functools.cache
def _package() -> Any:
    """The package's `__init__` imports spaCy, and torch if it is there, which takes longer than masking 100 MB.

    So the few modules needed are loaded under an empty package, which is then withdrawn: whoever imports Presidio
    later gets all of it.
    """
    spec = importlib.util.find_spec(_PACKAGE)
    if _PACKAGE in sys.modules or spec is None:
        return importlib.import_module(_PACKAGE)
    package = sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    try:
        for module, name in _PARTS.items():
            setattr(package, name, getattr(importlib.import_module(f"{_PACKAGE}.{module}"), name))
        return package
    except ImportError:  # a Presidio that is laid out differently
        pass
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == _PACKAGE]:
            del sys.modules[name]
    return importlib.import_module(_PACKAGE)
