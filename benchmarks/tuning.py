"""A search that spares peers most of their grid."""

from itertools import product
from typing import Any

from cohits.evaluation import Grid
from cohits.evaluation.measuring import measure_part
from cohits.evaluation.splits import Part
from cohits.evaluation.tuning import with_settings


def climb(grid: Grid, part: Part, *, metric: str, seed: int) -> dict[str, Any]:
    """In each stage, try the values next to the best so far, in every combination, until none is better.

    The grid's method must start on the grid.
    """
    best, means = grid.method, {}
    for stage in grid.stages:
        while True:
            near = []
            for setting, values in stage.items():
                at = values.index(getattr(best, setting))
                near.append(values[max(at - 1, 0) : at + 2])
            candidates = [with_settings(best, dict(zip(stage, one, strict=True))) for one in product(*near)]
            if untried := {repr(one): one for one in candidates if repr(one) not in means}:
                measured = measure_part(untried, part, seed=seed, what="tuning")
                means |= {label: round(one.mean(metric), 12) for label, one in measured.items()}
            winner = max([best, *candidates], key=lambda one: means[repr(one)])
            if winner == best:
                break
            best = winner
    return {setting: getattr(best, setting) for stage in grid.stages for setting in stage}
