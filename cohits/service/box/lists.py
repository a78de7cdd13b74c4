"""The lists of a page's boxes. They come from memory, and the store is asked only for what is newer than the model."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import orjson

from cohits.errors import StoreError, StoreUnavailableError
from cohits.graph.arrays import find
from cohits.graph.catalogue import Catalogue
from cohits.graph.histories import Histories
from cohits.graph.live import Visitor, read_histories
from cohits.graph.model import Graph
from cohits.graph.stores.interface import Metadata
from cohits.service.box.pages import Pages, link
from cohits.service.model import Model
from cohits.tasks.experiments.assignment import Slot
from cohits.tasks.placements import saved
from cohits.tasks.placements.answering import Asked, arrange, on_trial
from cohits.tasks.question import Question
from cohits.tasks.recommend import Recommender, length
from cohits.times import now

PATIENCE_SECONDS = 0.3  # for the store
_CACHED = 20_000


class Page(NamedTuple):
    """What one page asks for."""

    url: str
    reader: str | None  # whose stored history counts, if anyone's
    read: Sequence[str]  # in this visit, oldest first
    placements: Sequence[str]  # of its boxes, in order
    exclude: Sequence[str]  # what its other boxes show
    passed_over: Sequence[str] = ()
    visitor: str | None = None  # the id by which experiments assign them
    heard: bool = True  # whether what they do with the lists counts in experiments and trials


@dataclass(slots=True)
class Answer:
    article: str | None  # the page's, if it is known and on air
    lists: list[list[orjson.Fragment] | None] = field(default_factory=list)  # None where the box gets no list
    ids: list[str] = field(default_factory=list)  # of those lists
    slots: list[Slot] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)


class BoxLists:
    """It belongs to one thread."""

    def __init__(self, model: Model, note_shown: Callable[[Iterable[str]], None]) -> None:
        self._model, self._note_shown = model, note_shown
        self._asker = ThreadPoolExecutor(1, "cohits-box-store")
        self._asking: Future[object] | None = None
        self._last_read: tuple[Recommender, Metadata] | None = None
        self._follow(Pages(model.recommender().graph.catalogue))

    def close(self) -> None:
        self._asker.shutdown(wait=False, cancel_futures=True)

    def answer(self, pages: list[Page]) -> list[Answer]:
        recommender, metadata = self._current()
        catalogue, listed, clock = recommender.graph.catalogue, recommender.listed(metadata), now()
        if catalogue is not self.pages.catalogue:
            self._follow(Pages(catalogue, self.pages))
        columns, catalogued, published = catalogue.linking, catalogue.catalogued, catalogue.published

        @lru_cache(None)
        def on_air(article: str | None) -> bool:
            at = columns.get(article or "")
            return at is not None and bool(catalogued[at] and listed[at] and published[at] <= clock)

        answers = [Answer(article if on_air(article := self._article(page.url)) else None) for page in pages]
        visitors: list[Visitor] = [
            (page.reader, tuple(filter(on_air, (*page.read, answer.article or ""))))
            for page, answer in zip(pages, answers, strict=True)
        ]
        histories = self._histories(recommender, visitors)
        names = saved.names(metadata) if len(self.pages) else []
        # Box by box, since each leaves out what those before it show.
        for box in range(max(len(page.placements) for page in pages)):
            asking: dict[str, dict[int, Asked]] = {}  # by placement, and then by row
            for row, (page, answer) in enumerate(zip(pages, answers, strict=True)):
                if box >= len(page.placements):
                    continue
                answer.slots.append(slot := Slot.of(metadata, page.placements[box], page.visitor))
                if (name := slot.variant or slot.placement) in names:
                    # `related` is about the last of `read`, so an unknown page must not be about the one before.
                    read, exclude = visitors[row][1] if answer.article else (), (*page.exclude, *answer.shown)
                    asking.setdefault(name, {})[row] = Asked(read, exclude, page.passed_over)
                else:
                    answer.lists.append(None if names else [])
                    answer.ids.append("")
            for name, asked in asking.items():
                arranger = recommender.arranger(question := _question(name), metadata)
                theirs = histories.take(np.array(list(asked)))
                arranged = arrange(arranger, list(asked.values()), theirs, length(question, metadata))
                for row, shown, new in zip(asked, arranged.columns.tolist(), on_trial(arranger, arranged), strict=True):
                    self._add(answers[row], shown, new, metadata, heard=pages[row].heard)
        self._note_shown(article for answer in answers for article in answer.shown)
        return answers

    def _add(self, answer: Answer, columns: list[int], new: list[str], metadata: Metadata, *, heard: bool) -> None:
        """Add the list of the answer's last slot. Its id covers only what can be drawn."""
        ids, slot = self.pages.catalogue.ids, answer.slots[-1]
        drawn = {ids[at]: item for at in columns if at >= 0 and (item := self._item(at))}
        if not heard:
            slot, new = slot._replace(experiment=""), []
        answer.shown += [ids[at] for at in columns if at >= 0]
        answer.lists.append(list(drawn.values()))
        answer.ids.append(slot.list_id(metadata, list(drawn), new))

    def _follow(self, pages: Pages) -> None:
        self.pages, self._article = pages, lru_cache(_CACHED)(pages.article)
        self._item = lru_cache(_CACHED)(partial(_item, pages.catalogue))

    def _current(self) -> tuple[Recommender, Metadata]:
        """Return the model, and the newest metadata that can be had. The model needs no store to answer by it."""
        recommender, metadata = self._model.served()

        def read() -> Metadata:
            recommender.listed(current := self._model.site.store.read.metadata())
            recommender.spent(current)
            return current

        with suppress(StoreError):
            self._last_read = recommender, self._from_store(read)
        return self._last_read if self._last_read and self._last_read[0] is recommender else (recommender, metadata)

    def _histories(self, recommender: Recommender, visitors: list[Visitor]) -> Histories:
        graph = recommender.graph
        if any(reader for reader, _ in visitors):
            with suppress(StoreError):
                return self._from_store(lambda: read_histories(recommender.store.read, graph, visitors)[0])
            visitors = [(None, (*_held(graph, reader), *read)) for reader, read in visitors]
        return read_histories(None, graph, visitors)[0]

    def _from_store[T](self, read: Callable[[], T]) -> T:
        """A server may hang where a file cannot. Until it has answered one question, it gets no other."""
        if not self._model.remote:
            return read()
        if self._asking is None or self._asking.done():
            asking = self._asker.submit(read)
            self._asking = asking  # type: ignore[assignment]
            with suppress(TimeoutError):
                return asking.result(PATIENCE_SECONDS)
        raise StoreUnavailableError("the store is slow to answer")


@lru_cache(256)
def _question(placement: str) -> Question:
    return Question(placement=placement)


def _held(graph: Graph, reader: str | None) -> list[str]:
    """Return a reader's history as the model has it."""
    rows = find(graph.readers, [reader] if reader else [])
    return [graph.catalogue.ids[at] for at in graph.histories(rows[rows >= 0]).articles.tolist()]


def _item(catalogue: Catalogue, at: int) -> orjson.Fragment | None:
    """Return what a box draws of an article, as JSON, or None if there is nothing to link to."""
    article = catalogue.ids[at]
    if not (url := link(article, catalogue.urls[at])) or not catalogue.catalogued[at]:
        return None
    shown = catalogue.display(at)
    item = {
        "id": article,
        "url": url,
        "title": catalogue.titles[at],
        "image": shown.image,
        "section": shown.categories[0] if shown.categories else "",
        "author": shown.author,
        "tags": shown.tags,
        "published": shown.published,
    }
    return orjson.Fragment(orjson.dumps(item))
