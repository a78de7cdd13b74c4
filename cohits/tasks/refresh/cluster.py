"""Scoring batches of readers on a Dask cluster, with the code that one process runs."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cohits.errors import CohitsError, MissingExtraError
from cohits.graph.arrays import Floats, Ints, Mask
from cohits.graph.histories import Histories
from cohits.tasks.lists import Lists

_WAIT_SECONDS = 60


class _Job(NamedTuple):
    """What every batch needs, and so is sent to the cluster only once."""

    lists: Lists
    k: int
    mask: Mask


def spread(
    address: str, lists: Lists, batches: Iterable[Histories], *, k: int, mask: Mask
) -> Iterator[tuple[Ints, Floats]]:
    """Score the batches on the scheduler's workers, and yield what `Lists.top` gives for each, in order."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise MissingExtraError("cluster") from error

    try:
        with Client(address, timeout=10, set_as_default=False) as client:
            # As a task, not as scattered data: the scheduler keeps it, so it outlives every worker that had it.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                shared = client.submit(_Job, lists, k=k, mask=mask, pure=False)
            running: deque[Any] = deque()
            for histories in batches:
                running.append(client.submit(_top, shared, histories, pure=False))
                if len(running) > 2 * sum(client.nthreads().values()):
                    yield _result(client, running.popleft())
            while running:
                yield _result(client, running.popleft())
    except (OSError, ValueError, KilledWorker) as error:
        raise CohitsError(f"the Dask cluster at {address} failed: {error}") from error


def _top(job: _Job, histories: Histories) -> tuple[Ints, Floats]:
    return job.lists.top(histories, job.k, job.mask)


def _result(client: Any, future: Any) -> tuple[Ints, Floats]:
    while True:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)  # with none left, fail and do not hang
        try:
            return future.result(timeout=10)
        except TimeoutError:
            continue
