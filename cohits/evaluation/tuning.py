"""Choosing settings on the development part."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from cohits.errors import InputError
from cohits.evaluation.measuring import measure_part
from cohits.evaluation.metrics import METRICS
from cohits.evaluation.splits import Part
from cohits.options import Options

Stage = Mapping[str, Sequence[Any]]


class Grid:
    """A method, which is a dataclass or a built-in one, and values to try for its fields.

    Each stage tries every combination of its values, starting from the winner of the stage before:
    `Grid(CoHits(lam=1), {"mu": [0.1, 0.8]}, {"lam": [0.2, 1]})` tunes μ with λ = 1, then λ.
    """

    def __init__(self, method: Any, *stages: Stage) -> None:
        if isinstance(method, type) or not (isinstance(method, Options) or dataclasses.is_dataclass(method)):
            raise InputError(f"a Grid needs an instance of a dataclass, not {method!r}")
        known = (
            list(dict(method)) if isinstance(method, Options) else [field.name for field in dataclasses.fields(method)]
        )
        for setting, values in (item for stage in stages for item in stage.items()):
            if setting not in known:
                raise InputError(f"{type(method).__name__} has no setting {setting!r}; it has {', '.join(known)}")
            if not len(values):
                raise InputError(f"there is no value to try for {setting}")
        self.method: Any = method
        self.stages = stages

    def __repr__(self) -> str:
        return f"Grid({', '.join(map(repr, (self.method, *self.stages)))})"


def with_settings(method: Any, settings: Mapping[str, Any]) -> Any:
    """Return a copy of a built-in method, or of a user's dataclass, with these settings."""
    return method.replaced(**settings) if isinstance(method, Options) else dataclasses.replace(method, **settings)


@dataclass(frozen=True)
class Trial:
    """One combination of settings, with its mean of each metric on the development part."""

    stage: int  # the position of its stage in the grid
    settings: dict[str, Any]  # the values that were tried
    metrics: dict[str, float]  # the mean of each metric, by name


def search(name: str, grid: Grid, part: Part, *, metric: str, seed: int) -> tuple[dict[str, Any], list[Trial]]:
    """Return the best values of the grid's settings, and every trial made. Of equal trials the earlier wins."""
    best = {setting: getattr(grid.method, setting) for stage in grid.stages for setting in stage}
    means: dict[str, dict[str, float]] = {}
    trials: list[Trial] = []
    for number, stage in enumerate(grid.stages):
        combinations = [best | dict(zip(stage, values, strict=True)) for values in product(*stage.values())]
        labelled = {f"{name} {settings}": settings for settings in combinations}
        untried = {
            label: with_settings(grid.method, settings) for label, settings in labelled.items() if label not in means
        }
        for label, measured in measure_part(untried, part, seed=seed, what=f"tuning {name}").items():
            means[label] = {measure: measured.mean(measure) for measure in METRICS}
        tried = [Trial(number, settings, means[label]) for label, settings in labelled.items()]
        best = max(tried, key=lambda trial: round(trial.metrics[metric], 12)).settings
        trials += tried
    return best, trials
