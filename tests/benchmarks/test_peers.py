"""The peers that we wrote ourselves, against sums worked out by hand."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

from benchmarks import logs, peers
from benchmarks.peers.recency import weighted
from benchmarks.tuning import climb
from cohits.evaluation import Grid
from cohits.evaluation.protocols import Cold
from cohits.graph.histories import Histories
from cohits.times import HOUR
from tests.evaluation.simulated import catalogue, graph_of, log

PLAIN = {"half_life_hours": 1.0, "trend_hours": 1.0, "damping": 0.0, "floor": 0.0, "power": 0.0}


def scores(peer, history=(0,)):
    """Reader 0 opened article 0, then 1; reader 1 opened 2, then 0, then 3. At a half-life of an hour the
    views of 1, 2 and 3 weigh 1/2, 1/8 and 1, and each view of 0 weighs 1/4.
    """
    graph = graph_of([0, 0, 1, 1, 1], [0, 1, 2, 0, 3], np.array([1, 2, 0, 1, 3]) * HOUR, catalogue(4))
    return peer.fit(graph).score(Histories.of([history], 3 * HOUR))[0, 1:]


@pytest.mark.parametrize(
    ("peer", "expected"),
    [
        (peers.CoVisits(**PLAIN, following=0.0, shrinkage=0.375), [4 / 16, 1 / 16, 8 / 16]),
        (peers.CoVisits(**PLAIN, following=1.0, shrinkage=0.5), [1 / 4, 0, 1 / 2]),
        (peers.VisitKnn(**PLAIN, k=2), [4 / 17, 1 / 17, 8 / 17]),
        (peers.VisitKnn(**PLAIN, k=1), [0, 1 / 11, 8 / 11]),  # the more recent reader
        (peers.UserKnn(k=2, power=2.0), [1, 2 / 3, 2 / 3]),
        (peers.UserKnn(k=1), [1, 0, 0]),  # the reader of fewer other articles
    ],
)
def test_scores(peer, expected):
    assert scores(peer) == pytest.approx(expected, abs=1e-6)


def test_the_trend_is_a_floor_and_a_factor():
    trend = np.array([4, 1, 8]) / 17
    peer = peers.VisitKnn(**PLAIN | {"floor": 0.5, "power": 2.0}, k=1)
    assert scores(peer) == pytest.approx((np.array([0, 1, 8]) / 11 + 0.5 * trend) * trend**2, rel=0.02)


def test_a_history_fades_by_place_and_by_age():
    histories = Histories.of([[2, 0, 1], [], [1]], 2 * HOUR)
    histories.times[0] = 0
    assert weighted(histories, 3, 0.5, 1.0).toarray().tolist() == [[0.5, 1, 1 / 16], [0, 0, 0], [0, 1, 0]]


def test_a_pause_of_thirty_minutes_starts_a_visit():
    views = pl.DataFrame({"user_id": [7, 8, 7, 7], "time": [0, 9000, 3599, 1799]})
    assert logs.as_visits(views).rows() == [("7-0", 0), ("7-0", 1799), ("7-1", 3599), ("8-0", 9000)]


def test_climbing_walks_to_the_best_value_and_spares_the_rest():
    tried = []

    @dataclass(frozen=True)
    class Knn:
        k: int

        def fit(self, graph):
            tried.append(self.k)
            return peers.UserKnn(k={0: 1, 1: 1, 2: 1, 3: 2, 4: 30, 5: 1, 6: 1}[self.k]).fit(graph)

    part = Cold().splits(log(), np.random.default_rng(0))[0].development
    assert climb(Grid(Knn(2), {"k": tuple(range(7))}), part, metric="MAP", seed=0) == {"k": 4}
    assert tried == [1, 2, 3, 4, 5]
