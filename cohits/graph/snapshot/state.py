"""A graph, and the state of the store that it shows."""

from dataclasses import dataclass

from cohits.graph.model import Graph


@dataclass(frozen=True)
class Snapshot:
    graph: Graph
    revision: int
    stamp: str
    max_views: int
    trimmed: bool  # older edges were left out to stay within max_views
