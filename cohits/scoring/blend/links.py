"""The signals that lead from what was read to other articles.

Each is a product of two sparse factors, and linear in the history. So it is worked out either once for every
article and then summed over any history, or directly for one history on its subgraph.
"""

from typing import NamedTuple

import numpy as np

from cohits.graph.activity import Activity
from cohits.graph.arrays import Floats, Ints, Mask, Sparse, csr, offsets, owners, with_data
from cohits.graph.catalogue import Catalogue
from cohits.graph.model import Graph
from cohits.scoring.blend import kernels
from cohits.scoring.blend.edges import WeighedEdges
from cohits.scoring.blend.jit import runner
from cohits.scoring.blend.products import multiplications, pruned_product, stacked, without_diagonal
from cohits.scoring.blend.sizes import Sizes
from cohits.scoring.blend.spread import spread_directly, spread_from_each
from cohits.scoring.ranking import best
from cohits.scoring.threads import in_parts

NAMES = ("solve", "solve from text", "co-reading", "read next", "text")
_WORTH = np.array([0.5, 0.4, 1, 1, 1], np.float32)  # for a place on the shortlist; the ranker does the rest
_TABLE_ENTRIES = 16_000_000  # a very large catalogue keeps fewer links for each article
_TEXT_NEIGHBOURS = 20

Factors = tuple[Sparse, Sparse]


class Links(NamedTuple):
    """For each source, the articles that it leads to. Row i has sizes[i] entries."""

    sizes: Ints
    columns: Ints
    priorities: Floats
    values: Floats  # sources x entries x signals


def of_every_article(graph: Graph, *, mu: float, lam: float, only: Ints | None = None) -> Links:
    """A row for each article. If it is known what the histories hold, `only` spares the other rows."""
    size = len(graph.catalogue)
    width = max(1, min(size, Sizes.of(timed=graph.timed).links, max(32, _TABLE_ENTRIES // max(size, 1))))
    edges, favour = WeighedEdges(graph, graph.activity), _favour(graph.activity)
    wanted = np.arange(size, dtype=np.int32) if only is None else np.unique(only)
    every = csr(np.ones(len(wanted), np.float32), wanted, offsets(np.bincount(wanted, minlength=size)), size)
    near = _near_by_text(graph.catalogue, every)
    solved = spread_from_each(edges.scaled(), mu=mu, lam=lam, k=width, favour=favour)
    factors = [(every, solved), (near, solved), *_other_factors(graph.catalogue, edges, every)]

    links = Links(
        np.zeros(size, np.uint32),
        np.zeros((size, width), np.uint32),
        np.zeros((size, width), np.float32),
        np.zeros((size, width, len(NAMES)), np.float32),
    )
    lefts, rights = zip(*factors, strict=True)
    starts = np.cumsum([0, *(right.shape[0] for right in rights)], dtype=np.uint32)
    arrays = stacked(lefts), stacked(rights), starts, _WORTH, favour, tuple(links)
    steps = 3 * sum(multiplications(*pair) for pair in factors)
    run = runner(kernels.link, steps)
    in_parts(lambda start, end: run(start, end, *arrays), size, steps)
    return links


def of_one_history(graph: Graph, subgraph: Graph, read: Ints, weights: Floats, *, mu: float, lam: float) -> Links:
    """One row, for articles that were read and their weight in each signal. `graph` gives only totals and text."""
    each = csr(np.ones(len(read), np.float32), read, np.arange(len(read) + 1), len(graph.catalogue))
    edges, near = WeighedEdges(subgraph, graph.activity), _near_by_text(graph.catalogue, each)
    weights = weights.T.copy()
    # The subgraph holds only some of a popular article's readers, who stand for the rest.
    weights[[NAMES.index(name) for name in ("solve", "co-reading", "read next")]] /= edges.share_held(read)
    starts = np.stack([np.bincount(read, weights[0], len(graph.catalogue)), weights[1] @ near])
    others = zip(weights[2:], _other_factors(graph.catalogue, edges, each), strict=True)
    signals = np.vstack(
        [*spread_directly(edges.scaled(), starts, mu=mu, lam=lam), *(_mixed(mix, *pair) for mix, pair in others)],
        dtype=np.float32,
    )
    signals[:, read] = 0
    priorities = _WORTH / np.maximum(signals.max(axis=1, initial=0), 1e-20) @ signals * _favour(graph.activity)
    columns = best(priorities, 2 * Sizes.of(timed=graph.timed).links)
    size = np.array([np.count_nonzero(priorities[columns])], np.uint32)
    return Links(size, columns.astype(np.uint32)[None], priorities[columns][None], signals.T[columns][None].copy())


def text_neighbours(catalogue: Catalogue, allowed: Mask, k: int) -> tuple[Ints, Floats]:
    """Each article's k nearest allowed articles by text, best first and padded with -1, and their cosines."""
    text = catalogue.text
    found = without_diagonal(pruned_product(text.leading, text.leading_postings, 2 * k, allowed.astype(np.float32)))
    rows = owners(found.indptr)
    order = np.lexsort((found.indices, -found.data, rows))
    places = np.arange(found.nnz) - found.indptr[rows]
    columns, cosines = np.full((len(catalogue), 2 * k), -1, np.int32), np.zeros((len(catalogue), 2 * k))
    columns[rows, places], cosines[rows, places] = found.indices[order], found.data[order]
    return columns[:, :k], cosines[:, :k]


def _other_factors(catalogue: Catalogue, edges: WeighedEdges, sources: Sparse) -> list[Factors]:
    """The signals after the two solves, with a row for each row of `sources`, which picks one article or none."""
    text = catalogue.text
    to_readers, to_articles = edges.co_reading()
    return [
        (sources @ to_readers, to_articles),
        (sources, edges.read_next()),
        (sources @ text.leading, text.leading_postings),
    ]


def _near_by_text(catalogue: Catalogue, sources: Sparse) -> Sparse:
    """Squared cosines, so that the closest few lead."""
    text = catalogue.text
    cosines = pruned_product(sources @ text.leading, text.leading_postings, _TEXT_NEIGHBOURS + 1)
    itself = np.zeros(sources.shape[0], np.int32)
    itself[owners(sources.indptr)] = sources.indices
    return without_diagonal(with_data(cosines, cosines.data**2), itself)


def _mixed(mix: Floats, left: Sparse, right: Sparse) -> Floats:
    """mix @ left @ right, touching only the rows of `right` that count."""
    middle = mix @ left
    used = np.flatnonzero(middle)
    return middle @ right if right.nnz < 100_000 else middle[used] @ right[used]


def _favour(activity: Activity) -> Floats:
    """Which articles deserve one of a row's few places: above all those being read now, and those never read."""
    return (1 + np.log1p(activity.trends[2]) / 2 + (activity.article_degrees == 0)).astype(np.float32)
