"""The readers and articles behind one list."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from cohits.errors import InputError, MissingExtraError, NotFoundError
from cohits.explore.browser import filled
from cohits.graph.live import StoreHops
from cohits.tasks.question import MAX_K, Filters, Question
from cohits.tasks.recommend import Recommender

if TYPE_CHECKING:
    import networkx

_CYPHER = """\
// One list's subgraph: what was read, what is recommended, and the readers who link the two
MATCH (a:CohitsArticle)
WHERE a.id IN $articles
WITH collect(a) AS articles
RETURN articles, COLLECT {
  UNWIND $views AS pair
  MATCH view = (:CohitsUser {id: pair[0]})-[:BROWSED]->(:CohitsArticle {id: pair[1]})
  RETURN view
} AS views;
"""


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
class Subgraph:
    user: str | None  # None for a visitor. Their own edges are the articles that have the role "read".
    articles: list[ArticleNode]  # the history, oldest first; the list, best first; then the others
    readers: list[ReaderNode]  # everyone else

    def ids(self, role: str) -> list[str]:
        return [article.id for article in self.articles if article.role == role]

    def readable(self, articles: int = 10, readers: int = 12) -> Subgraph:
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
        return Subgraph(self.user, [article for article in self.articles if article.id in shown], chosen)

    def cypher(self, label_prefix: str = "") -> str:
        """A query that shows the readable part in Neo4j Browser."""
        part = self.readable()
        views = [] if self.user is None else [[self.user, one] for one in part.ids("read")]
        views += [[reader.id, one] for reader in part.readers for one in reader.articles]
        return filled(_CYPHER, label_prefix, articles=[article.id for article in part.articles], views=views)

    def to_networkx(self) -> networkx.Graph:
        """All of it, as a bipartite graph. Nodes are named reader:ID and article:ID, since the two may share an id."""
        try:
            from cohits.explore.network import to_networkx
        except ModuleNotFoundError as error:
            raise MissingExtraError("plot") from error
        return to_networkx(self)

    def write(self, path: str | os.PathLike[str]) -> None:
        """All of it as .graphml, or the readable part as a .png or .svg picture."""
        path = Path(path)
        try:
            if path.suffix.lower() == ".graphml":
                from cohits.explore.network import write_graphml as write
            elif path.suffix.lower() in (".png", ".svg"):
                from cohits.explore.picture import write_picture as write
            else:
                raise InputError(f"{path}: the name of a subgraph's file must end in .graphml, .png or .svg")
        except ModuleNotFoundError as error:
            raise MissingExtraError("plot") from error
        write(self, path)


def subgraph_of(recommender: Recommender, question: Question) -> Subgraph:
    [question] = recommender.by_id([question])
    history, metadata = recommender.histories([question])[0], recommender.store.read.metadata()
    if not len(history[0]):
        raise NotFoundError("there is no subgraph without a history: name a reader or an article that the store has")
    scorer, catalogue = recommender.lists.scorer, recommender.graph.catalogue
    if (reached := scorer.subgraph(history)) is None:
        raise InputError("that method expands no subgraph: use blend, cohits, cohits-iterative or hits")
    [answer] = recommender.answer([replace(question, explain=False)], history, metadata)
    columns, values = recommender.lists.top(history, MAX_K, recommender.allowed(question.filters, metadata))
    scores = dict(zip(columns[0].tolist(), values[0].tolist(), strict=True))
    visible = recommender.allowed(Filters(), metadata)

    nodes = {at: ArticleNode(catalogue.ids[at], catalogue.titles[at], "read") for at in history[0].tolist()}
    read = set(nodes)
    for item in answer:
        nodes[catalogue.linking[item.article_id]] = ArticleNode(
            item.article_id, item.title, "recommended", item.score, item.rank
        )
    for at in reached.articles[visible[reached.articles]].tolist():
        nodes.setdefault(at, ArticleNode(catalogue.ids[at], catalogue.titles[at], "other", scores.get(at)))

    # From the store, so that a reader who was forgotten a moment ago is not there.
    rows = np.sort(reached.readers)
    edges = StoreHops(recommender.store, recommender.graph).edges(rows, np.array(sorted(nodes)))
    if reached.edges:
        size = np.int64(len(catalogue))
        edges = edges.keep(
            np.isin(rows[edges.rows] * size + edges.articles, reached.edges[0] * size + reached.edges[1])
        )
    readers = []
    for row, reader in enumerate(edges.readers):
        browsed = edges.articles[edges.indptr[row] : edges.indptr[row + 1]].tolist()
        if browsed and reader != question.user:
            readers.append(ReaderNode(reader, len(read.intersection(browsed)), [nodes[at].id for at in browsed]))
    return Subgraph(question.user, list(nodes.values()), readers)
