"""Presidio's pattern recognisers, without the rest of Presidio."""

import functools
from collections.abc import Iterator
from typing import Any

import regex

from corpus_assets.partial_import import import_parts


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
    """The package's `__init__` imports spaCy, and torch if it is there, which takes longer than masking 100 MB."""
    return import_parts(
        "presidio_analyzer",
        AnalysisExplanation="analysis_explanation",
        RecognizerResult="recognizer_result",
        EntityRecognizer="entity_recognizer",
        LocalRecognizer="local_recognizer",
        Pattern="pattern",
        PatternRecognizer="pattern_recognizer",
    )
