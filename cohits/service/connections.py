"""Limits on a connection, which uvicorn lacks: the size of a request's head, and how long a client may stall."""

import asyncio
import sys
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from cohits.service.errors import refusal
from cohits.service.whole_replies import WholeReplies

MAX_HEAD_BYTES = 128 * 2**10
HEAD_SECONDS = 10.0  # from connecting, or from the last reply, to the end of the next request's headers
BODY_SECONDS = 30.0  # to send a request's body, and to take a reply
MAX_PIPELINED = 100  # requests sent ahead of their replies
_LOOK_SECONDS = 1.0
_MOST_CONNECTIONS = 10_000


def most_connections() -> int:
    """Files must be left over for the store."""
    if sys.platform == "win32":
        return 500
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return _MOST_CONNECTIONS if files < 0 else min(_MOST_CONNECTIONS, max(files // 2, files - 512))


class LimitedProtocol(HttpToolsProtocol):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._read_by = self.loop.time() + HEAD_SECONDS  # it counts while it is the client's turn to send
        self._write_by: float | None = None  # while the client takes nothing
        self._unanswered = 0  # requests that have arrived whole
        self._overhead = 0  # bytes since the head's start, or since the last bytes of a body

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._replies = WholeReplies(transport)
        super().connection_made(cast(asyncio.Transport, self._replies))
        self._timer = self.loop.call_later(_LOOK_SECONDS, self._look)
        if len(self.connections) > most_connections():
            # Whoever has kept us waiting longest makes room. If all the others are being answered, that is this one.
            waiting = (
                other for other in self.connections if isinstance(other, LimitedProtocol) and other._waited_for()
            )
            min(waiting, key=lambda other: other._read_by)._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        # In pieces, so that the parser never holds much more than the limit. A body's bytes reset the count.
        while data and not self.transport.is_closing():
            room = MAX_HEAD_BYTES - self._overhead
            if room <= 0:
                return self._refuse_head()
            piece, data = data[:room], data[room:]
            self._overhead += len(piece)
            super().data_received(bytes(piece))
            if len(self.pipeline) > MAX_PIPELINED:
                self._drop()

    def on_headers_complete(self) -> None:
        self._overhead, self._read_by = 0, self.loop.time() + BODY_SECONDS
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._overhead = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._overhead, self._read_by = 0, self.loop.time() + HEAD_SECONDS
        self._unanswered += 1
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._replies.flush()
        self._unanswered -= 1
        if self._unanswered >= 0:  # otherwise it was refused early, and the rest of its body is still due
            self._read_by = self.loop.time() + (BODY_SECONDS if self.pipeline else HEAD_SECONDS)
        super().on_response_complete()

    def pause_writing(self) -> None:
        self._write_by = self.loop.time() + BODY_SECONDS
        super().pause_writing()

    def resume_writing(self) -> None:
        self._write_by = None
        super().resume_writing()

    def _waited_for(self) -> bool:
        return self._unanswered <= 0

    def _look(self) -> None:
        """One timer for the connection's life costs less than one for each request."""
        clock = self.loop.time()
        if self.transport.is_closing():  # a close waits until the client has taken the last bytes
            self._write_by = self._write_by or clock + BODY_SECONDS
        deadline = self._write_by or (self._read_by if self._waited_for() else None)
        if deadline and clock > deadline:
            self._drop()
        else:
            self._timer = self.loop.call_later(_LOOK_SECONDS, self._look)

    def _refuse_head(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            message = f"a request's URL and headers may hold at most {MAX_HEAD_BYTES:,} bytes"
            response = refusal(431, message, {"connection": "close"})
            head = b"".join(b"%s: %s\r\n" % header for header in response.raw_headers)
            self.transport.write(b"HTTP/1.1 431 Request Header Fields Too Large\r\n%s\r\n%s" % (head, response.body))
        self.transport.close()

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()
