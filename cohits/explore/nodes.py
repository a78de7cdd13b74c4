"""The data of a subgraph, which the NetworkX export and the picture are made from."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np


@dataclass
class ArticleNode:
    id: str
    title: str
    role: Literal["read", "recommended", "other"]
    score: float | None = None  # None for what was read, is ruled out, or ranks below the first MAX_K
    rank: int | None = None


@dataclass
class ReaderNode:
    id: str
    shared: int  # how many articles of the history they read
    articles: list[str]  # what they browsed, within the subgraph


@dataclass
class SubgraphNodes:
    user: str | None  # None for a visitor. Their own edges are the articles that have the role "read".
    articles: list[ArticleNode]  # the history, oldest first; the list, best first; then the others
    readers: list[ReaderNode]  # everyone else

    def ids(self, role: str) -> list[str]:
        return [article.id for article in self.articles if article.role == role]

    def readable(self, articles: int = 10, readers: int = 12) -> Self:
        """The end of the history, the top of the list, and the readers who best link the two."""
        read, listed = set(self.ids("read")[-articles:]), set(self.ids("recommended")[:articles])
        shown, links = read | listed, Counter[str]()
        chosen: list[ReaderNode] = []

        def merit(reader: ReaderNode) -> float:
            # Articles with no line yet count most, and someone who read everything explains little.
            left, right = (
                sum(1 / (1 + links[one]) for one in reader.articles if one in side) for side in (read, listed)
            )
            return (left * right + 0.01 * (left + right)) / len(reader.articles)

        rest = [reader for reader in self.readers if not shown.isdisjoint(reader.articles)]
        while rest and len(chosen) < readers:
            rest.remove(best := max(rest, key=merit))
            chosen.append(replace(best, articles=[one for one in best.articles if one in shown]))
            links.update(best.articles)
        place = {article.id: at for at, article in enumerate(self.articles)}
        chosen.sort(key=lambda reader: np.mean([place[one] for one in reader.articles]))  # fewer lines cross
        return replace(self, articles=[article for article in self.articles if article.id in shown], readers=chosen)
