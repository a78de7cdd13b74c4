"""What the public routes do, without HTTP: who a visitor is, what of theirs counts, and forgetting them."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from cohits.errors import InputError, StoreUnavailableError
from cohits.graph.writing import experiments, visiting
from cohits.graph.writing.visiting import PageView
from cohits.ingest.robots import is_robot
from cohits.service.batcher import Batcher
from cohits.service.box.ids import Kind, ReaderTokens, Signer, VisitorId
from cohits.service.box.influence import RateLimit, Recent, Shares
from cohits.service.box.lists import Answer, BoxLists, Page
from cohits.service.box.recorder import Arrival, Forget, Join, Recorder
from cohits.service.box.requests import ForgetRequest, PageRequest, ReportRequest
from cohits.service.model import Model, other_method
from cohits.tasks.clicks import recording
from cohits.tasks.experiments.assignment import Slot
from cohits.tasks.placements import saved
from cohits.tasks.question import Question
from cohits.times import MINUTE, now

MOST_WAITING = 2_000  # pages that wait for their lists
_KINDS: dict[str, Kind] = {"visit": "visit", "lasting": "browser"}
_FORGET_SECONDS = 10
_GATHER_SECONDS, _SMALL_BATCH = 0.008, range(3, 30)  # a lone page waits for no other


class Caller(NamedTuple):
    """What a request's connection and headers say."""

    source: int  # a hash of its address
    agent: str
    private: bool  # it sent Global Privacy Control
    speculative: bool  # the page is only being prefetched or prerendered


class TooOftenError(Exception):
    """An address has used up a rate limit."""


class Visits:
    """It belongs to the event loop."""

    def __init__(self, model: Model, reader_key: str | None, note_shown: Callable[[Iterable[str]], None]) -> None:
        self.model = model
        self.outcomes = Counter[str]()  # of the views that browsers reported
        self._signer, self._tokens = Signer(visiting.secret(model.site.store)), ReaderTokens(reader_key)
        self._views, self._shares = RateLimit(burst=1_000, per_second=20), Shares()
        self._reports, self._clicks = RateLimit(burst=1_000, per_second=20), Recent[int]()
        # So that one address decides neither an experiment nor a new article's trial.
        self._counted_ids, self._heard_pages = Shares(at_once=20, one_in=1_000), Shares(at_once=30, one_in=200)
        self._forgets = RateLimit(burst=20, per_second=1 / 10)
        # A placement with a method of its own may be slow to fit, so it has a thread apart from the others.
        self.lists = BoxLists(model, note_shown), BoxLists(model, note_shown)
        self._batchers = [Batcher(lists.answer, self._pause) for lists in self.lists]
        self._waiting = [0, 0]
        self._slow: tuple[str, dict[str, bool]] = "", {}
        self.recorder = Recorder(model.site, self.outcomes, model.turns)

    async def page(self, request: PageRequest, caller: Caller) -> dict[str, Any]:
        """Return the page's lists and the visitor's renewed id, and record the view if it counts."""
        reader, problem = None, None
        if request.reader and not caller.private:
            try:
                reader = self._tokens.reader(request.reader)
            except InputError as error:
                problem = f"the reader's token is not accepted: {error}"
        kind = None if caller.private else _KINDS.get(request.storage)
        visitor = self._signer.read(request.id) if request.id and kind else None
        if reader and visitor and visitor.kind == "visit" and self._views.allows(caller.source):
            self.recorder.add(Join(visitor.reader, reader))
        if kind is None or (reader and kind == "visit"):  # the token stands in for a visit's id
            visitor = None
        elif visitor is None or visitor.kind != kind:
            visitor = self._new_id(kind, caller, visitor)
        # A visit's history is all in `read`.
        stored = reader or (visitor.reader if visitor and visitor.kind == "browser" else None)
        who = reader or (visitor.reader if visitor else None)
        heard = bool(request.placements) and self._heard_pages.allows(caller.source)
        answer = await self._answer(
            Page(
                request.url, stored, request.read, request.placements, request.exclude, request.passed_over, who, heard
            )
        )
        if request.view and not caller.speculative and answer.article not in request.read:
            viewer = who or VisitorId.new("visit", counted=False).reader  # one without an id is tied to no other view
            outcome = self._record(viewer, answer.article, caller, vouched=reader is not None, clicked=request.clicked)
            self.outcomes[outcome] += 1
        if who and not (answer.article or request.read) and any(slot.experiment for slot in answer.slots):
            self._arrive(who, caller)
        return {
            "id": visitor and self._signer.sign(visitor),
            "article": answer.article,
            "lists": answer.lists,
            "list_ids": answer.ids,
            "variants": [slot.variant for slot in answer.slots],
            "problem": problem,
        }

    def report(self, request: ReportRequest, caller: Caller) -> None:
        """Have a list counted as seen, or a click on it. A robot's is accepted and dropped."""
        if not self._reports.allows(caller.source):
            raise TooOftenError
        event = recording.checked(self.model.served()[1], request.list_id, request.clicked)
        if event and not is_robot(caller.agent):
            if not self.recorder.add(event):
                raise StoreUnavailableError("too many reports are waiting")
            if request.clicked and not request.remembered:  # without storage, only its address leads to its view
                self._clicks.put(hash((caller.source, request.clicked)), event.time)

    async def forget(self, request: ForgetRequest, caller: Caller) -> None:
        """Returns once the visitor's views are deleted."""
        if not self._forgets.allows(caller.source):
            raise TooOftenError
        visitors = [self._signer.read(signed, expired_too=True) for signed in request.ids]
        readers = [visitor.reader for visitor in visitors if visitor]
        if request.reader:
            try:
                readers.append(self._tokens.reader(request.reader))
            except InputError as error:
                raise InputError(f"the reader's token is not accepted: {error}") from None
        if not readers:
            raise InputError("there is no id that this service has issued, and no reader's token")
        if self.recorder.add(event := Forget(readers, Future())):
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.wrap_future(event.done), _FORGET_SECONDS)
                return self.model.hurry()
        raise StoreUnavailableError("the request cannot be carried out just now: send it again")

    def close(self) -> None:
        self.recorder.close()
        for batcher, lists in zip(self._batchers, self.lists, strict=True):
            batcher.close()
            lists.close()

    def _new_id(self, kind: Kind, caller: Caller, earlier: VisitorId | None) -> VisitorId:
        """A visitor who gets another kind of id, as on consent, stays on the same side of every experiment."""
        metadata, counted = self.model.served()[1], self._counted_ids.allows(caller.source)

        def sides(visitor: VisitorId) -> list[str | None]:
            return [Slot.of(metadata, name, visitor.reader).variant for name in experiments.running(metadata)]

        while True:
            visitor = VisitorId.new(kind, counted=counted)
            if earlier is None or sides(visitor) == sides(earlier):
                return visitor

    def _arrive(self, visitor: str, caller: Caller) -> None:
        if not caller.speculative and self._views.allows(caller.source) and not is_robot(caller.agent):
            self.recorder.add(Arrival(visitor, now()))

    def _record(
        self, viewer: str, article: str | None, caller: Caller, *, vouched: bool, clicked: Collection[str]
    ) -> str:
        """Record a view if it counts, and return what became of it."""
        if article is None:
            return "unknown page"
        if not self._views.allows(caller.source):
            return "rate limit"
        if is_robot(caller.agent):
            return "robot"
        if not vouched and not self._shares.allows(caller.source, article):
            return "address's share"
        prompted = article in clicked or now() - self._clicks.get(hash((caller.source, article)), 0) < MINUTE
        return "counted" if self.recorder.add(PageView(viewer, article, now(), prompted)) else "lost"

    async def _answer(self, page: Page) -> Answer:
        lane = any(map(self._is_slow, page.placements))
        if self._waiting[lane] >= MOST_WAITING:
            raise StoreUnavailableError("too many requests are waiting")
        self._waiting[lane] += 1
        try:
            return await self._batchers[lane].submit(page)
        finally:
            self._waiting[lane] -= 1

    def _is_slow(self, placement: str) -> bool:
        metadata = self.model.served()[1]
        if self._slow[0] != metadata.settings:
            questions = {name: Question(placement=name) for name in saved.names(metadata)}
            slow = {name: bool(other_method(one, self.model.method, metadata)) for name, one in questions.items()}
            slow |= {name: any(map(slow.get, split.variants)) for name, split in experiments.running(metadata).items()}
            self._slow = metadata.settings, slow
        return self._slow[1].get(placement, False)

    def _pause(self) -> float:
        """A batch costs as much as some dozens of pages, so small ones would leave no time for fits and writes."""
        return _GATHER_SECONDS if sum(self._waiting) in _SMALL_BATCH else 0
