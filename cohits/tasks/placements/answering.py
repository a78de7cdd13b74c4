"""Answering questions that name a placement."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cohits.graph.arrays import Ints
from cohits.graph.catalogue import Catalogue
from cohits.graph.histories import Histories
from cohits.results import Basis, Recommendation, Recommendations
from cohits.scoring.baselines import SameForAll
from cohits.scoring.blend.related import RelatedScorer
from cohits.scoring.method import Reason
from cohits.scoring.placements.arranging import Arranged, Arranger
from cohits.scoring.placements.methods import Latest
from cohits.tasks.question import Question

_PINNED = Reason("pinned", sentence="chosen by the editors")
_TRIED = Reason("trial", sentence="new, and on the subject of the last article read")
PutReasons = Callable[[list[Recommendation], list[list[Reason]]], None]


class Asked(NamedTuple):
    """The part of a question that differs between the visitors of one placement."""

    read: Sequence[str]
    exclude: Sequence[str]
    passed_over: Sequence[str]


def arrange(arranger: Arranger, questions: Sequence[Question | Asked], histories: Histories, k: int) -> Arranged:
    """Return each question's list, as columns."""
    catalogue = arranger.scorer.graph.catalogue
    known = catalogue.linking
    excluded = [[known[name] for name in question.exclude if name in known] for question in questions]
    passed_over = [[known[name] for name in question.passed_over if name in known] for question in questions]
    subjects = subjects_of(questions, catalogue)
    return arranger.top(histories, k, subjects=subjects, excluded=excluded, passed_over=passed_over)


def on_trial(arranger: Arranger, arranged: Arranged) -> list[list[str]]:
    """Return the ids of each list's new articles, on a site that tries them out."""
    lists: list[list[str]] = [[] for _ in range(len(arranged.columns))]
    if arranger.trials and len(ids := arranger.scorer.graph.catalogue.ids):
        rows, places = np.nonzero(arranger.trials.new[arranged.columns] & (arranged.columns >= 0))
        for row, at in zip(rows.tolist(), arranged.columns[rows, places].tolist(), strict=True):
            lists[row].append(ids[at])
    return lists


def answers(
    arranger: Arranger, questions: Sequence[Question], histories: Histories, *, k: int, put_reasons: PutReasons
) -> Iterator[Recommendations]:
    """Answer questions that differ only in their history, and in what they exclude and have passed over."""
    scorer, graph = arranger.scorer, arranger.scorer.graph
    catalogue, viewed = graph.catalogue, graph.activity.article_degrees
    ids, titles, urls, known, display = (
        catalogue.ids,
        catalogue.titles,
        catalogue.urls,
        catalogue.linking,
        catalogue.display,
    )
    subjects, arranged = subjects_of(questions, catalogue), arrange(arranger, questions, histories, k)

    trending: Basis = "trending" if graph.timed else "popular"
    for_everyone: Basis = "newest" if isinstance(scorer, Latest) else trending
    if isinstance(scorer, SameForAll):
        for_everyone = scorer.kind
    if isinstance(scorer, SameForAll | Latest):
        informed = np.zeros(len(questions), bool)
    else:
        informed = subjects >= 0 if isinstance(scorer, RelatedScorer) else scorer.informed(histories)
    bases = np.where(informed[:, None] & ~arranged.filled, 0, 1 + (viewed[arranged.columns] == 0 if len(viewed) else 0))
    names: tuple[Basis, ...] = "history", for_everyone, "newest"

    new = on_trial(arranger, arranged)
    rows = zip(questions, *(array.tolist() for array in (*arranged[:3], bases)), strict=True)
    for row, (question, *entries) in enumerate(rows):
        items = [
            Recommendation(rank, ids[at], score, titles[at], urls[at], names[basis], (), *display(at), pinned)
            for rank, (at, score, pinned, basis) in enumerate(zip(*entries, strict=True), 1)
            if at >= 0
        ]
        if question.explain:
            history = histories.take(np.array([row]))
            if isinstance(scorer, RelatedScorer):
                history = Histories.of([subjects[row : row + 1].clip(0)], graph.activity.clock)
            shown = slice(len(items))
            put_reasons(items, _reasons(arranger, history, *(array[row, shown] for array in arranged)))
        ranked = next((item.basis for item in items if not item.pinned), for_everyone)
        basis = "history" if any(item.basis == "history" for item in items) else ranked
        answer = Recommendations(items, basis, [name for name in question.read if name not in known])
        if arranger.trials:
            answer.on_trial = new[row]
        yield answer


def subjects_of(questions: Sequence[Question | Asked], catalogue: Catalogue) -> Ints:
    """Return the column of the article that each question's visitor is reading, or -1."""
    return np.array([catalogue.linking.get(question.read[-1], -1) if question.read else -1 for question in questions])


def _reasons(arranger: Arranger, history: Histories, *arranged: np.ndarray) -> list[list[Reason]]:
    columns, _, pinned, filled, tried = arranged
    why = {column: [_PINNED] for column in columns[pinned].tolist()}
    why |= {column: [_TRIED] for column in columns[tried].tolist()}
    nobody = Histories.of([[]], arranger.blend.graph.activity.clock)
    for scorer, asker, these in (
        (arranger.scorer, history, ~pinned & ~filled & ~tried),
        (arranger.blend, nobody, filled),
    ):
        if these.any():
            why |= zip(columns[these].tolist(), scorer.explain(asker, columns[these], arranger.allowed), strict=True)
    return [why[column] for column in columns.tolist()]
