"""The experiment in section 4 of Naito and Eguchi."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from cohits.errors import InputError
from cohits.evaluation.protocols.base import Protocol
from cohits.evaluation.splits import Cases, EdgeSplit, Part, Round, Split, sample, without_times
from cohits.graph.arrays import row_indices, take_rows
from cohits.graph.model import Graph
from cohits.scoring.checks import check_count, check_share


@dataclass(frozen=True, kw_only=True)
class Paper(Protocol):
    """Hold out a random share of some heavy readers' articles, and predict it from a share of the rest."""

    name = "paper"
    methods = ("cohits", "content", "hits")
    samples = ("readers",)
    metric = "P@5"

    min_articles: int = 50
    readers: int | None = 50
    held_out: float = 0.2
    tuning_share: float = 0.5  # of what is held out
    history_shares: Sequence[float] = (0.05, 1.0)  # of the rest; each is an experiment of its own
    drop_others: bool = False  # take readers below min_articles out of the graph, as the paper does

    def __post_init__(self) -> None:
        self._check_samples()
        check_count("min_articles", self.min_articles, least=3)  # one to show, one to tune on, one to test on
        check_share("held_out", self.held_out)
        check_share("tuning_share", self.tuning_share)
        shares = self.history_shares
        if not (isinstance(shares, Sequence) and shares and all(isinstance(s, Real) and 0 < s <= 1 for s in shares)):
            raise InputError(f"history_shares must be a list of numbers above 0 and at most 1, not {shares!r}")

    def splits(self, graph: Graph, random: np.random.Generator) -> list[Split]:
        heavy = graph.activity.reader_degrees >= self.min_articles
        if heavy.sum() < (self.readers or 2):
            raise InputError(self._too_small(graph, int(heavy.sum())))
        indptr, edges = take_rows(graph.indptr, sample(np.flatnonzero(heavy), self.readers, random))
        rows = row_indices(indptr)
        edges = edges[np.lexsort((random.random(len(edges)), rows))]
        position, sizes = np.arange(len(edges)) - indptr[rows], np.diff(indptr)[rows]
        held_out_sizes = np.clip((sizes * self.held_out).round(), 2, sizes - 1)
        tuning_sizes = np.clip((held_out_sizes * self.tuning_share).round(), 1, held_out_sizes - 1)
        development_truth = edges[position < tuning_sizes]
        test_truth = edges[(tuning_sizes <= position) & (position < held_out_sizes)]

        splits = []
        for share in self.history_shares:
            shown = (held_out_sizes <= position) & (
                position < held_out_sizes + np.maximum(((sizes - held_out_sizes) * share).round(), 1)
            )
            kept = heavy[graph.rows] | (not self.drop_others)
            kept[edges[~shown]] = False
            training = without_times(graph, kept)
            development, test = (
                Part.of(Round(training, graph.catalogue.listed, Cases.of(graph, EdgeSplit(edges[shown], ground_truth))))
                for ground_truth in (development_truth, test_truth)
            )
            title = f"readers with {share * 100:g}% of their history"
            splits.append(Split(title=title, development=development, test=test))
        return splits

    def fitted_to(self, graph: Graph) -> "Paper":
        """Return the nearest experiment that a small log allows, by lowering `readers` and `min_articles`."""
        sizes = np.sort(graph.activity.reader_degrees)[::-1]
        sizes = sizes[sizes >= 3][: self.readers]
        if len(sizes) < 2:
            return self
        return Paper(**{**vars(self), "readers": len(sizes), "min_articles": min(self.min_articles, int(sizes[-1]))})

    def _too_small(self, graph: Graph, heavy_readers: int) -> str:
        problem = (
            f"paper needs {self.readers or 2} readers with {self.min_articles} articles or more; found {heavy_readers}"
        )
        possible = self.fitted_to(graph)
        changes = [f"{option} to {value}" for option, value in vars(possible).items() if value != getattr(self, option)]
        return f"{problem}: lower {' and '.join(changes)}" if changes else f"{problem}: load more views"
