"""Offline evaluation: which method suits a log, by how much, and whether the difference is significant."""

from cohits.evaluation.results import Evaluation
from cohits.evaluation.run import evaluate
from cohits.evaluation.tuning import Grid

__all__ = ["Evaluation", "Grid", "evaluate"]
