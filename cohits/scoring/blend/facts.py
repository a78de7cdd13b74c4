"""What the log says about one history and one recommended article, for a reason to quote."""

import numpy as np

from cohits.graph.arrays import Ints
from cohits.graph.model import Graph
from cohits.scoring.blend.subgraphs import Subgraph
from cohits.scoring.method import Reason
from cohits.scoring.ranking import best
from cohits.times import DAY

_TERMS = 8


class Facts:
    """Each public method is a signal's `reason`: it takes a recommended article's column and words one fact."""

    def __init__(self, graph: Graph, history: Ints, subgraphs: list[Subgraph]) -> None:
        """Take the history's articles oldest first, each with its subgraph, and keep both newest first."""
        self.graph = graph
        self.history, self.subgraphs = history[::-1], subgraphs[::-1]  # of equal sources, name the latest

    def readers(self, article: int) -> Reason:
        """The history article that shares the most readers with it, for its sample's size."""
        shared = np.array([np.count_nonzero(subgraph.articles == article) for subgraph in self.subgraphs])
        source = int(np.argmax(shared / np.sqrt([len(subgraph.readers) + 1 for subgraph in self.subgraphs])))
        if not shared[source]:
            return Reason("indirect")
        return Reason("readers", int(self.history[source]), int(shared[source]), not self.subgraphs[source].whole)

    def next(self, article: int) -> Reason | None:
        """The history article after which it was opened most, if it ever was. Later ones count for more."""
        counts = np.array([np.count_nonzero(subgraph.following == article) for subgraph in self.subgraphs])
        if not counts.any():
            return None
        source = int(np.argmax(counts / np.arange(1, len(counts) + 1) ** 2))
        return Reason("next", int(self.history[source]), int(counts[source]), not self.subgraphs[source].whole)

    def terms(self, article: int) -> Reason:
        """The history article that is closest in text, and the weightiest terms that they share."""
        catalogue = self.graph.catalogue
        shared = catalogue.text.leading[self.history].multiply(catalogue.text.leading[[article]]).tocsr()
        if not shared.nnz:
            return Reason("indirect")
        shared.data[[len(catalogue.vocabulary[term]) == 1 for term in shared.indices]] /= 100  # words tell more
        source = int(np.argmax(shared.sum(axis=1)))
        row = shared[[source]]
        chosen = [at for at in best(row.data, _TERMS) if row.data[at] >= row.data.max() / 3]
        terms = tuple(catalogue.vocabulary[term] for term in row.indices[chosen])
        return Reason("terms", int(self.history[source]), terms=terms)

    def trending(self, article: int) -> Reason:
        """How many have read it, and whether that was lately."""
        activity = self.graph.activity
        if readers := int(activity.article_degrees[article]):
            today = activity.recent(DAY)
            lately = today[article] >= max(0.5, 0.05 * today.max())
            return Reason("trending" if lately else "popular", readers=readers)
        return Reason("new")
