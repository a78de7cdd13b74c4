"""What every request gets on its way out: a reply even if it failed, safe headers, and a place in the metrics."""

from time import perf_counter
from typing import Any

import orjson
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cohits.service.errors import response_to
from cohits.service.metrics import Metrics

_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY")]


def as_json(value: Any) -> Response:
    """FastAPI would check the value against its model and copy it first, which takes longer than ranking."""
    return Response(orjson.dumps(value), media_type="application/json")


class Replies:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app = app
        self.metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = perf_counter(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            await self.app(scope, receive, sending)
        except Exception as error:  # left to the server, its message would be logged
            response = response_to(error)
            if not status:
                await response(scope, receive, sending)
        self.metrics.observe(scope["path"], status, perf_counter() - started)
