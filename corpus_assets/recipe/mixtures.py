"""The `mixture` and `mixtures` sections."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from corpus_assets.recipe.base import Count, Name, Number, Section, Share


class Mixture(Section):
    """What one release holds, and in what order."""

    kind: Literal["pretrain", "sft", "preference"] = "pretrain"
    """What the release trains."""
    weights: dict[Name, Annotated[Number, Field(ge=0)]] | None = None
    """Each domain's share of the tokens, as fractions, percentages or parts. Left out: every kept document once."""
    tokens: Count | None = None
    """The size of the release, such as `50M`. Left out: the most that repeats no domain."""
    sequence_length: Annotated[Count, Field(le=1 << 24)] = 4096
    """Tokens in a sample."""
    max_epochs: Annotated[float, Field(gt=0)] = 4
    """The most times that any document may be drawn."""
    validation: Annotated[Share, Field(lt=1)] = 0.005
    """The share of documents held out of training."""
    seed: Annotated[int, Field(ge=0)] = 42
    """Fixes the order of documents."""

    @field_validator("weights")
    @classmethod
    def _some_weight(cls, weights: dict[str, float] | None) -> dict[str, float] | None:
        if weights is not None and not any(weights.values()):
            raise ValueError("give at least one domain a weight above 0")
        return weights
