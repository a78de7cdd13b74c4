"""The fitted method that answers, and the thread that replaces it as the store changes."""

import logging
import threading
import time

from cohits.errors import StoreError
from cohits.graph.histories import Histories
from cohits.graph.stores.interface import Marker
from cohits.scoring.blend.jit import compile_all
from cohits.service.errors import log_failure
from cohits.service.histories import CurrentHistories
from cohits.site import Site
from cohits.tasks.lists import configured
from cohits.tasks.question import Question
from cohits.tasks.recommend import Recommender

log = logging.getLogger("cohits")
_POLL_SECONDS = 1.0
_FRESH_SECONDS = 55  # from a write to the answers of other readers


class Model:
    def __init__(self, site: Site, method: str) -> None:
        self.site = site
        self.method = method
        self.level_at = 0.0  # the model holds every write made before this time.monotonic()
        self._hurried = False
        self._stopped = False
        self._wake = threading.Event()
        compile_all()
        self._fit(time.monotonic(), site.store.read.marker())
        self.fit_seconds = 0.0  # the first fit compiles and reads everything, so it says little of the next
        self._thread = threading.Thread(target=self._keep_fresh, name="cohits-model", daemon=True)
        self._thread.start()

    def recommender(self, method: str | None = None) -> Recommender:
        return self.histories(method).recommender

    def histories(self, method: str | None = None) -> CurrentHistories:
        """Any method but the served one is fitted on demand, to the same snapshot, and so can be slow to give."""
        (marker, fitted), store = self._state, self.site.store
        name = method or self.method
        if name not in fitted:
            snapshot = fitted[self.method].recommender.snapshot
            fitted[name] = CurrentHistories(Recommender(store, snapshot, configured(name, marker), whole=False))
        return fitted[name]

    def hurry(self) -> None:
        """Someone is waiting for the next fit."""
        self._hurried = True
        self._wake.set()

    def close(self) -> None:
        self._stopped = True
        self._wake.set()
        self._thread.join()

    def _keep_fresh(self) -> None:
        failing, name = False, self.site.store.name
        while not self._stopped:
            try:
                self._check()
                if failing:
                    log.info("The model follows the store again")
                failing = False
            except Exception as error:
                if not failing and isinstance(error, StoreError):
                    log.error("cohits: %s cannot be read, so requests will fail until it can", name)
                elif not failing:
                    log_failure("fitting the model", error)
                failing = True
            self._wake.wait(_POLL_SECONDS)
            self._wake.clear()

    def _check(self) -> None:
        started, marker, old = time.monotonic(), self.site.store.read.marker(), self._state[0]
        if (marker.stamp, marker.settings) == (old.stamp, old.settings):
            self.level_at, self._hurried = started, False
        elif (
            marker.epoch != old.epoch
            or not self.recommender().snapshot.precedes(marker)
            or started - self._fitted_at >= rest(self.fit_seconds, self._hurried)
        ):
            self._fit(started, marker)

    def _fit(self, started: float, marker: Marker) -> None:
        self._hurried = False
        try:
            recommender = self.site.recommender(self.method, whole=True, marker=marker)
            _warm_up(recommender, marker)
            self._state = marker, {self.method: CurrentHistories(recommender)}
            self.level_at = started
        finally:  # a fit that fails earns its rest too
            self._fitted_at = time.monotonic()
            self.fit_seconds = self._fitted_at - started


def rest(fit_seconds: float, hurried: bool) -> float:
    """The pause after a fit. Fitting takes a tenth of the time, or up to half if it must to keep answers fresh."""
    if hurried:
        return fit_seconds
    return max(fit_seconds, min(9 * fit_seconds, _FRESH_SECONDS - 2 * fit_seconds))


def _warm_up(recommender: Recommender, marker: Marker) -> None:
    """Compile, and fill what is computed on first use, so that no request waits for it."""
    graph = recommender.graph
    histories = Histories.of([list(graph.catalogue.linking.values())[-2:], []], graph.activity.newest)
    recommender.answer([Question(explain=True)] * 2, histories, marker)
