"""Fit the blend's ranker to a site's own log."""

from cohits.graph.model import Graph
from cohits.scoring.method import Method


def prepared(method: Method, graph: Graph, seed: int = 0) -> Method:
    """The method as it would stand after calibrating itself on this graph alone."""
    return method
