"""Offline evaluation: which method suits a log, by how much, and whether the difference is significant."""

from typing import TYPE_CHECKING

from cohits.lazy import exports

if TYPE_CHECKING:
    from cohits.evaluation.results import Evaluation
    from cohits.evaluation.run import evaluate
    from cohits.evaluation.tuning import Grid
else:
    __getattr__ = exports(__name__, {"results": ("Evaluation",), "run": ("evaluate",), "tuning": ("Grid",)})

__all__ = ["Evaluation", "Grid", "evaluate"]
