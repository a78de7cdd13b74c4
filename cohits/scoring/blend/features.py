"""What the ranker sees of each article on a shortlist: logarithms, relative wherever sites differ in size."""

import numpy as np

from cohits.graph.arrays import Floats, Ints, owners, sums
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.blend import links
from cohits.times import DAY, HOUR, MINUTE, NO_TIME

SIGNALS = (*links.NAMES, "closest readers")
TRENDS = ("readers", "light readers", "trend 5m", "trend 30m", "trend 3h", "trend 24h", "age", "unviewed")
TRAITS = (*TRENDS, "subject", "terms", "ordinary")
DATES = ("published after", "published apart")
# These are the same for a whole shortlist. They tell the ranker how far to trust the rest.
CONTEXT = (*(f"peak {name}" for name in SIGNALS), "history length", "history popularity", "time away", "staleness")
NAMES = (*SIGNALS, *TRAITS, *DATES, *CONTEXT)

_FAINT = np.float32(0.04)  # of a shortlist's strongest value: what an absent signal counts as
_TREND = np.array([0.3, 0, 0.25, 0.5, 0.5, 0.3, -0.05, 0], np.float32)


class Features:
    def __init__(self, graph: Graph) -> None:
        activity, published = graph.activity, graph.catalogue.published
        self.newest = activity.newest
        unviewed, dated = activity.article_degrees == 0, published != NO_TIME
        counts = np.log1p(np.vstack([activity.strengths, 3 * activity.shares, activity.trends]))
        counts -= counts.max(axis=1, initial=0, keepdims=True)
        born = np.where(unviewed, np.where(dated, published, self.newest), activity.first_seen)
        age = np.log1p(((self.newest - born) / HOUR).clip(0, 24 * 365)) * graph.timed
        self.traits = np.column_stack([*counts, age, unviewed, *_text_traits(graph)]).astype(np.float32)
        # What a reader with no history is shown. Without times, it is the most read.
        self.trend = self.traits[:, : len(TRENDS)] @ _TREND
        latest = self.newest if graph.timed else published.max(initial=NO_TIME)
        self.fresh = unviewed & (~dated | (published > latest - 7 * DAY))
        self.days = np.where(dated, (published - latest) / DAY, np.nan).astype(np.float32) if dated.any() else None

    def finish(self, found: Floats, columns: Ints, histories: Histories) -> None:
        """Given histories x NAMES x places, with raw signals and traits filled in, scale those and add the rest."""
        signals, context = found[:, : len(SIGNALS)], found[:, -len(CONTEXT) :]
        peaks = np.maximum(signals.max(axis=2, keepdims=True), np.float32(1e-4))
        signals *= 1 / (_FAINT * peaks)
        signals += 1
        np.log(signals, out=signals)
        context[:, : len(SIGNALS)] = np.log(peaks)
        if not len(histories.articles):
            return
        lengths, last = histories.lengths, histories.times[histories.indptr[1:] - 1]
        rows, some = owners(histories.indptr), np.maximum(lengths, 1)
        of_history = np.empty((len(lengths), 4, 1), np.float32)
        of_history[:, 0, 0] = np.log1p(lengths)
        of_history[:, 1, 0] = np.bincount(rows, self.traits[histories.articles, 0], len(some)) / some
        of_history[:, 2, 0] = np.log1p(np.maximum(histories.asked_at - last, 0) / MINUTE) * (last != NO_TIME)
        stale = np.minimum(np.maximum(histories.asked_at - self.newest, 0), HOUR) * (self.newest != NO_TIME)
        of_history[:, 3, 0] = np.log1p(stale / (10 * MINUTE))
        context[:, len(SIGNALS) :] = of_history
        if self.days is not None:
            read, days = self.days[histories.articles], self.days[columns]
            after = days - np.fmax.reduceat(np.append(read, np.float32("nan")), histories.indptr[:-1])[:, None]
            apart = days - (np.bincount(rows, read, len(some)) / some).astype(np.float32)[:, None]
            at = NAMES.index(DATES[0])  # fmax turns the NaN of an undated article into 0
            found[:, at] = np.copysign(np.log1p(np.fmax(np.abs(after), 0)), after)
            found[:, at + 1] = np.log1p(np.fmax(np.abs(apart), 0))


def raw_signal(found: Floats, name: str) -> Floats:
    """A signal as it was before `finish` scaled it."""
    return np.expm1(found[:, NAMES.index(name)]) * _FAINT * np.exp(found[:, NAMES.index(f"peak {name}")])


def history_weights(histories: Histories) -> Floats:
    """Entries x links.NAMES: how much each article of a history counts. The later it was read, the more."""
    ends = np.repeat(histories.indptr[1:], histories.lengths)
    back = (ends - np.arange(len(ends))).astype(np.float32)
    hours = (histories.times[ends - 1] - histories.times).astype(np.float32) / np.float32(HOUR)
    recency = np.where(histories.times != NO_TIME, back**-1.25 * (1 + hours / 3) ** -0.2, np.float32(1))
    weights = np.repeat(recency[:, None], len(links.NAMES), axis=1)
    weights[:, links.NAMES.index("read next")] *= recency * recency
    return weights


def _text_traits(graph: Graph) -> tuple[Floats, Floats, Floats]:
    """How well other articles on its subject are read, how many terms it has, and how common those are."""
    vectors, viewed = graph.catalogue.text.leading, graph.activity.article_degrees > 0
    level = np.log1p(graph.activity.strengths)
    level = (level - level[viewed].mean()) * viewed if viewed.any() else level
    rows, terms, weights = owners(vectors.indptr), vectors.indices, vectors.data
    others = ((level @ vectors)[terms] - weights * level[rows]) / (
        (viewed @ vectors)[terms] - weights * viewed[rows] + 1
    )
    common = vectors @ (vectors.sum(axis=0) / max(len(level), 1))
    return sums(rows, others * weights**2, len(level)), np.log1p(np.diff(vectors.indptr)), np.log(common + 1e-4)
