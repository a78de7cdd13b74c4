"""Articles on the same subject as one article: its text leads, and its subgraph orders what is close."""

from dataclasses import dataclass

import numpy as np

from cohits.graph.arrays import Floats, Ints, Mask
from cohits.graph.histories import Histories
from cohits.graph.hops import Hops
from cohits.graph.model import Graph
from cohits.scoring.blend.facts import Facts
from cohits.scoring.blend.kinds import Propagation
from cohits.scoring.blend.rows import Rows
from cohits.scoring.blend.subgraphs import Subgraph
from cohits.scoring.method import Reason, Scorer


@dataclass(frozen=True)
class Related:
    """score = text · (1 + 2 · readers) + readers / 20, where both are cosines.

    People read whatever is in the news on one day, so shared readers alone say little of the subject, and one says
    next to nothing. They decide where there is no text.
    """

    def fit(self, graph: Graph, hops: Hops | None = None) -> Scorer:
        return RelatedScorer(Rows(graph, (), Propagation(0, 0)), hops)


class RelatedScorer(Scorer):
    def __init__(self, rows: Rows, hops: Hops | None) -> None:
        """It uses the subgraphs behind the rows, and none of their values."""
        super().__init__(rows.graph)
        self.rows, self.hops = rows, hops

    def score(self, histories: Histories) -> Floats:
        scores = np.zeros((len(histories), self.graph.shape[1]))
        for row in range(len(histories)):
            for article in histories[row].tolist():
                text, readers = self._cosines(article)
                scores[row] += text * (1 + 2 * readers) + readers / 20
        return np.where(scores > 0, scores, -np.inf)

    def rank(self, histories: Histories, allowed: Mask) -> Floats:
        """Of a story's copies only the best stays, and none of the story that was read."""
        scores, stories = super().rank(histories, allowed), self.graph.catalogue.text.stories
        for row, line in enumerate(scores):
            order = np.append(histories[row], np.argsort(-line, kind="stable"))
            line[np.setdiff1d(order, order[np.unique(stories[order], return_index=True)[1]])] = -np.inf
        return scores

    def explain(self, history: Histories, articles: Ints, allowed: Mask) -> list[list[Reason]]:
        facts = Facts(self.graph, history[0], [self._subgraph(article) for article in history[0].tolist()])
        both = ((facts.terms(article), facts.readers(article)) for article in articles.tolist())
        return [[reason for reason in pair if reason.kind != "indirect"] for pair in both]

    def _cosines(self, article: int) -> tuple[Floats, Floats]:
        """Its cosine to every article by text, and by readers. One shared reader counts for next to nothing."""
        index, degrees = self.graph.catalogue.text, self.graph.activity.article_degrees
        subgraph = self._subgraph(article)
        shared = np.maximum(np.bincount(subgraph.articles, minlength=len(degrees)) - 0.99, 0)
        shared *= max(1, degrees[article] / self.rows.sizes.sampling.size)  # the sample stands for the rest
        readers = np.minimum(shared / np.sqrt((degrees[article] + 5.0) * (degrees + 5)), 1)
        return (index.leading[[article]] @ index.leading_postings).toarray()[0], readers

    def _subgraph(self, article: int) -> Subgraph:
        self.rows.fill(np.array([article]), self.hops)
        return self.rows.subgraphs(np.array([article]))[0]
