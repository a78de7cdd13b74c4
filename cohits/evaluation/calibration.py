"""Fit the blend's ranker to a site's own log, and keep the new weights only if they do no worse."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cohits.evaluation.training_folds import Exercise, exercises
from cohits.graph.arrays import Floats, Ints, Mask
from cohits.graph.model import Graph
from cohits.progress import track
from cohits.scoring.blend import Blend, features
from cohits.scoring.blend.jit import compile_all
from cohits.scoring.blend.ranker import Ranker, fit
from cohits.scoring.method import Method
from cohits.times import DAY, now

FEWEST_EDGES = 2_000  # below this, noise would outweigh what there is to learn
_FEWEST_CASES = 300
_GROWTH = 1.5
_AGE = 7 * DAY


def due(graph: Graph, record: dict[str, Any] | None) -> bool:
    """At first, then when the log has grown or shrunk by half, or moved on by a week."""
    edges = int(graph.activity.article_degrees.sum())
    if edges < FEWEST_EDGES:
        return False
    if record is None or record["features"] != list(features.NAMES):
        return True
    return not 1 / _GROWTH < edges / record["edges"] < _GROWTH or abs(graph.activity.clock - record["newest"]) >= _AGE


def prepared(method: Method, graph: Graph, seed: int = 0) -> Method:
    """The method as it would stand after calibrating itself on this graph alone. Only the blend does."""
    if not isinstance(method, Blend):
        return method
    fresh = replace(method, weights=None)
    return replace(fresh, weights=calibrate(fresh, graph, seed)[0]) if due(graph, None) else fresh


def calibrate(blend: Any, graph: Graph, seed: int = 0) -> tuple[dict[str, Any] | None, dict[str, Any]]:
    """The weights to use from now on, and a record of how they and the old ones did on held-out readers."""
    compile_all()
    random = np.random.default_rng(seed)
    record: dict[str, Any] = {"at": now(), "edges": len(graph.articles), "newest": graph.activity.clock}
    record |= {"features": list(features.NAMES), "adopted": False}
    parts = [part for one in track(exercises(graph, random), "Calibrating") for part in _shortlists(blend, one)]
    if sum(len(part[0]) for part in parts) < _FEWEST_CASES:
        return blend.weights, record
    readers, found, filled, hits, worth = map(np.concatenate, zip(*parts, strict=True))
    del parts
    held_out = (random.random(graph.shape[0]) < 0.15)[readers]
    # A reader with many answers counts for more, but not in proportion.
    targets = hits * (worth / hits.sum(axis=1) ** 0.35)[:, None]
    fitted = fit(found[~held_out], filled[~held_out], targets[~held_out], random)
    for name, ranker in (("old", Ranker.of(blend.weights, timed=graph.timed)), ("new", fitted)):
        record[name] = _ndcg(ranker, found[held_out], filled[held_out], hits[held_out], worth[held_out])
    record["adopted"] = bool(held_out.any() and record["new"] >= record["old"])
    return (fitted.saved(timed=graph.timed) if record["adopted"] else blend.weights), record


def _shortlists(blend: Blend, exercise: Exercise) -> Iterator[tuple[Ints, Floats, Mask, Mask, Floats]]:
    """The cases whose shortlist holds an answer: the others teach the ranker nothing."""
    scorer = blend.fit(exercise.graph)
    for cases, allowed, worth in exercise.questions:
        if len(cases.readers):
            columns, found = scorer.shortlists(cases.histories, allowed)
            rows = np.repeat(np.arange(len(columns)), columns.shape[1])
            hits = (cases.targets[rows, columns.clip(0).ravel()].reshape(columns.shape) > 0) & (columns >= 0)
            useful = hits.any(axis=1)
            yield cases.readers[useful], found[useful], columns[useful] >= 0, hits[useful], np.full(useful.sum(), worth)


def _ndcg(ranker: Ranker, found: Floats, filled: Mask, hits: Mask, worth: Floats) -> float:
    order = np.argsort(-np.where(filled, ranker.score(found), -np.inf), axis=1, kind="stable")[:, :10]
    discounts = 1 / np.log2(np.arange(2, 12))
    ideal = np.cumsum(discounts)[np.minimum(hits.sum(axis=1), 10) - 1]
    return float(np.take_along_axis(hits, order, axis=1) @ discounts / ideal @ worth / max(worth.sum(), 1e-9))
