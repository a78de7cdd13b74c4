"""Why an article is on a list: the signals that raised its score, each with the facts behind it."""

import numpy as np

from cohits.graph.arrays import Floats, Ints
from cohits.scoring.blend.facts import Facts
from cohits.scoring.blend.kinds import Lead, Link
from cohits.scoring.blend.ranker import Ranker
from cohits.scoring.blend.signals import SIGNALS
from cohits.scoring.method import Reason

_WORTH_SAYING = 0.15  # of the weightiest reason


def explain(facts: Facts, articles: Ints, shortlist: Ints, found: Floats, ranker: Ranker) -> list[list[Reason]]:
    """`found` has the features of this one shortlist.

    A reason's weight is what the score loses when its signals are put to nothing or, where every article has some,
    to the shortlist's usual level.
    """
    if not len(facts.history):
        return [[facts.trending(article)] for article in articles.tolist()]
    reasons = list(dict.fromkeys(signal.reason for signal in SIGNALS if signal.reason))
    usual, without = np.median(found[0][:, shortlist >= 0], axis=1), np.repeat(found, len(reasons), axis=0)
    for at, signal in enumerate(SIGNALS):
        if signal.reason:
            without[reasons.index(signal.reason), at] = 0 if isinstance(signal, Link | Lead) else usual[at]
    gains = ranker.score(found) - ranker.score(without)
    explained = []
    for article in articles.tolist():
        given: list[Reason | None] = []
        for gain in gains.T[shortlist == article]:  # absent if it follows the shortlist
            worthy = [at for at in np.argsort(-gain, kind="stable") if gain[at] > max(1e-6, _WORTH_SAYING * gain.max())]
            given = [reasons[at](facts, article) for at in worthy]
        explained.append(list(dict.fromkeys(filter(None, given))) or [facts.trending(article)])
    return explained
