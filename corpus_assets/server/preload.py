"""Importing this loads what a run of the UI would load, once for all of them."""

import gc
import importlib

from corpus_assets.engine.graph import STAGES

# All that is imported stays alive, so looking through it for garbage is wasted.
gc.set_threshold(200_000, 20, 100)
for module in (
    "dagster._grpc.server",
    "corpus_assets.definitions",
    "corpus_assets.resources.event_log",
    *sorted({stage.module for stage in STAGES.values()}),
    "corpus_assets.engine.warm",
):
    importlib.import_module(module)
