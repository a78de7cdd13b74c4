"""The fitted method that answers, and the thread that replaces it as the store changes."""

import logging
import math
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from cohits.errors import InputError, StoreError
from cohits.graph.changed_readers import ChangedReaders
from cohits.graph.histories import Histories
from cohits.graph.stores.interface import Metadata
from cohits.scoring.blend.jit import compile_all
from cohits.scoring.placements.rules import OWN_METHODS, Placement
from cohits.service.background import Turns
from cohits.service.calibrator import Calibrator
from cohits.service.errors import log_failure
from cohits.site import Site
from cohits.tasks.lists import configured
from cohits.tasks.placements import saved
from cohits.tasks.question import Question
from cohits.tasks.recommend import Recommender
from cohits.tasks.similar import related_method

log = logging.getLogger("cohits")
RELATED = "related"  # in place of a method's name
_POLL_SECONDS = 1.0  # from the start of one look at the store to the next
_QUICK_SECONDS = 2.0


class Fitted(NamedTuple):
    """A recommender, and the readers whose views are newer than it. Only its method's own thread may ask for those."""

    recommender: Recommender
    changed: ChangedReaders

    @classmethod
    def of(cls, recommender: Recommender) -> Fitted:
        return cls(recommender, ChangedReaders(recommender.snapshot))


class Model:
    """The served method, which a thread fits again whenever the store has changed."""

    _state: tuple[Metadata, dict[str, Fitted]]
    _fitted_at: float

    def __init__(self, site: Site, method: str) -> None:
        self.site = site
        self.method = method
        self.remote = site.store.remote
        self.level_at = 0.0  # the model holds every write made before this time.monotonic()
        self.turns = Turns()  # for its fits, and for whoever writes what they take in
        self._hurried = False
        self._started_at = -math.inf  # of the fit that is under way
        self._stopped = False
        self._wake = threading.Event()
        compile_all()
        self._calibrator = Calibrator(site)
        self._fit(time.monotonic(), site.store.read.metadata())
        _answer_once(self.recommender(), Question(placement=Placement()), self._state[0])  # compiles the rules' loop
        self.fit_seconds = 0.0  # the first fit compiles and reads everything, so it says little of the next
        self._thread = threading.Thread(target=self._keep_fresh, name="cohits-model", daemon=True)
        self._thread.start()
        self._calibrator.start(lambda: self.recommender().snapshot, blend=method == "blend")

    def recommender(self, method: str | None = None) -> Recommender:
        return self.fitted(method).recommender

    def served(self) -> tuple[Recommender, Metadata]:
        """The served method, and metadata with which it answers without asking the store."""
        metadata, fitted = self._state
        return fitted[self.method].recommender, metadata

    def fitted(self, method: str | None = None) -> Fitted:
        """Any method but the served one is fitted on demand, to the same snapshot, and so can be slow to give."""
        (metadata, fitted), store = self._state, self.site.store
        name = method or self.method
        if name not in fitted:
            served, related = fitted[self.method].recommender, name == RELATED
            chosen = related_method("blend", metadata) if related else configured(name, metadata)
            fitted[name] = Fitted.of(Recommender(store, served.snapshot, chosen, whole=related, earlier=served))
        return fitted[name]

    @property
    def catching_up(self) -> bool:
        """Whether a fit is under way that may yet be quick."""
        return time.monotonic() - self._started_at < _QUICK_SECONDS

    def look(self) -> None:
        """Look at the store now, and not at the next second."""
        self._wake.set()

    def hurry(self) -> None:
        """Someone is waiting for the next fit."""
        self._hurried = True
        self._wake.set()

    def close(self) -> None:
        self._stopped = True
        self._wake.set()
        self._thread.join()
        self._calibrator.close()

    def _keep_fresh(self) -> None:
        failing, name = False, self.site.store.name
        while not self._stopped:
            started = time.monotonic()
            try:
                with self.turns.take():
                    self._check()
                if failing:
                    log.info("The model follows the store again")
                failing = False
            except Exception as error:
                if not failing and isinstance(error, StoreError):
                    log.error("cohits: %s cannot be read, so only the box is answered until it can", name)
                elif not failing:
                    log_failure("fitting the model", error)
                failing = True
            self._wake.wait(max(_POLL_SECONDS - (time.monotonic() - started), _POLL_SECONDS / 10))
            self._wake.clear()

    def _check(self) -> None:
        started, metadata, old = time.monotonic(), self.site.store.read.metadata(), self._state[0]
        if (metadata.stamp, saved.other_settings(metadata)) == (old.stamp, saved.other_settings(old)):
            if (metadata.settings, metadata.trials) != (old.settings, old.trials):  # which needs no new fit
                _warm_up_placements(self.recommender(), self.method, metadata)
            self._state = metadata, self._state[1]
            self.level_at, self._hurried = started, False
        elif (
            metadata.epoch != old.epoch
            or not self.recommender().snapshot.precedes(metadata)
            or started - self._fitted_at >= rest(self.fit_seconds, self._hurried)
        ):
            self._fit(started, metadata)

    def _fit(self, started: float, metadata: Metadata) -> None:
        self._hurried, self._started_at = False, started
        try:
            recommender = self.site.recommenders.of(self.method, whole=True, metadata=metadata)
            _warm_up(recommender, metadata)
            _warm_up_placements(recommender, self.method, metadata)
            self._state = metadata, {self.method: Fitted.of(recommender)}
            self.level_at = started
        finally:  # a fit that fails earns its rest too
            self._fitted_at, self._started_at = time.monotonic(), -math.inf
            self.fit_seconds = self._fitted_at - started


def rest(fit_seconds: float, hurried: bool) -> float:
    """The least pause after a fit. One that is slow gets half of the time, unless a request is waiting for the next."""
    return 0 if hurried or fit_seconds < _QUICK_SECONDS else fit_seconds


def other_method(question: Question, method: str, metadata: Metadata) -> str | None:
    """Return the method of the question's placement, if that is not `method` and may be slow to fit or to ask."""
    if question.placement is None or question.method is not None:
        return None
    own = saved.placement(metadata, question.placement).method
    return None if own == method or own in OWN_METHODS else own


def _warm_up(recommender: Recommender, metadata: Metadata) -> None:
    """Compile, and fill what is computed on first use, so that no request waits for it."""
    recommender.lists.scorer.prepare()
    _answer_once(recommender, Question(explain=True), metadata)


def _warm_up_placements(recommender: Recommender, method: str, metadata: Metadata) -> None:
    recommender.spent(metadata)
    for name in list(recommender.placements_used):
        with suppress(InputError):  # it has been removed
            if other_method(question := Question(placement=name), method, metadata) is None:
                recommender.arranger(question, metadata)


def _answer_once(recommender: Recommender, question: Question, metadata: Metadata) -> None:
    graph = recommender.graph
    histories = Histories.of([list(graph.catalogue.linking.values())[-2:], []], graph.activity.clock)
    recommender.answer([question] * 2, histories, metadata)
