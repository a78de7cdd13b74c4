"""A graph, and the state of the store that it shows."""

from dataclasses import dataclass

from cohits.graph.model import Graph
from cohits.graph.stores.interface import Metadata
from cohits.times import NO_TIME


@dataclass(frozen=True)
class Snapshot:
    """The graph as it was at one revision of one store."""

    graph: Graph
    store_id: str
    revision: int
    stamp: str
    max_views: int
    window_start: int  # edges before this time were left out to stay within max_views; NO_TIME if none were

    @property
    def trimmed(self) -> bool:
        return self.window_start != NO_TIME

    def precedes(self, metadata: Metadata) -> bool:
        """False if the store has been replaced, by another or by an older copy of itself."""
        return self.store_id == metadata.store_id and (
            self.revision < metadata.revision or self.stamp == metadata.stamp
        )
