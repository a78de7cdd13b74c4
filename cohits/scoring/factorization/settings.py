"""The settings of a factorization. The functions of this package, and the methods svd and mf, are checked by them."""

from typing import Annotated, Literal

from pydantic import Field

from cohits.options import Count, Options, Whole

Penalty = Annotated[float, Field(ge=0)]
MissingWeight = Annotated[float, Field(ge=0, le=1)]


class RankSettings(Options):
    """What every factorization needs."""

    rank: Count = 32
    seed: Whole = 0


class SolverSettings(RankSettings):
    """How `factorize` minimizes the loss."""

    solver: Literal["als", "gd", "sgd"] = "als"
    iterations: Count | None = None
    learning_rate: float = Field(default=0.05, gt=0)


class LossSettings(Options):
    """The weights in the loss of `Objective`."""

    missing_weight: MissingWeight
    regularization: Penalty
