"""The data of a subgraph, which the NetworkX export and the picture are made from."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np


@dataclass
class ArticleNode:
    """An article of a subgraph. Only a recommended one has a rank."""

    id: str
    title: str
    role: Literal["read", "recommended", "other"]
    score: float | None = None  # None for what was read, is ruled out, or ranks below the first MAX_K
    rank: int | None = None


@dataclass
class ReaderNode:
    """A reader of a subgraph, other than the one whom the list is for."""

    id: str
    shared: int  # how many articles of the history they read
    articles: list[str]  # what they browsed, within the subgraph


@dataclass
class SubgraphNodes:
    """The articles and readers of a subgraph. Its edges are the `articles` of each reader."""

    user: str | None  # None for a visitor. Their own edges are the articles that have the role "read".
    articles: list[ArticleNode]  # the history, oldest first; the list, best first; then the others
    readers: list[ReaderNode]  # everyone else

    def ids(self, role: str) -> list[str]:
        """Return the ids of the articles with this role: "read", "recommended" or "other"."""
        return [article.id for article in self.articles if article.role == role]

    def readable(self, articles: int = 10, readers: int = 12) -> Self:
        """Return a part that is small enough to draw.

        It has the last `articles` of the history, the first `articles` of the list, and at most `readers` readers,
        chosen greedily as those who best link the two.
        """
        read, listed = set(self.ids("read")[-articles:]), set(self.ids("recommended")[:articles])
        shown, links = read | listed, Counter[str]()
        chosen: list[ReaderNode] = []

        def merit(reader: ReaderNode) -> float:
            # Articles with no line yet count most, and someone who read everything explains little.
            to_history, to_list = (
                sum(1 / (1 + links[article_id]) for article_id in reader.articles if article_id in side)
                for side in (read, listed)
            )
            return (to_history * to_list + 0.01 * (to_history + to_list)) / len(reader.articles)

        candidates = [reader for reader in self.readers if not shown.isdisjoint(reader.articles)]
        while candidates and len(chosen) < readers:
            candidates.remove(best := max(candidates, key=merit))
            chosen.append(replace(best, articles=[article_id for article_id in best.articles if article_id in shown]))
            links.update(best.articles)
        position = {article.id: index for index, article in enumerate(self.articles)}
        chosen.sort(
            key=lambda reader: np.mean([position[article_id] for article_id in reader.articles])
        )  # fewer lines cross
        return replace(self, articles=[article for article in self.articles if article.id in shown], readers=chosen)
