"""The public subgraph, which joins the nodes to their exports. NetworkX and matplotlib are imported only on use."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cohits.errors import InputError, MissingExtraError
from cohits.explore.browser import filled
from cohits.explore.nodes import SubgraphNodes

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
class Subgraph(SubgraphNodes):
    """The readers and articles behind one list, and the views that join them."""

    def cypher(self, label_prefix: str = "") -> str:
        """Return a query that shows the readable part in Neo4j Browser."""
        part = self.readable()
        views = [] if self.user is None else [[self.user, article_id] for article_id in part.ids("read")]
        views += [[reader.id, article_id] for reader in part.readers for article_id in reader.articles]
        return filled(_CYPHER, label_prefix, articles=[article.id for article in part.articles], views=views)

    def to_networkx(self) -> networkx.Graph:
        """Return the whole subgraph as a bipartite NetworkX graph. This needs the `plot` extra.

        Nodes are named reader:ID and article:ID, since a reader and an article may share an id.
        """
        try:
            from cohits.explore.network import to_networkx
        except ModuleNotFoundError as error:
            raise MissingExtraError("plot") from error
        return to_networkx(self)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the whole subgraph as .graphml, or draw its readable part as .png or .svg.

        This needs the `plot` extra.
        """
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
