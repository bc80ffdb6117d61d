"""The `augment` section. Nothing is augmented unless it is given."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, model_validator

from corpus_assets.recipe.base import KeyProblem, Name, Section, Share


class Augmentation(Section):
    """New documents made from some of one domain's training documents."""

    method: Literal["back_translation", "rewrite", "fill_in_the_middle"]
    """Translate there and back; put a question and its answer into a template; or move a span to the end."""
    domain: Name
    """Whose documents are the parents. The new ones join it."""
    share: Annotated[Share, Field(gt=0)] = 0.02
    """The share of its training documents to take."""
    models: tuple[str, str] | None = None
    """For back-translation: two Hugging Face translation models, there and back."""
    endpoint: str | None = Field(default=None, pattern=r"^https?://[^@?#]+$")
    """Or an OpenAI-compatible base URL, such as `http://localhost:8000/v1`. It is sent masked text only."""
    model: str | None = None
    """The endpoint's model."""
    key_variable: str | None = None
    """The environment variable that holds the endpoint's key. Left out: no key is sent."""
    via: str | None = None
    """With an endpoint, the language to go through. Left out: English, or Chinese for English text."""
    templates: tuple[str, ...] = ()
    """For rewriting: texts that hold `{question}` and `{answer}`. Left out: a few in the document's language."""
    markers: tuple[str, str, str] = ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>")
    """For fill-in-the-middle: what stands before the prefix, the suffix and the middle."""

    @model_validator(mode="after")
    def _complete(self) -> Augmentation:
        if self.method == "back_translation" and bool(self.models) == bool(self.endpoint and self.model):
            raise KeyProblem("needs either `models`, or `endpoint` and `model`", "method")
        if any("{question}" not in template or "{answer}" not in template for template in self.templates):
            raise KeyProblem("each must hold {question} and {answer}", "templates")
        return self
