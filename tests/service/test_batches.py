"""The parts behind the routes: batches, histories and the pace of refitting."""

import asyncio
import threading
from contextlib import closing

import numpy as np
import pytest

import cohits
from cohits.errors import StoreUnavailableError
from cohits.graph.changed_readers import ChangedReaders
from cohits.service import batcher
from cohits.tasks.question import Question
from tests.service.helpers import view
from tests.support.logs import with_sample


def together(work, items):
    async def submit():
        with closing(batcher.Batcher(work)) as one:
            return await asyncio.gather(*map(one.submit, items), return_exceptions=True)

    return asyncio.run(submit())


def test_waiting_items_share_a_batch():
    assert together(lambda items: [len(items)] * len(items), range(batcher.MOST + 2))[-3:] == [batcher.MOST, 2, 2]


def test_a_bad_item_fails_alone():
    first, second, bad, last = together(lambda items: [12 // item for item in items], [1, 2, 0, 4])
    assert (first, second, type(bad), last) == (12, 6, ZeroDivisionError, 3)


def test_a_store_that_is_down_is_tried_once_for_the_batch():
    tries = []

    def work(items):
        tries.append(items)
        raise StoreUnavailableError

    assert [type(one) for one in together(work, [1, 2])] == [StoreUnavailableError] * 2
    assert tries == [[1, 2]]


def test_a_store_that_hangs_is_given_up_on(monkeypatch):
    monkeypatch.setattr(batcher, "PATIENCE_SECONDS", 0.05)
    [outcome] = together(lambda _: [threading.Event().wait(0.5)], [1])
    assert isinstance(outcome, StoreUnavailableError)


@pytest.mark.parametrize("max_views", [None, 300])
def test_histories_are_always_those_in_the_store(address, max_views):
    questions = [Question(user=f"reader-{n}") for n in range(40)]
    questions += [Question(user="kim"), Question(), Question(user="reader-3", read=("a1",)), Question(user="reader-50")]
    with cohits.open(address, max_views=max_views) as site:
        recommender = with_sample(site).recommenders.of("popular", whole=True)
        changed = ChangedReaders(recommender.snapshot)
        for change in (
            lambda: None,
            lambda: site.ingest(views=[view("reader-5", "a40", time="2025-07-01"), view("kim", "a1")]),
            lambda: site.ingest(views=[view("reader-6", "unknown")]),
            lambda: site.hide("a1"),
            lambda: site.forget("reader-7"),
            lambda: site.ingest(views=[view("reader-8", "a39")]),
        ):
            change()
            for some in (questions, questions[10:20]):
                ours, our_unknown = recommender.histories(
                    some, changed.up_to(site.store.read.metadata(), site.store.read)
                )
                stored, unknown = recommender.histories(some)
                np.testing.assert_equal(vars(ours), vars(stored))
                assert our_unknown == unknown
