"""The whole graph as arrays: derived from a store, cached in a file, and brought up to date from the changes."""

from cohits.graph.snapshot.keeper import Snapshots
from cohits.graph.snapshot.state import Snapshot

__all__ = ["Snapshot", "Snapshots"]
