"""The newest edges, which a graph keeps to once its store has more than it may hold."""

import numpy as np

from cohits.graph.arrays import Ints, Mask
from cohits.graph.model import Graph
from cohits.times import NO_TIME

_SLACK = 20  # the window may lack one edge in this many of its limit


def within(graph: Graph, *, limit: int, start: int) -> tuple[Graph, int]:
    """The graph of at most `limit` newest edges, and the time before which edges are left out, or NO_TIME.

    `start` is that time as it was. The graph itself is returned if it loses nothing.

    The window starts at the roundest time that keeps 95% to 100% of the limit. So it stands still between rare steps,
    during which nothing derived is lost, and is the same whether the edges came at once or one by one.
    """
    times = graph.last
    if len(times) <= limit and (start == NO_TIME or not len(times)):
        return graph, start
    spare = max(len(times) - (limit - limit // _SLACK), 0)
    excess = len(times) - limit
    ordered = np.partition(times, [max(excess - 1, 0), spare])
    earliest, latest = max(start, int(ordered[excess - 1]) + 1) if excess > 0 else start, int(ordered[spare])
    if earliest <= latest:
        start = _roundest(earliest, latest)
        kept = times >= start
    else:  # many edges have the same time, or none
        start, kept = earliest, _newest(times, limit)
    return graph if kept.all() else only(graph, kept), start


def only(graph: Graph, edges: Mask) -> Graph:
    """The graph of these edges, without the readers who are left with none."""
    graph = graph.keep(edges)
    return graph.take(np.flatnonzero(np.diff(graph.indptr)))


def _roundest(earliest: int, latest: int) -> int:
    """The time in this range, ends included, that is a multiple of the highest power of two after NO_TIME."""
    below, top = earliest - 1 - NO_TIME, latest - NO_TIME
    shift = (below ^ top).bit_length() - 1
    return (top >> shift << shift) + NO_TIME


def _newest(times: Ints, limit: int) -> Mask:
    """Of equal times, the first edges stay."""
    excess = max(len(times) - limit, 0)
    cut = np.partition(times, excess)[excess]
    kept = times > cut
    kept[np.flatnonzero(times == cut)[: limit - kept.sum()]] = True
    return kept
