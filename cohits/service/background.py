"""Threads that use the store now and then, and that nobody has to wait for."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cohits.errors import CohitsError
from cohits.graph.stores.interface import Store
from cohits.service.errors import log_failure
from cohits.site import Site

log = logging.getLogger("cohits")
_AFTER_A_BUG_SECONDS = 300.0
_TURN_SECONDS = 0.75


class Background:
    """Runs steps in threads until it is closed. One step at a time has the store."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._stopped, self._using_store = threading.Event(), threading.Lock()

    def repeat(self, step: Callable[[], float], *, doing: str) -> None:
        """Run `step` at once, and again after each pause that it returns, in seconds."""
        threading.Thread(target=self._run, args=(step, doing), name=f"cohits: {doing}", daemon=True).start()

    @contextmanager
    def store(self) -> Iterator[Store]:
        with self._using_store:
            if self._stopped.is_set():
                raise _Closed
            yield self._site.store

    def pause(self, seconds: float) -> None:
        """Wait within a step, which ends here if this is closed meanwhile."""
        if self._stopped.wait(seconds):
            raise _Closed

    def close(self) -> None:
        """Wait for a write, but not for a request, whose answer is then dropped."""
        with self._using_store:
            self._stopped.set()

    def _run(self, step: Callable[[], float], doing: str) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            try:
                pause = step()
            except Exception as error:
                if not self._stopped.is_set():
                    log_failure(doing, error)
                pause = _AFTER_A_BUG_SECONDS


class _Closed(Exception):
    """Ends a step that was under way at `close`."""


class Turns:
    """Lets heavy jobs run one after the other. Two at once leave requests too little of the interpreter."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    @contextmanager
    def take(self) -> Iterator[None]:
        """A job that is slow, or that hangs, holds up another only briefly."""
        taken = self._lock.acquire(timeout=_TURN_SECONDS)
        try:
            yield
        finally:
            if taken:
                self._lock.release()


class Trouble:
    """Logs a lasting problem when it starts, changes or ends, and not at every attempt."""

    def __init__(self, *, ended: str) -> None:
        self._ended, self._current = ended, ""

    def report(self, message: str) -> None:
        if message != self._current:
            log.warning("%s", message)
        self._current = message

    def clear(self) -> None:
        if self._current:
            log.info("%s", self._ended)
        self._current = ""


def cause(error: CohitsError) -> str:
    """Return an error without its advice, which names the options of ingest."""
    return error.cause.spelled(lambda option: option.name)
