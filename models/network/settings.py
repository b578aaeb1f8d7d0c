"""What a user can set about a network and its training."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from models.core.schema import Count, Frozen, Number

Activation = Literal["tansig", "logsig"]


class NetworkSettings(Frozen):
    hidden: Annotated[Count, Field(ge=0, le=100)] | Literal["search"] = 3
    """Hidden nodes, or `search` to choose their number on the training rows."""
    activation: Activation = "tansig"
    linear_path: StrictBool = True
    """Whether the inputs also reach the output directly."""


class TrainingSettings(Frozen):
    algorithm: Literal["levenberg-marquardt", "bayesian", "momentum"] = "levenberg-marquardt"
    epochs: Count = Field(100, ge=1, le=100_000)
    goal: Number = Field(0.0, ge=0)
    """Stop at this scaled mean squared error."""
    min_gradient: Number = Field(1e-7, ge=0)
    validation: Literal["none", "latest", "random"] = "none"
    """Rows set aside to stop early: the latest 15%, or MATLAB's random 70/15/15 split."""
    max_failures: Count = Field(6, ge=1, le=1000)
    """Stop after the validation error has been above its best this many times."""
    learning_rate: Number = Field(0.01, gt=0, le=10)
    """Momentum descent only."""
    momentum: Number = Field(0.9, ge=0, lt=1)
    """Momentum descent only."""
