"""The methods of Naito and Eguchi, "Cold-start Recommendations using Regularized Link Analysis"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cohits.errors import InputError
from cohits.graph.arrays import Floats, Ints, Sparse, csr, offsets
from cohits.graph.expansion import Step, expand
from cohits.graph.histories import Histories
from cohits.graph.hops import Hops, MatrixHops
from cohits.graph.model import Graph
from cohits.scoring import solver
from cohits.scoring.initial import InitialScores
from cohits.scoring.method import CELLS_AT_ONCE, Reached, Scorer
from cohits.scoring.ranking import best

_Subgraph = tuple[Sparse, Floats, Floats]  # B, x⁰ and y⁰


@dataclass(frozen=True)
class Content:
    """The initial scores alone."""

    def fit(self, graph: Graph, hops: Hops | None = None) -> Scorer:
        return _ContentScorer(graph)


@dataclass(frozen=True, kw_only=True)
class _OnSubgraph:
    seeds: int = 10  # on each side
    size: int = 500  # nodes in the subgraph

    def __post_init__(self) -> None:
        if not 0 < 2 * self.seeds <= self.size:
            raise InputError(f"seeds must be at least 1 and at most half of size, not {self.seeds} of {self.size}")

    def fit(self, graph: Graph, hops: Hops | None = None) -> "SubgraphScorer":
        return SubgraphScorer(self, graph, hops)

    def solve(self, browsed: Sparse, x0: Floats, y0: Floats) -> Floats:
        """The score of each article of a subgraph."""
        raise NotImplementedError

    def solve_each(self, subgraphs: Sequence[_Subgraph]) -> list[Floats]:
        """Side by side, subgraphs are one graph with no edges between its parts, and so one solve."""
        browsed, x0, y0 = zip(*subgraphs, strict=True)
        solved = self.solve(_side_by_side(browsed), np.concatenate(x0), np.concatenate(y0))
        return np.split(solved, np.cumsum([len(one) for one in y0])[:-1])


@dataclass(frozen=True, kw_only=True)
class CoHits(_OnSubgraph):
    """Regularized Co-HITS, equation 11. The defaults are the paper's cold-start values."""

    mu: float = 0.1
    lam: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        solver.check_settings(self.mu, self.lam)

    def solve(self, browsed: Sparse, x0: Floats, y0: Floats) -> Floats:
        return solver.regularized(*solver.transitions(browsed), x0, y0, mu=self.mu, lam=self.lam)[1]


@dataclass(frozen=True, kw_only=True)
class IterativeCoHits(_OnSubgraph):
    """Co-HITS without regularization, equations 3 and 4."""

    lam_u: float = 0.5
    lam_v: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 <= self.lam_u <= 1 and 0 <= self.lam_v <= 1):
            raise InputError(f"lam_u and lam_v must be between 0 and 1, not {self.lam_u} and {self.lam_v}")

    def solve(self, browsed: Sparse, x0: Floats, y0: Floats) -> Floats:
        return solver.iterative(*solver.transitions(browsed), x0, y0, lam_u=self.lam_u, lam_v=self.lam_v)[1]


@dataclass(frozen=True, kw_only=True)
class Hits(_OnSubgraph):
    """Kleinberg's authority score on the same subgraph."""

    def solve_each(self, subgraphs: Sequence[_Subgraph]) -> list[Floats]:
        return [solver.authorities(browsed) for browsed, _, _ in subgraphs]


class _ContentScorer(Scorer):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.initial = InitialScores(graph, keep_profiles=False)

    def score(self, histories: Histories) -> Floats:
        return self.initial.articles(self.initial.targets(histories))


class SubgraphScorer(Scorer):
    """Solves on each reader's own subgraph. Articles outside it follow, with their initial score less 2."""

    def __init__(self, method: _OnSubgraph, graph: Graph, hops: Hops | None) -> None:
        super().__init__(graph)
        self.method = method
        self.hops = hops or MatrixHops(graph)
        self.initial = InitialScores(graph, keep_profiles=hops is None)

    def score(self, histories: Histories) -> Floats:
        targets = self.initial.targets(histories)
        scores = self.initial.articles(targets)
        at_once = max(1, min(128, CELLS_AT_ONCE // max(self.graph.shape[0], 1)))
        for start in range(0, len(histories), at_once):
            rows = slice(start, start + at_once)
            self._solve(self.initial.readers(targets[rows]), scores[rows])
        return scores

    def _solve(self, x0: Floats, scores: Floats) -> None:
        """Turn rows of initial article scores into final ones."""
        columns, subgraphs = [], []
        place = np.empty(scores.shape[1], np.int32)
        for x, y in zip(x0, scores, strict=True):
            readers, articles = self._expand(x, y)
            edges = self.hops.edges(readers, articles)
            place[articles] = np.arange(len(articles))
            browsed = csr(np.ones(len(edges.articles)), place[edges.articles], edges.indptr, len(articles))
            columns.append(articles)
            subgraphs.append((browsed, _sum_to_one(x[readers]), _sum_to_one(y[articles])))
        scores -= 2
        for row, articles, solved in zip(scores, columns, self.method.solve_each(subgraphs), strict=True):
            row[articles] = solved

    def subgraph(self, history: Histories) -> Reached:
        target = self.initial.targets(history)
        return Reached(*self._expand(self.initial.readers(target)[0], self.initial.articles(target)[0]))

    def _expand(self, x0: Floats, y0: Floats) -> tuple[Ints, Ints]:
        seeds = self.method.seeds
        to_articles, to_readers = _best_first(self.hops.articles_of, y0), _best_first(self.hops.readers_of, x0)
        return expand(best(x0, seeds), best(y0, seeds), to_articles, to_readers, size=self.method.size)


def _best_first(hop: Callable[[Ints], Ints], initial: Floats) -> Step:
    """A step that adds every neighbour, or those with the best initial scores when room is short."""

    def step(frontier: Ints, have: Ints, room: int) -> Ints:
        reached = np.zeros(len(initial), bool)
        reached[hop(frontier)] = True
        reached[have] = False
        new = np.flatnonzero(reached)
        return new if len(new) <= room else new[best(initial[new], room)]

    return step


def _side_by_side(blocks: Sequence[Sparse]) -> Sparse:
    starts = offsets(np.array([block.shape[1] for block in blocks])).tolist()
    indices = np.concatenate([block.indices + start for block, start in zip(blocks, starts, strict=False)])
    indptr = offsets(np.concatenate([np.diff(block.indptr) for block in blocks]))
    return csr(np.ones(len(indices)), indices, indptr, starts[-1])


def _sum_to_one(scores: Floats) -> Floats:
    return scores / (scores.sum() or 1)
