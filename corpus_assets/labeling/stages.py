"""Declares the stages of the labeled layer."""

from corpus_assets.stage.declare import Stage

STAGES: tuple[Stage, ...] = ()
