"""The routes that write. Each replies only after its commit, and may be sent again."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import FailFast, Field

from cohits.ingest.fields import OPTIONAL_FIELDS
from cohits.options import Ids
from cohits.service.engine import Engine
from cohits.service.schemas import MAX_ARTICLES, MAX_VIEWS, Article, View
from cohits.tasks.options import ForgetReaders, HideArticles
from cohits.times import now

# Every write takes it, since one that ignored it would do for real what was only being tried.
DryRun = Annotated[bool, Query(description="Check the request and change nothing. Set it to false to write")]


class Hide(HideArticles):
    """Which articles to take off every list."""

    articles: Ids = Field(description="The articles' ids or URLs: at least one, unless this is a dry run")


def routes(engine: Engine) -> APIRouter:
    router, site = APIRouter(tags=["Writes"]), engine.site

    @router.post("/views")
    async def post_views(
        views: Annotated[list[View], FailFast(), Body(min_length=1, max_length=MAX_VIEWS)], dry_run: DryRun = False
    ) -> dict[str, int]:
        """Record views, oldest first: all of them or none. One sent again with the same time counts once."""
        arrival = now()  # a microsecond apart, they keep their order
        rows = [view.row(moment) for moment, view in enumerate(views, arrival - len(views))]
        if dry_run:
            await run_in_threadpool(site.ingest, views=rows, dry_run=True)
            return {"checked": len(views)}
        await engine.add_views(rows)
        return {"accepted": len(views)}

    @router.post("/articles")
    def post_articles(
        articles: Annotated[list[Article], FailFast(), Body(min_length=1, max_length=MAX_ARTICLES)],
        dry_run: DryRun = False,
    ) -> dict[str, int]:
        """Add, edit or withdraw articles: all of them or none."""
        rows = [{"article_id": None} | article.model_dump(exclude_unset=True) for article in articles]
        # A column that is only guessed may be something else, and is then passed over. These are meant.
        named = {name: name for name in OPTIONAL_FIELDS if any(name in row for row in rows)}
        report = site.ingest(articles=rows, columns=named, dry_run=dry_run)
        if dry_run:
            return {"checked": len(rows)}
        engine.model.look()
        names = ("added", "changed", "unchanged", "withdrawn")
        return {name: getattr(report, f"articles_{name}") for name in names} | {"left_out": report.left_out.total()}

    @router.post("/hide")
    def hide(request: Hide, dry_run: DryRun = False) -> dict[str, bool | int]:
        """Take articles off every list at once, stored ones included, or undo that."""
        if request.articles or not dry_run:
            site.hide(**request.given(), dry_run=dry_run)
        return {"checked": len(request.articles)} if dry_run else {"hidden": not request.undo}

    @router.post("/forget")
    def forget(request: ForgetReaders, dry_run: DryRun = False) -> dict[str, int]:
        """Delete readers for good. Later views under their ids are accepted and dropped."""
        deleted = site.forget(request.users, dry_run=dry_run or request.dry_run)
        engine.model.hurry()
        return {"deleted": deleted}

    return router
