"""A small simulated log in which each reader keeps to one topic."""

import numpy as np

from cohits.graph.model import Graph
from cohits.times import DAY
from tests.support.logs import catalogue_of


def catalogue(articles=60, topics=3):
    return catalogue_of({f"a{at:03}": f"topic{at % topics} word{at} news" for at in range(articles)})


def views(readers=150, articles=60, topics=3, seed=0):
    """Readers, articles and times, with repeats."""
    random = np.random.default_rng(seed)
    rows = np.repeat(np.arange(readers), random.integers(2, 30, readers))
    columns = random.integers(articles // topics, size=len(rows)) * topics + rows % topics
    return rows, columns, 20_000 * DAY + random.integers(10 * DAY, size=len(rows))


def graph_of(rows, columns, times=None, articles=None):
    return Graph.of(articles or catalogue(), [f"r{at:04}" for at in range(max(rows) + 1)], rows, columns, times=times)


def log(*, timed=True):
    rows, columns, times = views()
    return graph_of(rows, columns, times if timed else None)


class Spy:
    """A user's method that keeps all that it is shown, and scores by popularity."""

    def __init__(self):
        self.shown = []

    def fit(self, graph):
        self.graph = graph
        return self

    def score(self, histories):
        self.shown.append((self.graph, histories))
        return np.tile(self.graph.activity.article_degrees, (len(histories), 1))


SMALL = {
    "paper": {"min_articles": 12, "readers": 20},
    "cold": {},
    "replay": {"every": "1d"},
    "new-articles": {},
}
