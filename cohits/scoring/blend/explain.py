"""Why an article is on a list: the signals that raised its score, each with the facts behind it."""

import numpy as np

from cohits.graph.arrays import Floats, Ints
from cohits.scoring.blend.facts import Facts
from cohits.scoring.blend.kinds import LinkSignal, SourceSignal
from cohits.scoring.blend.ranker import Ranker
from cohits.scoring.blend.signals import SIGNALS
from cohits.scoring.method import Reason

_LEAST_SHARE = 0.15  # of the largest gain, for a reason to be given


def explain(facts: Facts, articles: Ints, *, candidates: Ints, features: Floats, ranker: Ranker) -> list[list[Reason]]:
    """The reasons for each article, given one history's (candidates,) and (1, NAMES, candidates) features.

    A reason's gain is what the score loses when its signals are set to zero or, where every article has some of
    them, to the candidates' median.
    """
    if not len(facts.history):
        return [[facts.trending(article)] for article in articles.tolist()]
    reasons = list(dict.fromkeys(signal.reason for signal in SIGNALS if signal.reason))
    medians, ablated = np.median(features[0][:, candidates >= 0], axis=1), np.repeat(features, len(reasons), axis=0)
    for index, signal in enumerate(SIGNALS):
        if signal.reason:
            summed = isinstance(signal, LinkSignal | SourceSignal)
            ablated[reasons.index(signal.reason), index] = 0 if summed else medians[index]
    gains = ranker.score(features) - ranker.score(ablated)
    explained = []
    for article in articles.tolist():
        given: list[Reason | None] = []
        for gain in gains.T[candidates == article]:  # none, if it is on the list only as a filler
            least = max(1e-6, _LEAST_SHARE * gain.max())
            given = [reasons[at](facts, article) for at in np.argsort(-gain, kind="stable") if gain[at] > least]
        explained.append(list(dict.fromkeys(filter(None, given))) or [facts.trending(article)])
    return explained
