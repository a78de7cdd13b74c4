"""Seed expansion: grow a subgraph from seeds, one hop at a time."""

from collections.abc import Callable

import numpy as np

from cohits.graph.arrays import Ints

# Given one side's newest nodes, the other side's nodes so far, and the room left: the nodes that join the other side.
Step = Callable[[Ints, Ints, int], Ints]


def expand(readers: Ints, articles: Ints, to_articles: Step, to_readers: Step, *, size: int) -> tuple[Ints, Ints]:
    """Add the articles of the readers, then the readers of the articles, in turn, up to `size` nodes.

    Returns both sides in ascending order. It ends early when a whole round finds nothing new.
    """
    sides, fresh = [readers, articles], [readers, articles]
    source = 0
    while (room := size - len(sides[0]) - len(sides[1])) > 0 and (len(fresh[0]) or len(fresh[1])):
        target = 1 - source
        if len(fresh[source]):
            added = (to_articles, to_readers)[source](fresh[source], sides[target], room)
            sides[target] = np.concatenate([sides[target], added])
            fresh[target] = np.concatenate([fresh[target], added])
            fresh[source] = fresh[source][:0]
        source = target
    return np.sort(sides[0]), np.sort(sides[1])
