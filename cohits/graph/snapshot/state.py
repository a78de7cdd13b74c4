"""A graph, and the state of the store that it shows."""

from dataclasses import dataclass

from cohits.graph.model import Graph
from cohits.graph.stores.interface import Metadata


@dataclass(frozen=True)
class Snapshot:
    graph: Graph
    store_id: str
    revision: int
    stamp: str
    max_views: int
    trimmed: bool  # older edges were left out to stay within max_views

    def precedes(self, metadata: Metadata) -> bool:
        """False if the store has been replaced, by another or by an older copy of itself."""
        return self.store_id == metadata.store_id and (
            self.revision < metadata.revision or self.stamp == metadata.stamp
        )
