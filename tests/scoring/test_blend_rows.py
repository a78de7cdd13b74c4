"""An article's subgraph and its row of links, against a slow and obvious reading of their definition."""

import math
import zlib

import numpy as np
import pytest

from cohits.graph.activity import ROBOT
from cohits.scoring.blend import Blend, signals
from cohits.times import HOUR, NO_TIME
from tests.support.logs import extended, planted

PRIME = 2**31 - 1


def log(timed):
    """With a hub, readers of one article, heavy readers and a robot."""
    graph, random = planted(readers=500, topics=20, per_topic=55, reads=4, timed=timed), np.random.default_rng(1)

    def moment():
        return int(graph.first.min() + random.integers(30 * HOUR)) if timed else NO_TIME

    views = [(row, 7, moment()) for row in range(530)]
    views += [(row, column, moment()) for row in range(470, 500) for column in range(150)]
    return extended(graph, views=views + [(3, column, moment()) for column in range(ROBOT + 1)])


def expanded(graph, seed, sizes):
    """Each sampled reader's window, as a list of (time, article)."""

    def uniform(row, column):
        reader, article = (zlib.crc32(one.encode()) for one in (graph.readers[row], graph.catalogue.ids[column]))
        return reader * (article % (PRIME - 1) + 1) % PRIME

    views, last = {}, {}
    for row, column, first, latest in zip(graph.rows, graph.articles, graph.first, graph.last, strict=True):
        views.setdefault(int(row), []).append((int(first), int(column)))
        last[row, column] = max(latest, 0)
    readers = [row for row, some in views.items() if len(some) > 1 and (row, seed) in last]
    readers.sort(key=lambda row: HOUR * math.log((uniform(row, seed) + 0.5) / PRIME) - last[row, seed])
    windows = {}
    for row in sorted(readers[: sizes.sampling.size]):
        some = sorted(views[row], key=lambda view, row=row: view if graph.timed else uniform(row, view[1]))
        place = [column for _, column in some].index(seed)
        start = max(0, min(place - sizes.window // 2, len(some) - sizes.window))
        if len(some) <= ROBOT:
            windows[row] = some[start : start + sizes.window]
    return windows


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("seed", [7, 12, 900])
@pytest.mark.parametrize("steps", [signals.STEPS, 300])
def test_a_row_is_equation_11_on_the_subgraph_of_its_definition(monkeypatch, timed, seed, steps):
    monkeypatch.setattr(signals, "STEPS", steps)
    graph, mu, lam = log(timed), 0.7, 0.4
    rows = Blend(mu=mu, lam=lam).fit(graph).rows
    rows.fill(np.arange(graph.shape[1]))
    windows = expanded(graph, seed, rows.sizes)
    [subgraph] = rows.subgraphs(np.array([seed]))
    assert subgraph.readers.tolist() == list(windows)
    assert subgraph.articles.tolist() == [column for window in windows.values() for _, column in window]

    times = np.array([next(time for time, column in window if column == seed) for window in windows.values()])
    newest = np.sort(times)[-8] if len(times) >= 8 else NO_TIME
    weights = 0.05 + 0.95 * np.exp2(np.minimum(times - newest, 0) / (72 * HOUR))
    browsed, following = np.zeros((len(windows), graph.shape[1])), np.zeros(graph.shape[1])
    for at, window in enumerate(windows.values()):
        browsed[at, [column for _, column in window]] = 1
        for (before, column), (after, other) in zip(window, window[1:], strict=False):  # noqa: RUF007
            following[other] += weights[at] * (column == seed and 0 < after - before < HOUR)
    used = np.flatnonzero(browsed.any(axis=0))
    n = (np.sqrt(weights / browsed.sum(axis=1))[:, None] * browsed)[:, used] / np.sqrt(weights @ browsed[:, used])
    x, y0, solved = np.zeros(len(n)), 1.0 * (used == seed), np.zeros(graph.shape[1])
    if steps > 100:
        s = np.block([[lam * n @ n.T, (1 - lam) * n], [(1 - lam) * n.T, lam * n.T @ n]])
        y = np.linalg.solve(np.eye(len(s)) - mu * s, np.r_[x, y0])[len(n) :]
    else:
        y = y0
        for _ in range(steps):
            x = mu * (lam * n @ n.T @ x + (1 - lam) * n @ y)
            y = y0 + mu * ((1 - lam) * n.T @ x + lam * n.T @ n @ y)
    solved[used] = y
    expected = {
        "solve": solved,
        "co-reading": weights / np.sqrt(browsed.sum(axis=1)) @ browsed / (weights.sum() + 2),
        "read next": following / (weights.sum() + 2),
    }

    members = np.maximum(browsed.sum(axis=0), 1)
    popular = timed * np.clip((len(windows) - 10) / 20, 0, 1)
    credit = np.maximum(members - 5 * popular, 0.3 * (1 - popular)) / members
    expected = {name: values * credit for name, values in expected.items()}

    columns, names = rows.columns[seed, : rows.lengths[seed]], [link.name for link in signals.LINK_SIGNALS]
    assert len(columns) == min(np.count_nonzero(credit[used]) - 1, rows.sizes.links) and seed not in columns
    for name, values in expected.items():
        assert rows.values[seed, : len(columns), names.index(name)] == pytest.approx(values[columns], rel=1e-3)
    expected["co-reading"][seed] = 0
    assert expected["co-reading"].argmax() in columns


def test_a_busy_articles_sample_spans_an_hour_or_so_and_not_its_last_seconds():
    graph = planted(readers=10, timed=True)
    end = graph.activity.clock
    views = [(10 + at, column, end - at * 10**6) for at in range(20_000) for column in (0, 1)]
    graph = extended(graph, views=views)
    [subgraph] = Blend().fit(graph).rows.subgraphs(np.array([0]))
    assert 0.5 * 3600 < np.median(subgraph.readers - 10) < 3600
