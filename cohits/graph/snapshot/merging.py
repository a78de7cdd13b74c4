"""Edges from a store, merged into a Graph. The result does not depend on the order in which they were loaded."""

from collections.abc import Iterable
from itertools import compress, repeat

import numpy as np

from cohits.graph.arrays import Ints, Mask, find, offsets
from cohits.graph.catalogue import Catalogue
from cohits.graph.model import Graph
from cohits.graph.stores.interface import Edges

_PENDING = 5_000_000  # edges gathered before they are merged and the oldest are dropped

Block = tuple[list[str], Ints, Ints, Ints, Ints, Ints]  # readers; then row, column, first, last and count of each edge


def merged(catalogue: Catalogue, edges: Iterable[Edges], limit: int) -> tuple[Graph, bool]:
    """The graph of these edges, and whether they passed `limit`."""
    graph, trimmed = Graph.of(catalogue, [], [], []), False
    pending: list[Block] = []
    for some in edges:
        pending.append(block(some, catalogue.linking))
        if sum(len(one[1]) for one in pending) > _PENDING:
            graph, cut = within(inserted(graph, pending)[0], limit)
            trimmed, pending = trimmed or cut, []
    graph, cut = within(inserted(graph, pending)[0], limit)
    return graph, trimmed or cut


def over(graph: Graph, catalogue: Catalogue) -> tuple[Graph, Ints]:
    """The same edges over another catalogue, less those that it leaves out; and each article's new column, or -1."""
    if catalogue is graph.catalogue:
        return graph, np.arange(len(catalogue))
    columns = np.fromiter(map(catalogue.linking.get, graph.catalogue.ids, repeat(-1)), np.int32)
    moved = columns.take(graph.articles)
    graph = Graph(catalogue, graph.readers, graph.indptr, moved, graph.first, graph.last, graph.counts)
    return _only(graph, moved >= 0) if moved.min(initial=0) < 0 else graph, columns


def block(edges: Edges, column: dict[str, int]) -> Block:
    columns = np.fromiter(map(column.get, edges.articles, repeat(-1)), np.int32, len(edges.articles))
    row = {user: at for at, user in enumerate(dict.fromkeys(edges.users))}
    rows = np.repeat(np.fromiter(map(row.__getitem__, edges.users), np.int32), np.array(edges.lengths, np.int64))
    known = columns >= 0
    used = np.bincount(rows[known], minlength=len(row)) > 0
    return (
        list(compress(row, used.tolist())),
        (np.cumsum(used, dtype=np.int32) - 1)[rows[known]],
        columns[known],
        np.array(edges.first, np.int64)[known],
        np.array(edges.last, np.int64)[known],
        np.array(edges.counts, np.int64).clip(max=2**31 - 1).astype(np.int32)[known],
    )


def inserted(graph: Graph, blocks: list[Block]) -> tuple[Graph, Ints, Ints]:
    """The graph with these edges added or replaced; each earlier reader's new row; and where the edges went."""
    if not any(len(one[1]) for one in blocks):
        same = Graph(
            graph.catalogue, graph.readers, graph.indptr, graph.articles, graph.first, graph.last, graph.counts
        )
        return same, np.arange(len(graph.readers)), np.empty(0, np.int64)
    named = sorted(set().union(*(one[0] for one in blocks)))
    newcomers = list(compress(named, (find(graph.readers, named) < 0).tolist()))
    readers = sorted(graph.readers + newcomers) if newcomers else graph.readers
    row = dict(zip(named, find(readers, named).tolist(), strict=True))
    old_rows = np.delete(np.arange(len(readers)), [row[user] for user in newcomers])

    width = len(graph.catalogue)
    rows = np.concatenate([np.fromiter(map(row.__getitem__, one[0]), np.int64)[one[1]] for one in blocks])
    values = [np.concatenate(parts) for parts in list(zip(*blocks, strict=True))[2:]]
    keys = rows * width + values[0]
    order = np.argsort(keys, kind="stable")
    order = order[np.diff(keys[order], append=-1) != 0]  # the latest state of each edge
    rows = rows[order]

    degrees = np.zeros(len(readers), np.int64)
    degrees[old_rows] = np.diff(graph.indptr)
    spaced = Graph(graph.catalogue, readers, offsets(degrees), graph.articles, graph.first, graph.last, graph.counts)
    at, known = spaced.locate(rows, values[0][order])
    fresh = ~known
    places = at + np.cumsum(fresh) - fresh
    from_old = np.ones(len(graph.articles) + fresh.sum(), bool)
    from_old[places[fresh]] = False
    columns = []
    for old, new in zip((graph.articles, graph.first, graph.last, graph.counts), values, strict=True):
        both = np.empty(len(from_old), old.dtype)
        both[from_old] = old
        both[places] = new[order]
        columns.append(both)
    degrees += np.bincount(rows[fresh], minlength=len(readers))
    return Graph(graph.catalogue, readers, offsets(degrees), *columns), old_rows, places


def within(graph: Graph, limit: int) -> tuple[Graph, bool]:
    """The newest `limit` edges, and whether there were more."""
    if (excess := len(graph.last) - limit) <= 0:
        return graph, False
    cut = np.partition(graph.last, excess)[excess]
    kept = graph.last > cut
    kept[np.flatnonzero(graph.last == cut)[: limit - kept.sum()]] = True
    return _only(graph, kept), True


def _only(graph: Graph, edges: Mask) -> Graph:
    graph = graph.keep(edges)
    return graph.take(np.flatnonzero(np.diff(graph.indptr)))
