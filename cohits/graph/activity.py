"""Totals over the whole graph, which a subgraph cannot work out for itself."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cohits.graph.arrays import Floats, Ints
from cohits.times import HOUR, MINUTE, NO_TIME

if TYPE_CHECKING:
    from cohits.graph.model import Graph

ROBOT = 1_000  # a reader of more articles than this links nothing and makes nothing trend
HALF_LIFE = 72 * HOUR
FLOOR = 0.02  # what an old edge still weighs, so that a quiet site keeps its links
TREND_HALF_LIVES = (5 * MINUTE, 30 * MINUTE, 3 * HOUR, 24 * HOUR)


@dataclass(eq=False)
class Activity:
    """The snapshot saves every field, so each is an integer or an array."""

    newest: int  # the time of the newest view, from which fading is counted; NO_TIME in a log without times
    reader_degrees: Ints
    article_degrees: Ints
    first_seen: Ints  # the time of each article's first view, or NO_TIME
    strengths: Floats  # each article's edges, faded
    shares: Floats  # the same with each reader's weight split over their articles, so that light readers count more
    trends: Floats  # half-lives x articles: readers, faded quickly

    @classmethod
    def of(cls, graph: "Graph") -> "Activity":
        size, degrees = len(graph.catalogue), np.diff(graph.indptr).astype(np.int32)
        articles = graph.articles.astype(np.intp)
        newest = int(graph.last.max(initial=NO_TIME))
        never = np.iinfo(np.int64).max
        first_seen = np.full(size, never)
        np.minimum.at(first_seen, articles, graph.first)
        first_seen[first_seen == never] = NO_TIME

        weights = edge_weights(graph, newest)
        split = np.repeat(1 / np.maximum(degrees, 1).astype(np.float32), degrees)
        trends = np.zeros((len(TREND_HALF_LIVES), size), np.float32)
        if newest != NO_TIME:
            recent = np.flatnonzero((graph.first > newest - 12 * TREND_HALF_LIVES[-1]) & (weights > 0))
            for row, half_life in reversed(list(enumerate(TREND_HALF_LIVES))):
                recent = recent[graph.first[recent] > newest - 12 * half_life]
                vote = np.minimum(1, 50 * split[recent])  # someone who opens everything says little about each
                trends[row] = np.bincount(articles[recent], vote * faded(graph.first[recent], newest, half_life), size)
        strengths, shares = (np.bincount(articles, one, size).astype(np.float32) for one in (weights, weights * split))
        return cls(
            newest,
            degrees,
            np.bincount(articles, minlength=size).astype(np.int32),
            first_seen,
            strengths,
            shares,
            trends,
        )


def faded(times: Ints, newest: int, half_life: int) -> Floats:
    return np.exp2(((times - newest).astype(np.float32) * np.float32(1 / half_life)).clip(-60, 0))


def edge_weights(graph: "Graph", newest: int) -> Floats:
    """The weight of each edge of the graph, or of a subgraph that has all its readers' edges."""
    degrees = np.diff(graph.indptr)
    weights = np.repeat(degrees <= ROBOT, degrees).astype(np.float32)
    if newest != NO_TIME:
        weights *= FLOOR + (1 - FLOOR) * faded(graph.first, newest, HALF_LIFE)
    return weights
