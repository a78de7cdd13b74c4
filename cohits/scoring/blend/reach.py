"""The edges of the graph that one history's candidates came from."""

from collections.abc import Iterable, Iterator

import numpy as np

from cohits.graph.arrays import Ints, distinct, row_indices, take_rows
from cohits.scoring.blend.kinds import Source
from cohits.scoring.blend.rows import Rows
from cohits.scoring.method import Reached

_SEEDS_AT_ONCE = 100


def reached(rows: Rows, history: Ints, sources: Iterable[Source]) -> Reached:
    """The whole subgraph of each history article, and of the rest of the graph what the sources read."""
    width = np.int64(rows.graph.shape[1])
    keys = [readers * width + articles for source in sources for readers, articles in _edges(rows, history, source)]
    readers, articles = np.divmod(distinct(np.concatenate([np.empty(0, np.int64), *keys])), width)
    return Reached(np.unique(readers), np.union1d(history, articles), (readers, articles))


def _edges(rows: Rows, history: Ints, source: Source) -> Iterator[tuple[Ints, Ints]]:
    """Pairs of arrays: the reader and the article of some edges."""
    spans, graph = source.spans, rows.graph
    if source.readers is not None:
        indptr, edges = take_rows(graph.indptr, source.readers)
        yield source.readers[row_indices(indptr)], graph.articles[edges]
    if source.seeds is None:
        return
    used: dict[int, list[int]] = {}
    for seed, start, end in zip(source.seeds.tolist(), spans.starts, spans.ends, strict=True):
        if end > start or seed in history:
            used.setdefault(seed, [seed]).extend(spans.columns[start:end].tolist())
    for seeds in np.array_split(np.array(sorted(used), np.int64), 1 + len(used) // _SEEDS_AT_ONCE):
        for seed, subgraph in zip(seeds.tolist(), rows.subgraphs(seeds), strict=True):
            kept = np.isin(subgraph.articles, used[seed]) | (seed in history)
            yield subgraph.readers[row_indices(subgraph.indptr)][kept], subgraph.articles[kept]
