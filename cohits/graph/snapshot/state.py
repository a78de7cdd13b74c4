"""A graph, and the state of the store that it shows."""

from dataclasses import dataclass

from cohits.graph.model import Graph
from cohits.graph.stores.interface import Marker


@dataclass(frozen=True)
class Snapshot:
    graph: Graph
    store_id: str
    revision: int
    stamp: str
    max_views: int
    trimmed: bool  # older edges were left out to stay within max_views

    def precedes(self, marker: Marker) -> bool:
        """False if the store has been replaced, by another or by an older copy of itself."""
        return self.store_id == marker.store_id and (self.revision < marker.revision or self.stamp == marker.stamp)
