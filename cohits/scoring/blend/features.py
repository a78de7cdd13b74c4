"""What the ranker sees of each article on a shortlist. All is on a log scale, and relative where sites differ in size."""

import numpy as np

from cohits.graph.arrays import Floats, Ints, owners
from cohits.graph.histories import Histories
from cohits.graph.model import Graph
from cohits.scoring.blend import links
from cohits.times import HOUR, MINUTE, NO_TIME
from knobs import K

TRAITS = ("readers", "light readers", "unviewed", "trend 10m", "trend 40m", "trend 3h", "trend 24h", "age")
CONTEXT = (*(f"peak {name}" for name in links.NAMES), "history length", "history popularity", "time away", "staleness")
NAMES = (*links.NAMES, *TRAITS, *CONTEXT)
_FAINT = np.float32(K.get("faint",0.02))  # of the shortlist's strongest value: what an absent signal counts as
_LINKS, _TRAITS = len(links.NAMES), len(TRAITS)


def traits(graph: Graph) -> Floats:
    """Articles x TRAITS."""
    activity, published = graph.activity, graph.catalogue.published
    counts = np.log1p(np.vstack([activity.strengths, 3 * activity.shares, activity.trends]))
    counts -= counts.max(axis=1, initial=0, keepdims=True)
    born = np.where(activity.first_seen != NO_TIME, activity.first_seen, published)
    born[(activity.article_degrees == 0) & (published == NO_TIME)] = activity.newest
    age = np.log1p(((activity.newest - born) / HOUR).clip(0, 24 * 365)) * graph.timed
    columns = [*counts[:2], activity.article_degrees == 0, *counts[2:], age]
    return np.column_stack(columns).astype(np.float32)


def trend(article_traits: Floats) -> Floats:
    """The score of each article for a reader with no history. Without times it orders by readers."""
    return article_traits @ np.array([0.3, 0, 0, 0.25, 0.5, 0.5, 0.3, -0.05], np.float32)


def history_weights(histories: Histories) -> Floats:
    """Entries x signals: how much each article of a history counts. The later it was read, the more."""
    rows = owners(histories.indptr)
    back = (histories.indptr[1:][rows] - 1 - np.arange(len(rows))).astype(np.float32)
    timed = histories.times != NO_TIME
    hours = (histories.times[histories.indptr[1:][rows] - 1] - histories.times).astype(np.float32) / HOUR
    recency = np.where(timed, (1 + back) ** -K.get("rb",0.7) * (1 + hours / K.get("rh",3)) ** -K.get("rp",0.2), 1).astype(np.float32)
    weights = np.repeat(recency[:, None], _LINKS, axis=1)
    weights[:, links.NAMES.index("read next")] **= K.get("np",3)
    return weights


def context(histories: Histories, article_traits: Floats, newest: int) -> Floats:
    """Histories x the last four of CONTEXT."""
    lengths = histories.lengths
    popularity = np.bincount(owners(histories.indptr), article_traits[histories.articles, 0], len(histories))
    last = np.append(NO_TIME, histories.times)[histories.indptr[1:]]
    away = np.where((lengths > 0) & (last != NO_TIME), histories.asked_at - last, 0)
    stale = (histories.asked_at - newest).clip(0, HOUR) * (newest != NO_TIME)
    columns = np.log1p(lengths), popularity / np.maximum(lengths, 1), np.log1p(away.clip(0) / MINUTE), np.log1p(stale / (10*MINUTE))
    return np.column_stack(columns).astype(np.float32)


def finish(features: Floats, history_context: Floats) -> None:
    """Given histories x NAMES x places with raw signals and traits filled in, scale the signals and add the rest."""
    signals = features[:, :_LINKS]
    peaks = np.maximum(signals.max(axis=2, keepdims=True), np.float32(1e-4))
    signals *= 1 / (_FAINT * peaks)
    signals += 1
    np.log(signals, out=signals)
    features[:, _LINKS + _TRAITS : 2 * _LINKS + _TRAITS] = np.log(peaks)
    features[:, 2 * _LINKS + _TRAITS :] = history_context[:, :, None]
    for name in K.get("drop",[]):
        features[:, NAMES.index(name)] = 0
        if "peak "+name in NAMES: features[:, NAMES.index("peak "+name)] = 0


def groups() -> dict[str, Ints]:
    """The features behind each kind of reason."""
    names = {
        "readers": ("solve", "co-reading"),
        "next": ("read next",),
        "terms": ("text", "solve from text", "text from solve"),
        "trending": TRAITS,
    }
    return {kind: np.array([NAMES.index(name) for name in some]) for kind, some in names.items()}
