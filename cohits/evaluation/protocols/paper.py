"""The experiment in section 4 of Naito and Eguchi."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from cohits.errors import InputError
from cohits.evaluation.protocols.base import Protocol
from cohits.evaluation.splits import Cases, Part, Round, Split, sample, without_times
from cohits.graph.arrays import row_indices, take_rows
from cohits.graph.model import Graph
from cohits.scoring.checks import check_count, check_share


@dataclass(frozen=True, kw_only=True)
class Paper(Protocol):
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
        owner = row_indices(indptr)
        edges = edges[np.lexsort((random.random(len(edges)), owner))]
        place, sizes = np.arange(len(edges)) - indptr[owner], np.diff(indptr)[owner]
        held = np.clip((sizes * self.held_out).round(), 2, sizes - 1)
        tuning = np.clip((held * self.tuning_share).round(), 1, held - 1)
        answers = edges[place < tuning], edges[(tuning <= place) & (place < held)]

        splits = []
        for share in self.history_shares:
            shown = (held <= place) & (place < held + np.maximum(((sizes - held) * share).round(), 1))
            kept = heavy[graph.rows] | (not self.drop_others)
            kept[edges[~shown]] = False
            training = without_times(graph, kept)
            rounds = (Round(training, graph.catalogue.listed, Cases.of(graph, edges[shown], one)) for one in answers)
            splits.append(Split(f"readers with {share * 100:g}% of their history", *map(Part.of, rounds)))
        return splits

    def fitted_to(self, graph: Graph) -> "Paper":
        """The nearest experiment that a small log allows."""
        sizes = np.sort(graph.activity.reader_degrees)[::-1]
        sizes = sizes[sizes >= 3][: self.readers]
        if len(sizes) < 2:
            return self
        return Paper(**{**vars(self), "readers": len(sizes), "min_articles": min(self.min_articles, int(sizes[-1]))})

    def _too_small(self, graph: Graph, found: int) -> str:
        problem = f"paper needs {self.readers or 2} readers with {self.min_articles} articles or more; found {found}"
        possible = self.fitted_to(graph)
        changes = [f"{option} to {value}" for option, value in vars(possible).items() if value != getattr(self, option)]
        return f"{problem}: lower {' and '.join(changes)}" if changes else f"{problem}: load more views"
