"""How much the blend looks at."""

from typing import NamedTuple

TRENDING = 24  # places on a shortlist for trending articles, at the least


class Sizes(NamedTuple):
    history: int  # the newest articles of a history that count
    links: int  # kept for each article
    linked: int  # places on a shortlist for articles that the history leads to

    @classmethod
    def of(cls, *, timed: bool) -> "Sizes":
        """Times narrow a site to what is being read now. Without them, it pays to look further."""
        return cls(30, 160, 72) if timed else cls(200, 320, 120)
