"""What the blend practises on: parts of a log, with questions whose answers those parts do not hold."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cohits.evaluation.protocols.replay import Timeline
from cohits.evaluation.splits import Cases, sample
from cohits.graph.activity import ROBOT
from cohits.graph.arrays import Ints, Mask, row_indices, take_rows
from cohits.graph.model import Graph
from cohits.times import HOUR, NO_TIME

_CASES = 16_000
_VIEWS = 24_000  # cases of a log with times, which have one answer each
_FOLDS = 8
_EDGES = 12_000_000  # in all the graphs that are built


@dataclass(eq=False)
class Exercise:
    graph: Graph
    questions: list[tuple[Cases, Mask, float]]  # cases, the articles allowed, and how much each case counts


def exercises(graph: Graph, random: np.random.Generator) -> Iterator[Exercise]:
    """Past hours where the log's times tell what was read next, and otherwise hidden readers."""
    if graph.timed:
        log = Timeline(graph)
        asked = np.flatnonzero((log.earlier > 0) & (log.times != NO_TIME) & _human(graph)[graph.rows])
        if len(asked) >= len(graph.articles) / 50:
            return _past_hours(log, asked[np.argsort(log.times[asked], kind="stable")], random)
    return _hidden_readers(graph, random)


def _past_hours(log: Timeline, asked: Ints, random: np.random.Generator) -> Iterator[Exercise]:
    graph, times = log.graph, log.times[asked]
    rounds = int(np.clip(_EDGES // len(graph.articles), 6, 200))
    # Evenly spaced among the later views, so that busy hours count as much as they matter.
    starts = np.unique(np.linspace(len(asked) * 0.15, len(asked), rounds, endpoint=False).astype(int))
    for number, (start, limit) in enumerate(zip(starts, [*starts[1:], len(asked)], strict=True)):
        moment = int(times[start])
        end = min(limit, max(np.searchsorted(times, moment + HOUR), start + 30))
        # Half are the very next views, as the service meets them. The rest come later, as they do for a stored list.
        half, views = _VIEWS // rounds // 2, asked[start:end]
        cases = log.cases(np.concatenate([views[:half], sample(views[half:], half, random)]))
        past = graph.before(moment)
        allowed = graph.catalogue.available(moment) & (np.bincount(past.articles, minlength=graph.shape[1]) > 0)
        if number % 8 == 5:  # strip some articles of their views, so that the ranker learns what to make of a new one
            past = past.keep(random.random(graph.shape[1])[past.articles] > 1 / _FOLDS)
        yield Exercise(past, [(cases, allowed, 1.0)])


def _hidden_readers(graph: Graph, random: np.random.Generator) -> Iterator[Exercise]:
    """Each round hides some readers, and strips some articles of their views to make them new."""
    eligible = random.permutation(np.flatnonzero((graph.activity.reader_degrees >= 2) & _human(graph)))
    rounds = int(np.clip(_EDGES // (len(graph.articles) + 100 * graph.shape[1]), 3, _FOLDS))
    share = _CASES // rounds
    allowed = graph.catalogue.listed & (graph.activity.article_degrees > 0)
    turns = random.integers(_FOLDS, size=len(allowed))
    for number, fold in enumerate(np.array_split(eligible, max(rounds, 5))[:rounds]):
        if not len(hidden := sample(fold, share, random)):
            continue
        new = turns == number
        fresh = new[graph.articles]
        old = graph.keep(~fresh)
        # Now and then new articles compete with old ones. They always compete among themselves.
        source, offered = (graph, allowed) if number % 4 == 3 else (old, allowed & ~new)
        cut = hidden[np.diff(source.indptr)[hidden] >= 2]
        repeats = range(min(share // len(hidden), 4))
        questions = [(Cases.of(source, *_cut(source, cut, random)), offered, 1.0) for _ in repeats]
        edges = take_rows(graph.indptr, sample(np.intersect1d(graph.rows[fresh], old.rows), share // 2, random))[1]
        questions.append((Cases.of(graph, edges[~fresh[edges]], edges[fresh[edges]]), allowed & new, 0.5))
        yield Exercise(old.keep(~np.isin(old.rows, hidden, kind="table")), questions)


def _cut(graph: Graph, readers: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Split each reader's edges: most readers are cut to a few articles, and some keep nearly all."""
    indptr, edges = take_rows(graph.indptr, readers)
    owner, sizes = row_indices(indptr), np.diff(indptr)
    # Readers move on to later articles, but not so strictly that the ranker may count on it.
    published = graph.catalogue.published[graph.articles[edges]] * (random.random(len(readers)) < 0.25)[owner]
    edges = edges[np.lexsort((random.random(len(edges)), published, owner))]
    few = random.choice([1, 2, 2, 3, 5], len(readers))
    shown = np.where(random.random(len(readers)) < 0.6, few, sizes * 0.8).astype(int).clip(1, sizes - 1)
    known = np.arange(len(edges)) - indptr[owner] < shown[owner]
    return edges[known], edges[~known]


def _human(graph: Graph) -> Mask:
    return graph.activity.reader_degrees <= ROBOT
