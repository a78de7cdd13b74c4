"""SIGTERM and Ctrl-C unwind a command, so that transactions roll back and locks are freed."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_PATIENCE_SECONDS = 5.0


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


@contextmanager
def stoppable() -> Iterator[None]:
    ended, deadline = threading.Event(), None

    def again(number: int, seconds: float) -> None:
        if not ended.wait(seconds):
            os.kill(os.getpid(), number)

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal deadline
        waiting = _inside_the_driver(frame)
        deadline = (deadline or time.monotonic() + _PATIENCE_SECONDS) if waiting else None
        if deadline and time.monotonic() > deadline:
            os._exit(128 + number)  # the server does not answer, and the store is safe against a kill
        # It also comes again after the exception, which a finalizer may swallow.
        threading.Thread(target=again, args=(number, 0.003 if waiting else _PATIENCE_SECONDS), daemon=True).start()
        if not waiting:
            raise Stopped(number)

    previous = {number: signal.signal(number, stop) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    finally:
        ended.set()
        for number, handler in previous.items():
            signal.signal(number, handler)


def _inside_the_driver(frame: FrameType | None) -> bool:
    """An exception in the middle of an exchange with Neo4j leaves the connection half read, and the rollback fails."""
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module.startswith(("cohits.", "neo4j.")) and module != __name__:  # a signal can interrupt its own handler
            return module.startswith("neo4j.")
        frame = frame.f_back
    return False
