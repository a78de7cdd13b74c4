"""The Co-HITS equations (Deng, Lyu and King, 2009; numbered as in Naito and Eguchi), on sparse matrices.

x scores the readers and y the articles. Each may have several columns, which are solved together.
"""

from collections.abc import Callable
from functools import reduce
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from cohits.errors import ConvergenceError, InputError
from cohits.graph.arrays import Floats, Sparse, rows_sum_to_one
from cohits.messages import Message, Option

TOLERANCE = 1e-13
MAX_STEPS = 20_000


def _below_one(mu: float) -> float:
    if mu >= 1:
        raise InputError(
            Message("{} must be below 1: at 1 there is no solution, so use the method hits", Option("mu", mu))
        )
    return mu


Mu = Annotated[float, Field(ge=0), AfterValidator(_below_one)]
Lambda = Annotated[float, Field(ge=0, le=1)]


class Transitions(NamedTuple):
    """The weights of a step from one side of the bipartite graph to the other."""

    wuv: Sparse  # readers x articles
    wvu: Sparse  # articles x readers


class Scores(NamedTuple):
    """The scores of both sides of the bipartite graph."""

    readers: Floats  # x
    articles: Floats  # y


def transitions(browsed: Sparse) -> Transitions:
    """Return the transition matrices of B (readers x articles): B and its transpose, with rows scaled to sum to 1."""
    return Transitions(wuv=rows_sum_to_one(browsed), wvu=rows_sum_to_one(browsed.T.tocsr()))


def regularized(
    weights: Transitions, *, x0: Floats, y0: Floats, mu: float, lam: float, steps: int | None = None
) -> Scores:
    """Solve (I - μS) F = F⁰, equation 11, where S = λ [[Wuv Wvu, 0], [0, Wvu Wuv]] + (1 - λ) [[0, Wuv], [Wvu, 0]].

    Wuv Wvu is never formed, since one popular article makes it dense. S is not symmetric, so this iterates: until it
    converges, or for a fixed number of `steps`, which keeps the blocks of a block-diagonal system independent.
    """
    wuv, wvu = weights

    def step(x: Floats, y: Floats) -> Scores:
        from_articles = wuv @ y
        x = x0 + mu * (lam * (wuv @ (wvu @ x)) + (1 - lam) * from_articles)
        return Scores(x, y0 + mu * (wvu @ (lam * from_articles + (1 - lam) * x)))

    if steps is None:
        return _fixed_point(step, Scores(x0, y0), TOLERANCE * (1 - mu))
    return reduce(lambda scores, _: step(*scores), range(steps), Scores(x0, y0))


def iterative(weights: Transitions, *, x0: Floats, y0: Floats, lam_u: float, lam_v: float) -> Scores:
    """Iterate equations 3 and 4 to their fixed point: x = (1 - λu) x⁰ + λu Wvuᵀ y and y = (1 - λv) y⁰ + λv Wuvᵀ x."""
    to_readers, to_articles = weights.wvu.T, weights.wuv.T

    def step(x: Floats, y: Floats) -> Scores:
        x = (1 - lam_u) * x0 + lam_u * (to_readers @ y)
        return Scores(x, (1 - lam_v) * y0 + lam_v * (to_articles @ x))

    return _fixed_point(step, Scores(x0, y0), TOLERANCE)


def authorities(browsed: Sparse) -> Floats:
    """Kleinberg's authority score of each column, summing to 1: the limit of (BᵀB)ᵏ 1.

    The power method crawls when two parts of the graph are nearly as strong. A subgraph is small enough to
    decompose, and projecting the start onto the leading eigenvectors gives the same limit.
    """
    if not browsed.nnz:
        return np.zeros(browsed.shape[1])
    wide = browsed.shape[0] < browsed.shape[1]
    values, vectors = np.linalg.eigh((browsed @ browsed.T if wide else browsed.T @ browsed).toarray())
    leading = vectors[:, values > values[-1] * (1 - 1e-9)]
    if wide:
        leading = browsed.T @ leading
    limit = leading @ leading.sum(axis=0)
    return np.abs(limit / limit.sum()).round(12)


def _fixed_point(step: Callable[[Floats, Floats], Scores], start: Scores, tolerance: float) -> Scores:
    """Repeat `step` until no score changes by more than the tolerance, or raise `ConvergenceError`."""
    x, y = start
    for _ in range(MAX_STEPS):
        new_x, new_y = step(x, y)
        change = np.maximum(np.abs(new_x - x).max(initial=0), np.abs(new_y - y).max(initial=0))
        x, y = new_x, new_y
        if change <= tolerance:
            return Scores(x, y)
        if not np.isfinite(change):
            break
    raise ConvergenceError(f"the Co-HITS solve did not converge in {MAX_STEPS:,} steps; lower mu or lam_u and lam_v")
