"""What an experiment is asked. The terminal's options and the Dagster config are both made from this."""

from typing import Literal

from pydantic import BaseModel, Field

from corpus_assets.training.tuning.trial import Size


class Options(BaseModel):
    snapshot: str = Field(default="latest", description="The snapshot whose data is used.")
    mixture: str | None = Field(default=None, description="Left out: the recipe's first.")
    against: str | None = Field(default=None, description="Search nothing: compare with this earlier snapshot.")
    search: Literal["regression", "coordinate"] = Field(default="regression", description="How weights are sought.")
    goal: list[str] = Field(
        default=[], description="NAME=WEIGHT for a domain, language or domain/language in the loss. Left out: 1."
    )
    budget: str | None = Field(default=None, description="Tokens of the real run. Left out: the release's.")
    mixtures: int = Field(default=24, ge=10, description="Mixtures that the regression samples.")
    rounds: int = Field(default=5, ge=1, description="The most rounds of the search.")
    seeds: int = Field(default=3, ge=2, description="Seeds of the final comparison.")
    tokens: str = Field(default="2M", description="Tokens that a trial trains on.")
    scored: str = Field(default="32k", description="The most tokens of a validation set that a trial is scored on.")
    length: int = Field(default=128, ge=8, le=1 << 16, description="Tokens that a trial's model sees at once.")
    size: Size = Field(default="tiny", description="The model.")
    confirm: Literal["none", Size] = Field(default="none", description="A larger model to repeat the comparison.")
    command: str | None = Field(default=None, description="Your own training command, in place of the built-in model.")
    threads: int = Field(default=0, ge=0, description="For the built-in model; 0 is every core.")
