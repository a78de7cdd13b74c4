"""The routes that write. Each replies only after its commit, and may be sent again."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import FailFast

from cohits.service.engine import Engine
from cohits.service.schemas import MAX_ARTICLES, MAX_VIEWS, Article, View
from cohits.tasks.options import ForgetReaders, HideArticles
from cohits.times import now


def routes(engine: Engine) -> APIRouter:
    router, site = APIRouter(tags=["Writes"]), engine.site

    @router.post("/views")
    async def post_views(
        views: Annotated[list[View], FailFast(), Body(min_length=1, max_length=MAX_VIEWS)],
    ) -> dict[str, int]:
        """Record views, oldest first: all of them or none. One sent again with the same time counts once."""
        arrival = now()  # a microsecond apart, they keep their order
        await engine.add_views([view.row(moment) for moment, view in enumerate(views, arrival - len(views))])
        return {"accepted": len(views)}

    @router.post("/articles")
    def post_articles(
        articles: Annotated[list[Article], FailFast(), Body(min_length=1, max_length=MAX_ARTICLES)],
    ) -> dict[str, int]:
        """Add, edit or withdraw articles: all of them or none."""
        rows = [{"article_id": None} | article.model_dump(exclude_unset=True) for article in articles]
        report = site.ingest(articles=rows)
        names = ("added", "changed", "unchanged", "withdrawn")
        return {name: getattr(report, f"articles_{name}") for name in names} | {"left_out": report.left_out.total()}

    @router.post("/hide")
    def hide(request: HideArticles) -> dict[str, bool]:
        """Take articles off every list at once, stored ones included, or undo that."""
        site.hide(**request.given())
        return {"hidden": not request.undo}

    @router.post("/forget")
    def forget(request: ForgetReaders) -> dict[str, int]:
        """Delete readers for good. Later views under their ids are accepted and dropped."""
        deleted = site.forget(**request.given())
        engine.model.hurry()
        return {"deleted": deleted}

    return router
