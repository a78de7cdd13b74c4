"""The routes behind the editors' page: finding articles and readers, and a subgraph to draw."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from cohits.explore.subgraph import Subgraph
from cohits.graph.catalogue import Catalogue
from cohits.options import MAX_K, Id
from cohits.service.engine import Engine
from cohits.service.schemas import Headline
from cohits.tasks.filters import Filters
from cohits.tasks.question import Question
from cohits.tasks.subgraph import subgraph_of
from cohits.times import to_datetime

Search = Annotated[str, Query(max_length=2_000)]
Limit = Annotated[int, Query(ge=1, le=MAX_K)]


def routes(engine: Engine) -> APIRouter:
    router, model, site = APIRouter(tags=["Editors"]), engine.model, engine.site

    @router.get("/articles")
    def search_articles(q: Search = "", limit: Limit = 30) -> list[Headline]:
        """The newest articles that may be shown and have each word of `q` in their id, title or categories."""
        recommender, words = model.recommender(), _folded(q).split()
        catalogue = recommender.graph.catalogue
        shown = np.flatnonzero(recommender.allowed(Filters(), site.store.read.metadata()))
        newest_first = shown[np.argsort(-catalogue.published[shown], kind="stable")].tolist()
        return _headlines(catalogue, islice((at for at in newest_first if _has(words, catalogue, at)), limit))

    @router.get("/readers")
    def search_readers(q: Search = "", limit: Limit = 30) -> list[str]:
        """The ids of readers that start with `q`."""
        readers = model.recommender().graph.readers
        start = bisect_left(readers, q)
        wanted = {q, *(reader for reader in readers[start : start + limit] if reader.startswith(q))}
        # The store has the last word: the model may lack a new reader, or still hold a forgotten one.
        edges = site.store.read.edges(list(wanted))
        return sorted({user for user, length in zip(edges.users, edges.lengths, strict=True) if length})[:limit]

    @router.get("/history")
    def history(user: Annotated[Id, Query()], limit: Limit = 30) -> list[Headline]:
        """The last articles that a reader opened, oldest first."""
        recommender = model.recommender()
        return _headlines(
            recommender.graph.catalogue, recommender.histories([Question(user=user)])[0][0][-limit:].tolist()
        )

    @router.get("/subgraph")
    def subgraph(ask: Annotated[Question, Query()]) -> Subgraph:
        """The part of a list's subgraph that is small enough to draw."""
        return subgraph_of(model.recommender(ask.method), ask).readable()

    return router


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _has(words: list[str], catalogue: Catalogue, at: int) -> bool:
    text = _folded(" ".join([catalogue.ids[at], catalogue.titles[at], *catalogue.categories[at]]))
    return all(word in text for word in words)


def _headlines(catalogue: Catalogue, columns: Iterable[int]) -> list[Headline]:
    return [
        Headline(
            catalogue.ids[at], catalogue.titles[at], catalogue.categories[at], to_datetime(catalogue.published[at])
        )
        for at in columns
    ]
