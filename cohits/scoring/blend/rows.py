"""Each article's row of links, worked out from its subgraph when it is first needed, and kept until that changes."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cohits.batching import in_parts
from cohits.graph.activity import ROBOT
from cohits.graph.arrays import Floats, Ints, csr, distinct, find, inverse, take_rows, top_of_rows
from cohits.graph.change import Change
from cohits.graph.hops import Hops, MatrixHops, priorities, sampled
from cohits.graph.model import Graph
from cohits.scoring.blend.kinds import Link
from cohits.scoring.blend.sizes import Sizes
from cohits.scoring.blend.subgraphs import Stacks, Subgraph, Subgraphs, window_starts

_SUBGRAPHS_KEPT = 256  # of those that a store expanded, for reasons and drawings
_ARRAYS = ("known", "lengths", "columns", "priorities", "values", "sample_sizes", "readers", "thresholds")
_filling = threading.Lock()


class Rows:
    """Arrays with a row for each article, of which the first `lengths` places are filled."""

    def __init__(self, graph: Graph, signals: Sequence[Link], mu: float, lam: float) -> None:
        self.graph, self.signals, self.mu, self.lam = graph, signals, mu, lam
        self.sizes = sizes = Sizes.of(timed=graph.timed)
        size = graph.shape[1]
        self.known = np.zeros(size, bool)
        self.lengths = np.zeros(size, np.int32)
        self.columns = np.zeros((size, sizes.links), np.int32)
        self.priorities = np.zeros((size, sizes.links), np.float32)  # for a place on a shortlist
        self.values = np.zeros((size, sizes.links, len(signals)), np.float32)
        self.sample_sizes = np.zeros(size, np.int32)
        self.readers = np.zeros((size, sizes.sampling.size), np.int32)
        self.thresholds = np.zeros(size)  # the priority that a reader needs to be in the sample
        self._subgraphs: dict[int, tuple[Subgraphs, int, Ints | None]] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_subgraphs": {}}

    @cached_property
    def reader_scales(self) -> Floats:
        """1 / √degree of each reader, and 0 for a robot."""
        degrees = self.graph.activity.reader_degrees
        return np.where(degrees <= ROBOT, np.maximum(degrees, 1) ** -0.5, 0).astype(np.float32)

    @cached_property
    def ones(self) -> Floats:
        """Edges x 1."""
        return np.ones((len(self.graph.articles), 1), np.float32)

    def fill(self, articles: Ints, hops: Hops | None = None) -> None:
        """Make sure that these rows are known. The hops give the same answer from anywhere."""
        if not self.known[articles].all():
            missing = distinct(articles[~self.known[articles]])
            near, edges = (hops or MatrixHops(self.graph)).sample(missing, self.sizes.sampling)
            with _filling:  # another thread may have been quicker, and be reading its rows
                self._solve(near, missing[~self.known[missing]], edges)

    def subgraphs(self, articles: Ints) -> list[Subgraph]:
        """Those that these rows came from: as they were kept, or else from the readers that each row sampled."""
        self.fill(articles)
        found = dict(self._subgraphs)
        if len(others := np.setdiff1d(articles, list(found))):
            stacks = Stacks(self.graph, others, self._sampled_edges(others), self.sizes)
            for stack in map(stacks.__getitem__, range(len(stacks))):
                found |= {seed: (stack, at, None) for at, seed in enumerate(stack.seeds.tolist())}
        degrees = self.graph.activity.article_degrees
        return [found[one][0].block(*found[one][1:], degrees[one]) for one in articles.tolist()]

    def after(self, graph: Graph, change: Change) -> "Rows":
        """The rows of the next graph. Only those are worked out again whose subgraph the change may reach."""
        rows = Rows(graph, self.signals, self.mu, self.lam)
        if not self.known.any() or len(change.edges) * self.sizes.window > len(graph.articles):  # it reaches nearly all
            return rows
        sources = inverse(change.columns, graph.shape[1])
        with _filling:
            for name in _ARRAYS:
                setattr(rows, name, getattr(self, name).take(sources, axis=0))
        rows.known[sources < 0] = False
        if (change.columns != np.arange(len(change.columns))).any():
            rows.columns = change.columns.astype(np.int32).clip(0).take(rows.columns)
        if graph.shape[0] > len(change.rows) > 0:
            rows.readers = change.rows.astype(np.int32).take(rows.readers)

        near = _near(graph, change, self.sizes.window)
        articles = graph.articles[near]
        near = near[rows.known[articles] & (priorities(graph, near, self.sizes.sampling) >= rows.thresholds[articles])]
        # A priority never falls, so a new sample comes from the old one and the edges that changed.
        spoiled = distinct(graph.articles[near])
        edges = distinct(np.append(rows._sampled_edges(spoiled), near))
        rows._solve(graph, spoiled, sampled(graph, edges, self.sizes.sampling))
        return rows

    def _sampled_edges(self, articles: Ints) -> Ints:
        sizes = self.sample_sizes[articles]
        readers = self.readers[articles][np.arange(self.readers.shape[1]) < sizes[:, None]]
        edges, there = self.graph.locate(readers, np.repeat(articles, sizes))
        return edges[there]  # a store may have been ahead of the graph

    def _solve(self, near: Graph, seeds: Ints, edges: Ints) -> None:
        """Fill the rows of these articles, given in ascending order, from their sampled edges in `near`."""
        stacks = Stacks(near, seeds, edges, self.sizes)
        whole = None if near is self.graph else find(self.graph.readers, near.readers)
        readers = np.zeros((len(seeds), self.readers.shape[1]), np.int32)
        filled = np.arange(readers.shape[1]) < stacks.sample_sizes[:, None]
        readers[filled] = stacks.sample if whole is None else whole[stacks.sample]
        self.readers[seeds], self.sample_sizes[seeds] = readers, stacks.sample_sizes
        edges, lowest = np.sort(edges), np.full(near.shape[1], np.inf)
        np.minimum.at(lowest, near.articles[edges], priorities(near, edges, self.sizes.sampling))
        self.thresholds[seeds] = np.where(stacks.sample_sizes < readers.shape[1], -np.inf, lowest[seeds])
        if len(self._subgraphs) > _SUBGRAPHS_KEPT:
            self._subgraphs = {}

        def work(part: slice) -> None:
            for stack in map(stacks.__getitem__, range(part.start, part.stop)):
                self._put(stack)
                if whole is not None:  # so that the store is not asked again
                    self._subgraphs |= {seed: (stack, at, whole) for at, seed in enumerate(stack.seeds.tolist())}

        in_parts(work, len(stacks), len(stacks))
        self.known[seeds] = True

    def _put(self, stack: Subgraphs) -> None:
        """Keep each block's strongest nodes, by the signals together, each relative to its peak in the block."""
        size = len(stack.node_articles)
        values = np.zeros((size + 1, len(self.signals)), np.float32)
        merits, some = np.zeros(size, np.float32), np.flatnonzero(np.diff(stack.node_indptr))
        for at, signal in enumerate(self.signals if size else ()):
            found = signal.compute(stack, self.mu, self.lam).astype(np.float32) * stack.credit
            found[stack.seed_nodes] = 0
            peaks = np.ones(len(stack.seeds), np.float32)
            peaks[some] = np.maximum(np.maximum.reduceat(found, stack.node_indptr[some]), 1e-20)
            values[:size, at] = found
            merits += found * (np.float32(signal.worth) / peaks)[stack.node_blocks]
        by_block = csr(merits, np.arange(size, dtype=np.int32), stack.node_indptr, size)
        nodes, self.priorities[stack.seeds] = top_of_rows(by_block, self.sizes.links)
        self.lengths[stack.seeds] = (nodes >= 0).sum(axis=1)
        self.columns[stack.seeds] = np.append(stack.node_articles, 0)[nodes]
        self.values[stack.seeds] = values.take(nodes, axis=0)


def _near(graph: Graph, change: Change, window: int) -> Ints:
    """The edges, ascending, whose window of views may have changed."""
    rows = graph.rows_of(change.edges)
    starts, degrees = graph.indptr[rows], np.diff(graph.indptr)[rows]
    # Whoever has just become a robot leaves every subgraph, and an earlier first view may reorder all the others.
    gained = np.bincount(rows)[rows]
    whole = np.union1d(change.backdated, rows[(degrees > ROBOT) & (degrees - gained <= ROBOT)])
    changed = graph.sequence[change.edges, 1].astype(np.int64)[:, None]
    places = changed + np.arange(-window, window + 1)
    low = window_starts(places, degrees[:, None], window)
    inside = (places >= 0) & (places < degrees[:, None]) & (low <= changed) & (changed < low + window)
    inside[degrees > ROBOT] = False
    starts = np.broadcast_to(starts[:, None], places.shape)[inside]
    around = starts + graph.sequence[starts + places[inside], 0]
    return distinct(np.concatenate([change.edges, around, take_rows(graph.indptr, whole)[1]]))
