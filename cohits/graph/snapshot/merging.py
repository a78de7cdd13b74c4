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


def merged(graph: Graph, catalogue: Catalogue, edges: Iterable[Edges], limit: int) -> tuple[Graph, bool]:
    """The graph over a new catalogue, with these edges added or replaced, and whether it passed `limit` edges."""
    column = catalogue.linking
    if catalogue is not graph.catalogue:
        moved = np.fromiter(map(column.get, graph.catalogue.ids, repeat(-1)), np.int32)[graph.articles]
        graph = Graph(catalogue, graph.readers, graph.indptr, moved, graph.first, graph.last, graph.counts)
        if (moved < 0).any():
            graph = _only(graph, moved >= 0)
    trimmed = False
    pending: list[Block] = []
    for some in edges:
        pending.append(_block(some, column))
        if sum(len(block[1]) for block in pending) > _PENDING:
            graph, cut = _newest(_insert(graph, pending), limit)
            trimmed, pending = trimmed or cut, []
    graph, cut = _newest(_insert(graph, pending), limit)
    return graph, trimmed or cut


def _block(edges: Edges, column: dict[str, int]) -> Block:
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


def _insert(graph: Graph, blocks: list[Block]) -> Graph:
    if not blocks:
        return graph
    named = sorted(set().union(*(block[0] for block in blocks)))
    newcomers = list(compress(named, (find(graph.readers, named) < 0).tolist()))
    readers = sorted(graph.readers + newcomers) if newcomers else graph.readers
    row = dict(zip(named, find(readers, named).tolist(), strict=True))
    old_rows = np.delete(np.arange(len(readers)), [row[user] for user in newcomers])

    width = len(graph.catalogue)
    rows = np.concatenate([np.fromiter(map(row.__getitem__, block[0]), np.int64)[block[1]] for block in blocks])
    values = [np.concatenate(parts) for parts in list(zip(*blocks, strict=True))[2:]]
    keys = rows * width + values[0]
    order = np.argsort(keys, kind="stable")
    order = order[np.diff(keys[order], append=-1) != 0]  # the latest state of each edge
    keys = keys[order]

    old_keys = np.repeat(old_rows * width, np.diff(graph.indptr)) + graph.articles
    at = np.searchsorted(old_keys, keys)
    fresh = np.append(old_keys, -1)[at] != keys
    places = at + np.cumsum(fresh) - fresh
    from_old = np.ones(len(old_keys) + fresh.sum(), bool)
    from_old[places[fresh]] = False
    columns = []
    for old, new in zip((graph.articles, graph.first, graph.last, graph.counts), values, strict=True):
        both = np.empty(len(from_old), old.dtype)
        both[from_old] = old
        both[places] = new[order]
        columns.append(both)
    degrees = np.bincount(rows[order[fresh]], minlength=len(readers))
    degrees[old_rows] += np.diff(graph.indptr)
    return Graph(graph.catalogue, readers, offsets(degrees), *columns)


def _newest(graph: Graph, limit: int) -> tuple[Graph, bool]:
    if (excess := len(graph.last) - limit) <= 0:
        return graph, False
    cut = np.partition(graph.last, excess)[excess]
    kept = graph.last > cut
    kept[np.flatnonzero(graph.last == cut)[: limit - kept.sum()]] = True
    return _only(graph, kept), True


def _only(graph: Graph, edges: Mask) -> Graph:
    graph = graph.keep(edges)
    return graph.take(np.flatnonzero(np.diff(graph.indptr)))
