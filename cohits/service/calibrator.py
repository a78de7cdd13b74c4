"""The thread that calibrates a site which only serves. The model picks up the result from the store."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from cohits.errors import StoreError
from cohits.graph.snapshot import Snapshot
from cohits.graph.writing.edit import Edit, edit
from cohits.service.errors import log_failure
from cohits.site import Site
from cohits.tasks.calibrate import calibrate_blend, fix_frequencies

_CHECK_SECONDS = 10.0
_RETRY_SECONDS = 3600.0


class Calibrator:
    def __init__(self, site: Site) -> None:
        """The frequencies are quick to count, and are saved at once so that the first model already has them."""
        self.site = site
        self._stopped, self._using_store = threading.Event(), threading.Lock()
        self._fixed_at = ""  # the stamp of the snapshot whose frequencies were last saved
        with suppress(StoreError):  # the model reports those
            self._check(site.snapshots.current(site.store.read.metadata()), blend=False)

    def start(self, snapshot: Callable[[], Snapshot], *, blend: bool) -> None:
        threading.Thread(target=self._run, args=(snapshot, blend), name="cohits-calibration", daemon=True).start()

    def close(self) -> None:
        """It does not wait for a calibration, which will then save nothing."""
        with self._using_store:
            self._stopped.set()

    def _run(self, snapshot: Callable[[], Snapshot], blend: bool) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            pause = _CHECK_SECONDS
            try:
                with suppress(StoreError):
                    self._check(snapshot(), blend=blend)
            except Exception as error:
                if not self._stopped.is_set():  # a process that is ending starts no more threads
                    log_failure("calibrating", error)
                pause = _RETRY_SECONDS

    def _check(self, snapshot: Snapshot, *, blend: bool) -> None:
        def write(work: Callable[..., Any], *arguments: object) -> None:
            def if_same_store(current: Edit) -> None:
                if snapshot.precedes(current.metadata):
                    work(current, *arguments)

            with self._using_store:
                if not self._stopped.is_set():
                    edit(self.site.store, if_same_store)

        with self._using_store:
            if self._stopped.is_set() or self.site.store.read_only:
                return
            metadata = self.site.store.read.metadata()
        if snapshot.stamp != self._fixed_at and fix_frequencies(snapshot.graph.catalogue, write):
            self._fixed_at = snapshot.stamp
        if blend:
            calibrate_blend(snapshot.graph, metadata, write)
