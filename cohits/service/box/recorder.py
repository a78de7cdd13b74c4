"""The thread that writes what visitors do. No list waits for it, and it holds views while the store is down."""

import logging
import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from cohits.errors import StoreError
from cohits.graph.writing import arrivals, double_counting, visiting
from cohits.graph.writing.edit import Edit, edit
from cohits.graph.writing.forgotten import without_quotations
from cohits.graph.writing.visiting import PageView
from cohits.service.background import Trouble, Turns, cause
from cohits.service.errors import log_failure
from cohits.site import Site
from cohits.tasks.clicks import recording
from cohits.tasks.clicks.recording import Event

log = logging.getLogger("cohits")
MOST_WAITING = 500_000  # views; more are dropped
_MOST_REPORTS = 100_000  # which are larger, and must leave room for views
_EVERY_SECONDS, _RETRY_SECONDS, _CLOSE_SECONDS = 0.25, 2.0, 10.0
_AT_ONCE = 2_000


class Join(NamedTuple):
    visit: str
    reader: str


class Arrival(NamedTuple):
    reader: str
    time: int


class Forget(NamedTuple):
    readers: list[str]
    done: Future[None]


Waiting = PageView | Event | Arrival | Join | Forget


class Recorder:
    """Writes in the order of arrival, so a visit's views are in the store before it joins a reader or is forgotten."""

    def __init__(self, site: Site, outcomes: Counter[str], turns: Turns) -> None:
        self._site, self._outcomes, self._turns = site, outcomes, turns
        self.waiting: deque[Waiting] = deque()
        self._sampler, self._stopped = double_counting.Sampler(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="cohits-recorder", daemon=True)
        self._thread.start()

    def add(self, event: Waiting) -> bool:
        """Return False if there is no room for it."""
        if room := len(self.waiting) < (_MOST_REPORTS if type(event) is Event else MOST_WAITING):
            self.waiting.append(event)
        return room

    def close(self) -> None:
        """Write what is waiting, if the store will take it."""
        self._stopped.set()
        self._thread.join(_CLOSE_SECONDS)
        if self.waiting:
            log.error("cohits: the last %d views and clicks of the box could not be written", len(self.waiting))

    def _run(self) -> None:
        pause, stopping, trouble = _EVERY_SECONDS, False, Trouble(ended="The box's views are written again")
        while not stopping:
            stopping = self._stopped.wait(pause)
            try:
                with self._turns.take():
                    while self._write_some() == _AT_ONCE:
                        pass
                pause = _EVERY_SECONDS
                trouble.clear()
            except StoreError as error:
                trouble.report(f"The box's views wait in memory: {without_quotations(cause(error))}")
                pause = _RETRY_SECONDS

    def _write_some(self) -> int:
        """Write a batch, and return its size. After a StoreError it is still waiting, and writing it twice is safe."""
        events = [self.waiting.popleft() for _ in range(min(len(self.waiting), _AT_ONCE))]
        try:
            self._write(events)
        except StoreError:
            self.waiting.extendleft(reversed(events))
            raise
        except Exception as error:
            self._outcomes["lost"] += len(events)
            log_failure("recording the box's views", error)
        return len(events)

    def _write(self, events: list[Waiting]) -> None:
        def of(kind: type) -> list[Any]:
            return [event for event in events if type(event) is kind]

        def write(work: Callable[..., None], *arguments: object) -> None:
            edit(self._site.store, work, *arguments)

        views, reports = of(PageView), of(Event)
        if views or reports:
            write(_put, views, self._sampler.choose(views), reports)
        if arrived := of(Arrival):
            write(_put_arrivals, arrived)
        if joins := of(Join):
            write(visiting.join, dict(joins))
        if requests := of(Forget):
            write(visiting.forget, [reader for request in requests for reader in request.readers])
            for request in requests:
                if request.done.set_running_or_notify_cancel():
                    request.done.set_result(None)


def _put(current: Edit, views: list[PageView], samples: list[PageView], reports: list[Event]) -> None:
    if reports:
        recording.record(current, reports)
    if views:
        recording.put_views(current, views)
        double_counting.keep(current, samples)


def _put_arrivals(current: Edit, arrived: list[Arrival]) -> None:
    times: dict[str, list[int]] = {}
    for reader, time in arrived:
        times.setdefault(reader, []).append(time)
    arrivals.add(current.tx, current.metadata, times)
