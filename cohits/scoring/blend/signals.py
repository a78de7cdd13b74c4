"""Every signal of the blend: its name, built-in weight, reason and computation. To add one, declare it here.

The built-in weights are round numbers, chosen by judgement: links and text lead, and what is being read now breaks
their ties. A site's saved calibration is set aside when the signals change, and the next refresh fits a new one.
"""

import numpy as np

from cohits.graph.arrays import Floats, Ints, offsets, row_indices, sums
from cohits.graph.histories import Histories
from cohits.scoring import solver
from cohits.scoring.blend import kernels
from cohits.scoring.blend.facts import Facts
from cohits.scoring.blend.jit import runner
from cohits.scoring.blend.kinds import DECLARED, Fit, Lead, Link, Source, Trait
from cohits.scoring.blend.rows import Rows
from cohits.scoring.blend.subgraphs import Subgraphs
from cohits.scoring.blend.traffic import Traffic, relative
from cohits.times import DAY, HOUR, MINUTE, NO_TIME

STEPS = 2  # of the solve. Each lengthens the paths by up to three edges; more only add the subgraph's most read.
_CLOSEST = 30  # readers
_NEAREST, _STRONGEST = 10, 30  # neighbours by text, and links of each


@Link("solve", 0.3, Facts.readers, worth=0.5)
def solve(graph: Subgraphs, mu: float, lam: float) -> Floats:
    """F - F⁰ of equation 11 on the article side, from the seed. Both transitions are N = Du^-½ √W B Dv^-½."""
    by_node = (graph.weights @ graph.browsed) ** np.float32(-0.5)
    by_member = np.sqrt(graph.weights / graph.lengths.astype(np.float32))
    scaled = graph.matrix(graph.each(by_member) * by_node.take(graph.nodes))
    start = np.zeros(len(by_node), np.float32)
    start[graph.seed_nodes] = 1
    solved = solver.regularized(
        solver.Transitions(scaled, scaled.T), x0=0 * by_member, y0=start, mu=mu, lam=lam, steps=STEPS
    )[1]
    return solved - start


@Link("co-reading", 0.5, Facts.readers)
def co_reading(graph: Subgraphs, mu: float, lam: float) -> Floats:
    """The share of the seed's readers who read the other, with a discount for heavy readers."""
    return graph.shares((graph.weights / np.sqrt(graph.lengths, dtype=np.float32)) @ graph.browsed, graph.weights)


@Link("read next", 0.3, Facts.next, focus=3)
def read_next(graph: Subgraphs, mu: float, lam: float) -> Floats:
    """The share who opened the other within an hour, as their next view."""
    return _next(graph, graph.weights)


@Link("read next lately", 0.1, Facts.next, worth=0.3, focus=3)
def read_next_lately(graph: Subgraphs, mu: float, lam: float) -> Floats:
    """The same among the last hour or so of its readers, who saw the site as it is now."""
    return _next(graph, graph.faded(HOUR))


@Link("read soon after", 0, Facts.readers, worth=0.3, focus=2)
def read_soon_after(graph: Subgraphs, mu: float, lam: float) -> Floats:
    """The share who opened the other later, each divided by how many views later."""
    later = (np.arange(len(graph.nodes)) - graph.each(graph.seed_entries)).astype(np.float32)
    weights = graph.weights * (graph.seed_times != NO_TIME)
    return graph.shares(weights @ graph.matrix((later > 0) / np.maximum(later, 1)), weights)


@Lead("text", 0.8, Facts.terms, worth=0.8)
def text(rows: Rows, histories: Histories, weights: Floats) -> Source:
    """The TF-IDF cosine to each article of the history, among its nearest."""
    index = rows.graph.catalogue.text
    index.search(histories.articles)
    starts = histories.articles.astype(np.int64) * index.neighbours.shape[1]
    ends = starts + np.minimum(
        index.lengths[histories.articles], rows.sizes.depths(rows.sizes.neighbours, histories, weights)
    )
    cosines = index.cosines.reshape(-1, 1)
    return Source(histories.indptr, starts, ends, weights[:, None], index.neighbours.ravel(), cosines[:, 0], cosines)


@Lead("links of its neighbours", 0.1, Facts.terms, worth=0.3)
def links_of_neighbours(rows: Rows, histories: Histories, weights: Floats) -> Source | None:
    """The rows of each article's nearest by text, by the squared cosine. They stand in where it has few readers."""
    if rows.graph.timed:
        return None
    index = rows.graph.catalogue.text
    near, cosines = index.neighbours[histories.articles, :_NEAREST], index.cosines[histories.articles, :_NEAREST]
    rows.fill(near[near >= 0])
    starts, table = near.clip(0) * np.int64(rows.sizes.links), rows.priorities.reshape(-1, 1)
    ends = starts + np.minimum(rows.lengths[near], rows.sizes.depths(_STRONGEST, histories, weights)[:, None]) * (
        near >= 0
    )
    spans = histories.indptr * _NEAREST, starts.ravel(), ends.ravel(), cosines.reshape(-1, 1) ** 2
    return Source(*spans, rows.columns.ravel(), table[:, 0], table)


@Lead("closest readers", 0.2, Facts.readers)
def closest_readers(rows: Rows, histories: Histories, weights: Floats) -> Source | None:
    """All that was read by the sampled readers who are most like the history, by the sixth power of their cosine.

    Where there are times, recency tells more than this does, at a fraction of the cost.
    """
    graph = rows.graph
    if graph.timed:
        return None
    shape = len(histories), _CLOSEST
    readers, cosines = np.zeros(shape, np.uint32), np.zeros(shape, np.float32)
    samples = rows.sample_sizes, rows.readers.view(np.uint32)
    run = runner(kernels.closest, 3 * int(rows.sample_sizes[histories.articles].sum()))
    run(histories.indptr, histories.articles.astype(np.uint32), *samples, rows.reader_scales, readers, cosines)
    cosines /= np.sqrt(np.maximum(histories.lengths, 1), dtype=np.float32)[:, None]
    found = cosines > 0
    spans = graph.indptr[readers[found]], graph.indptr[readers[found] + 1]
    ones = rows.ones
    return Source(offsets(found.sum(axis=1)), *spans, cosines[found, None] ** 6, graph.articles, ones[:, 0], ones)


@Trait("readers", 0.2, Facts.trending, trend=0.1)
def readers(traffic: Traffic) -> Floats:
    return traffic.popularity


@Trait("light readers", 0, Facts.trending)
def light_readers(traffic: Traffic) -> Floats:
    """Readers again, each split over all their articles."""
    return relative(3 * traffic.activity.strengths[1])


@Trait("trend 2m", 0.1, Facts.trending, trend=0.4)
def trend_2m(traffic: Traffic) -> Floats:
    """Readers, each fading by half in two minutes."""
    return traffic.trend(traffic.sums.trends[0])


@Trait("trend 8m", 0.3, Facts.trending, trend=0.5)
def trend_8m(traffic: Traffic) -> Floats:
    return traffic.trend(traffic.sums.trends[1])


@Trait("trend 40m", 0.3, Facts.trending, trend=0.4)
def trend_40m(traffic: Traffic) -> Floats:
    return traffic.trend(traffic.sums.trends[2])


@Trait("trend 3h", 0.2, Facts.trending, trend=0.2)
def trend_3h(traffic: Traffic) -> Floats:
    return traffic.trend(traffic.sums.trends[3])


@Trait("trend 24h", 0, Facts.trending, trend=0.1)
def trend_24h(traffic: Traffic) -> Floats:
    return traffic.trend(traffic.sums.trends[4])


@Trait("onward 8m", 0, Facts.trending)
def onward_8m(traffic: Traffic) -> Floats:
    """The trend among views that follow another in the same visit, and so were chosen on the site."""
    return traffic.trend(traffic.sums.onward[1])


@Trait("onward 40m", 0, Facts.trending)
def onward_40m(traffic: Traffic) -> Floats:
    return traffic.trend(traffic.sums.onward[2])


@Trait("opening 8m", 0, Facts.trending)
def opening_8m(traffic: Traffic) -> Floats:
    """The trend among views that start a visit, as a returning reader's next one will."""
    return traffic.trend(np.maximum(traffic.sums.trends[1] - traffic.sums.onward[1], 0))


@Trait("opening 40m", 0, Facts.trending)
def opening_40m(traffic: Traffic) -> Floats:
    return traffic.trend(np.maximum(traffic.sums.trends[2] - traffic.sums.onward[2], 0))


@Trait("age", -0.1, Facts.trending, trend=-0.05)
def age(traffic: Traffic) -> Floats:
    return np.log1p(traffic.hours)


@Trait("unviewed", 1.5, Facts.trending)
def unviewed(traffic: Traffic) -> Floats:
    return 1.0 * traffic.unviewed


@Trait("subject")
def subject(traffic: Traffic) -> Floats:
    """How well other articles with its terms are read."""
    vectors, viewed = traffic.catalogue.text.leading, ~traffic.unviewed
    level = np.log1p(traffic.activity.strengths[0])
    level = (level - level[viewed].mean()) * viewed if viewed.any() else level
    rows, terms, weights = row_indices(vectors.indptr), vectors.indices, vectors.data
    others = (level @ vectors)[terms] - weights * level[rows]
    others /= (viewed @ vectors)[terms] - weights * viewed[rows] + 1
    return sums(rows, others * weights**2, len(level))


@Trait("terms")
def terms(traffic: Traffic) -> Floats:
    return np.log1p(np.diff(traffic.catalogue.text.leading.indptr))


@Trait("ordinary")
def ordinary(traffic: Traffic) -> Floats:
    """How common its terms are."""
    vectors = traffic.catalogue.text.leading
    return np.log(vectors @ (vectors.sum(axis=0) / max(vectors.shape[0], 1)) + 1e-4)


@Fit("published after")
def published_after(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    """How long after the history's newest article it was published."""
    newest = np.fmax.reduceat(np.append(traffic.days[histories.articles], np.float32("nan")), histories.indptr[:-1])
    return _signed_log(traffic.days[columns] - newest[:, None])


@Fit("published apart")
def published_apart(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    """How far its publication is from the mean of the history's."""
    return np.abs(_signed_log(traffic.days[columns] - _mean(histories, traffic.days[histories.articles])))


@Fit("new since")
def new_since(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    """How long after the reader's last view it appeared. If that is negative, they could have chosen it before."""
    last = ((histories.last[1] - traffic.clock) / HOUR).clip(-24 * 365, 0) * traffic.timed
    return _signed_log(4 * (traffic.birth_hours[columns] - last.astype(np.float32)))


@Fit("old news", -1.5)
def old_news(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    """Its age, as far as the reader has been away. What their history leads to was news when they left."""
    away = (histories.asked_at[:, None] - histories.last[1]) / DAY
    return np.log1p(traffic.hours[columns] / 24).astype(np.float32) * away.clip(0, 2).astype(np.float32)


@Fit("trend apart")
def trend_apart(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    """How unlike the last article's its trend is. Someone who came for the archive tends to stay there."""
    return np.abs(traffic.current[columns] - last_trend(traffic, histories, columns))


@Fit("last article's trend")
def last_trend(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    return traffic.current[histories.last[0]]


@Fit("last article's age")
def last_age(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    return np.log1p(traffic.hours[histories.last[0]])


@Fit("traffic")
def how_busy(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    """The top trend, which the others are counted from. The smaller it is, the more they are chance."""
    return np.full((1, 1), np.log1p(traffic.top_trend))


@Fit("history length")
def history_length(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    return np.log1p(histories.lengths)[:, None]


@Fit("history popularity")
def history_popularity(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    return _mean(histories, traffic.popularity[histories.articles])


@Fit("time away")
def time_away(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    last = histories.last[1]
    return np.log1p(np.maximum(histories.asked_at[:, None] - last, 0) / MINUTE) * (last != NO_TIME) * traffic.timed


@Fit("staleness")
def staleness(traffic: Traffic, histories: Histories, columns: Ints) -> Floats:
    """How far the question is ahead of the graph, and so how little its quickest trends may mean."""
    return np.log1p((histories.asked_at[:, None] - traffic.clock).clip(0, HOUR) / (10 * MINUTE)) * traffic.timed


def _next(graph: Subgraphs, weights: Floats) -> Floats:
    members, nodes = graph.next_views
    return graph.shares(sums(nodes, weights[members], len(graph.node_articles)), weights)


def _mean(histories: Histories, of_entries: Floats) -> Floats:
    totals = sums(histories.rows, of_entries, len(histories))
    return (totals / np.maximum(histories.lengths, 1)).astype(np.float32)[:, None]


def _signed_log(values: Floats) -> Floats:
    """It is 0 for NaN."""
    return np.copysign(np.log1p(np.fmax(np.abs(values), 0)), values)


LINKS = [signal for signal in DECLARED if isinstance(signal, Link)]
LEADS = [signal for signal in DECLARED if isinstance(signal, Lead)]
TRAITS = [signal for signal in DECLARED if isinstance(signal, Trait)]
FITS = [signal for signal in DECLARED if isinstance(signal, Fit)]
SIGNALS = [*LINKS, *LEADS, *TRAITS, *FITS]
