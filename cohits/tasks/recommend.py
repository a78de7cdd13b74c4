"""Answer questions from a snapshot. Histories, and what is hidden, are read from the store every time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cohits.errors import NotFoundError
from cohits.graph.arrays import Ints, Mask, find
from cohits.graph.histories import Histories
from cohits.graph.live import StoreHops, read_histories
from cohits.graph.matching import match
from cohits.graph.snapshot import Snapshot
from cohits.graph.stores.interface import Marker, Store
from cohits.ingest.urls import is_url, url_key
from cohits.results import Basis, Recommendation, Recommendations
from cohits.scoring.method import Method
from cohits.tasks.lists import Lists, allowed
from cohits.tasks.question import Filters, Question


class Recommender:
    """With `whole`, it prepares the whole graph once for many readers. Without, the store expands each subgraph."""

    def __init__(self, store: Store, snapshot: Snapshot, method: Method, *, whole: bool) -> None:
        self.store = store
        self.snapshot = snapshot
        self.graph = snapshot.graph
        self.method = method
        self.lists = Lists(method, self.graph, None if whole else StoreHops(store, self.graph))
        self._listed: tuple[object, Mask] = None, self.graph.catalogue.listed

    def recommend(self, question: Question, marker: Marker | None = None) -> Recommendations:
        [question] = questions = self.by_id([question])
        [answer] = self.answer(questions, self.histories(questions)[0], marker or self.store.read.marker())
        check_known(question, answer)
        return answer

    def by_id(self, questions: Sequence[Question]) -> Sequence[Question]:
        """What was read, and what to leave out, may be named by URL."""
        known = self.graph.catalogue.linking
        named = (one for question in questions for one in (*question.read, *question.filters.exclude))
        if not (urls := {one for one in named if one not in known and is_url(one)}):
            return questions
        found = {url: url_key(url) for url in urls if url_key(url) in known} | match(self.store.read, urls)

        def ids(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(found.get(name, name) for name in names)

        return [
            replace(one, read=ids(one.read), filters=replace(one.filters, exclude=ids(one.filters.exclude)))
            for one in questions
        ]

    def histories(self, questions: Sequence[Question]) -> tuple[Histories, set[str]]:
        return read_histories(self.store.read, self.graph, [(one.user, one.read) for one in questions])

    def allowed(self, filters: Filters, marker: Marker) -> Mask:
        (known, listed), state = self._listed, (marker.store_id, marker.removals)
        if known != state:
            if marker.stamp != self.snapshot.stamp:
                removed = find(self.graph.catalogue.ids, self.store.read.article_ids(removed_only=True))
                listed = self.graph.catalogue.eligible.copy()
                listed[removed[removed >= 0]] = False
            self._listed = state, listed
        return allowed(self.graph, filters, listed)

    def answer(self, questions: Sequence[Question], histories: Histories, marker: Marker) -> list[Recommendations]:
        """Questions with the same filters and k are scored together."""
        groups: dict[tuple[Filters, int], list[int]] = {}
        for row, question in enumerate(questions):
            groups.setdefault((question.filters, question.k), []).append(row)
        catalogue, lengths = self.graph.catalogue, histories.lengths.tolist()
        ids, titles, urls, known = catalogue.ids, catalogue.titles, catalogue.urls, catalogue.linking
        for_everyone: Basis = "trending" if self.lists.scorer.trends and self.graph.timed else "popular"
        answers = {}
        for (filters, k), rows in groups.items():
            mask = self.allowed(filters, marker)
            columns, scores = self.lists.top(histories.take(np.array(rows)) if len(groups) > 1 else histories, k, mask)
            for row, chosen, values in zip(rows, columns.tolist(), scores.tolist(), strict=True):
                basis = "history" if lengths[row] else for_everyone
                items = [
                    Recommendation(rank, ids[at], score, titles[at], urls[at], basis)
                    for rank, at, score in zip(range(1, k + 1), chosen, values, strict=True)
                    if at >= 0
                ]
                if questions[row].explain:
                    self._explain(items, histories.take(np.array([row])), np.array(chosen[: len(items)], int), mask)
                answers[row] = Recommendations(items, basis, [one for one in questions[row].read if one not in known])
        return [answers[row] for row in range(len(questions))]

    def _explain(self, items: list[Recommendation], history: Histories, columns: Ints, mask: Mask) -> None:
        from cohits.tasks.reasons import in_words

        why = (self.lists.scorer if len(history[0]) else self.lists.without_history).explain(history, columns, mask)
        by_terms = [item.article_id for item, some in zip(items, why, strict=True) if any(one.terms for one in some)]
        texts = {one.id: f"{one.title} {one.lead} {one.text}" for one in self.store.read.articles(by_terms)}
        for item, reasons in zip(items, why, strict=True):
            item.reasons = tuple(in_words(one, self.graph.catalogue, texts.get(item.article_id, "")) for one in reasons)


def check_known(question: Question, answer: Recommendations) -> None:
    if question.read and question.user is None and answer.basis != "history":
        shown = ", ".join(repr(one[:100]) for one in question.read[:3])
        raise NotFoundError(f"the store has no article {shown}{' or any of the rest' * (len(question.read) > 3)}")
