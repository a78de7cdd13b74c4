"""Shorthands for the tests of this folder."""

from datetime import datetime

import pytest

from cohits.cli.spelling import with_flags
from cohits.errors import InputError
from cohits.ingest.inputs import read_inputs
from cohits.ingest.options import IngestOptions
from cohits.times import from_datetime


def at(text):
    return from_datetime(datetime.fromisoformat(text))


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


class Read:
    """All that a call yields. `pairs` maps (reader, article) to (times, untimed)."""

    def __init__(self, articles=None, views=None, **options):
        with read_inputs(articles, views, IngestOptions(**options)) as inputs:
            self.articles = [article for batch in inputs.article_batches() for article in batch]
            self.batches = list(inputs.view_batches())
        self.inputs, self.left_out, self.notes = inputs, inputs.left_out, inputs.notes
        self.public = {article.id: article for article in self.articles if not article.withdrawn}
        self.pairs = {
            (user, article): (times, untimed)
            for batch in self.batches
            for user, article, times, untimed in zip(
                batch.users, batch.articles, batch.times, batch.untimed, strict=True
            )
        }
        assert len(self.pairs) == sum(map(len, self.batches)) == inputs.pair_count


def refusal(articles=None, views=None, **options):
    """The refusal as the command line prints it."""
    with pytest.raises(InputError) as caught:
        Read(articles, views, **options)
    return with_flags(caught.value)
