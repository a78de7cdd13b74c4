"""How much the blend looks at."""

from typing import NamedTuple

import numpy as np

from cohits.graph.arrays import Floats, Ints, sums
from cohits.graph.histories import Histories
from cohits.graph.sampling import Sampling
from cohits.times import HOUR

HANDFUL = 5  # readers, who must not be able to decide anything
TRENDING = 32  # places on a shortlist for trending articles, at the least


class Sizes(NamedTuple):
    sampling: Sampling  # hop 1: of an article's readers
    window: int  # hop 2: of each one's views, around that of the article
    # Sampled readers, between which an article goes from rare to popular, and a handful of its readers lose their say.
    # Without times, a newcomer is no likelier than anyone to be sampled, and that is defence enough.
    popular: tuple[int, int] | None
    links: int  # kept for each article
    neighbours: int  # of each article by text
    history: int  # the newest articles of a history that count
    in_full: int  # so many equal articles of a history have their rows read to the end
    linked: int  # places on a shortlist for articles that the history leads to

    @classmethod
    def of(cls, *, timed: bool) -> "Sizes":
        """Times narrow a site to what is being read now. Without them, it pays to look further."""
        return _TIMED if timed else _UNTIMED

    def depths(self, most: int, histories: Histories, weights: Floats) -> Ints:
        """How far to read each article's row, which has its strongest first: by its share of the history's weight."""
        shares = weights / sums(histories.rows, weights, len(histories))[histories.rows]
        return np.ceil(most * (self.in_full * shares).clip(0.1, 1)).astype(np.int32)


_TIMED = Sizes(
    Sampling(200, HOUR), window=10, popular=(10, 30), links=120, neighbours=32, history=20, in_full=6, linked=48
)
_UNTIMED = Sizes(
    Sampling(200, HOUR), window=100, popular=None, links=240, neighbours=320, history=200, in_full=40, linked=120
)
