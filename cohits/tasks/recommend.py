"""Answer questions from a snapshot. Histories, and what is hidden, are read from the store every time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cohits.errors import NotFoundError
from cohits.graph.arrays import Mask, find
from cohits.graph.histories import Histories
from cohits.graph.live import StoreHops, read_histories
from cohits.graph.matching import match
from cohits.graph.snapshot import Snapshot
from cohits.graph.stores.interface import Metadata, Store
from cohits.ingest.urls import is_url, url_key
from cohits.results import Basis, Recommendation, Recommendations
from cohits.scoring.method import Method, Reason
from cohits.tasks.lists import Lists, allowed
from cohits.tasks.question import Filters, Question


class Recommender:
    """With `whole`, the graph in memory answers the hops, as suits many readers. Without, the store does."""

    def __init__(
        self, store: Store, snapshot: Snapshot, method: Method, *, whole: bool, earlier: "Recommender | None" = None
    ) -> None:
        self.store = store
        self.snapshot = snapshot
        self.graph = snapshot.graph
        self.method = method
        # Where the graph leaves out old views, the store's hops would reach what the graph's do not.
        hops = None if whole or snapshot.trimmed else StoreHops(store, self.graph)
        self.lists: Lists = Lists(method, self.graph, hops, earlier.lists if earlier and whole else None)
        self._listed: tuple[object, Mask] = None, self.graph.catalogue.listed

    def recommend(self, question: Question, metadata: Metadata | None = None) -> Recommendations:
        [question] = questions = self.by_id([question])
        [answer] = self.answer(questions, self.histories(questions)[0], metadata or self.store.read.metadata())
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

    def allowed(self, filters: Filters, metadata: Metadata) -> Mask:
        (known, listed), state = self._listed, (metadata.store_id, metadata.removals)
        if known != state:
            if metadata.stamp != self.snapshot.stamp:
                removed = find(self.graph.catalogue.ids, self.store.read.article_ids(removed_only=True))
                listed = self.graph.catalogue.eligible.copy()
                listed[removed[removed >= 0]] = False
            self._listed = state, listed
        return allowed(self.graph, filters, listed)

    def answer(self, questions: Sequence[Question], histories: Histories, metadata: Metadata) -> list[Recommendations]:
        """Questions that differ only in their history and in what they exclude are scored together."""
        groups: dict[tuple[tuple[str, ...], int | None, int], list[int]] = {}
        for row, question in enumerate(questions):
            groups.setdefault((question.filters.categories, question.filters.max_age, question.k), []).append(row)
        answers: dict[int, Recommendations] = {}
        for rows in groups.values():
            some = histories.take(np.array(rows)) if len(groups) > 1 else histories
            mask = self.allowed(questions[rows[0]].filters, metadata)
            answers |= zip(rows, self._answer([questions[row] for row in rows], some, mask), strict=True)
        return [answers[row] for row in range(len(questions))]

    def _answer(self, questions: list[Question], histories: Histories, mask: Mask) -> Iterator[Recommendations]:
        catalogue, informed = self.graph.catalogue, self.lists.scorer.informed(histories)
        ids, titles, urls, known = catalogue.ids, catalogue.titles, catalogue.urls, catalogue.linking
        places = max(one.k + len(one.filters.exclude) for one in questions)
        columns, scores = (one.tolist() for one in self.lists.top(histories, places, mask, informed))
        for row, (question, personal) in enumerate(zip(questions, informed.tolist(), strict=True)):
            excluded = set(question.filters.exclude)
            found = zip(columns[row], scores[row], strict=True)
            chosen = [(at, score) for at, score in found if at >= 0 and ids[at] not in excluded][: question.k]
            items = [
                Recommendation(rank, ids[at], score, titles[at], urls[at], "history" if personal else self._basis(at))
                for rank, (at, score) in enumerate(chosen, 1)
            ]
            if question.explain:
                scorer = self.lists.scorer if personal else self.lists.for_everyone
                shown = np.array([at for at, _ in chosen], int)
                self._put_reasons(items, scorer.explain(histories.take(np.array([row])), shown, mask))
            basis = "history" if personal else items[0].basis if items else self._basis(None)
            yield Recommendations(items, basis, [one for one in question.read if one not in known])

    def _basis(self, article: int | None) -> Basis:
        """Of the list for everyone."""
        if article is not None and not self.graph.activity.article_degrees[article]:
            return "newest"
        return "trending" if self.lists.scorer.trends and self.graph.timed else "popular"

    def _put_reasons(self, items: list[Recommendation], why: list[list[Reason]]) -> None:
        from cohits.tasks.reasons import in_words

        by_terms = [item.article_id for item, some in zip(items, why, strict=True) if any(one.terms for one in some)]
        texts = {one.id: f"{one.title} {one.lead} {one.text}" for one in self.store.read.articles(by_terms)}
        for item, reasons in zip(items, why, strict=True):
            item.reasons = tuple(in_words(one, self.graph.catalogue, texts.get(item.article_id, "")) for one in reasons)


def check_known(question: Question, answer: Recommendations) -> None:
    if question.read and question.user is None and len(answer.unknown) == len(question.read):
        shown = ", ".join(repr(one[:100]) for one in question.read[:3])
        raise NotFoundError(f"the store has no article {shown}{' or any of the rest' * (len(question.read) > 3)}")
