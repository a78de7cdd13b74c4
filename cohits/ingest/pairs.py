"""Views are gathered by reader and article, in bounded memory however many there are."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from cohits.ingest import spool
from cohits.ingest.records import Views
from cohits.ingest.spool import Scratch, Spool
from cohits.times import NO_TIME

_READERS_SAMPLED = 500  # of each chunk, to find where to cut


def gather_pairs(views: Spool, scratch: Scratch) -> Iterator[pl.DataFrame]:
    """Frames of user, article, times and untimed, sorted by reader. `views` says which input each came from."""
    parts = [views] if views.bytes <= spool.MEMORY_BYTES else _split_by_reader(views, scratch)
    for part in parts:
        if frames := [frame for frame in part if frame.height]:
            yield _gather(pl.concat(frames))


def to_views(pairs: pl.DataFrame, samples: dict[str, str]) -> Views:
    # Slicing one flat list is several times faster than asking polars for a list of lists.
    flat = pairs["times"].explode(empty_as_null=False).to_list()
    ends = pairs["times"].list.len().cum_sum().to_list()
    times = [flat[start:end] for start, end in pairwise([0, *ends])]
    return Views(pairs["user"].to_list(), pairs["article"].to_list(), times, pairs["untimed"].to_list(), samples)


def _split_by_reader(views: Spool, scratch: Scratch) -> list[Spool]:
    """Ranges of readers, each of which fits in memory."""
    step = max(1, max(frame.height for frame in views) // _READERS_SAMPLED)
    sample = pl.Series([user for frame in views for user in frame["user"].gather_every(step)], dtype=pl.String).sort()
    count = 2 * views.bytes // spool.MEMORY_BYTES + 1
    cuts = sample.gather([len(sample) * part // count for part in range(1, count)])
    parts = [Spool(scratch, on_disk=True) for _ in range(count)]
    for frame in views:
        ranged = frame.with_columns(part=cuts.search_sorted(frame["user"]))
        for (part,), piece in ranged.partition_by("part", as_dict=True, include_key=False).items():
            parts[part].add(piece)
    return parts


def _gather(views: pl.DataFrame) -> pl.DataFrame:
    users, user_codes = _codes(views["user"])
    articles, article_codes = _codes(views["article"])
    pairs, pair_of = np.unique(user_codes * len(articles) + article_codes, return_inverse=True)

    untimed = np.zeros(len(pairs), np.int64)
    counts, inputs = views["untimed"].to_numpy(), views["input"].to_numpy()
    for number in np.unique(inputs[counts > 0]):
        own = inputs == number
        untimed = np.maximum(untimed, np.bincount(pair_of[own], counts[own], len(pairs)).astype(np.int64))

    timed = pl.DataFrame({"pair": pair_of, "time": views["time"]}).sort("pair", "time")
    pair, time = pl.col("pair"), pl.col("time")
    times = timed.group_by(pair, maintain_order=True).agg(time.filter((time != NO_TIME) & time.is_first_distinct()))
    user_at, article_at = np.divmod(pairs, len(articles))
    return pl.DataFrame(
        {"user": users[user_at], "article": articles[article_at], "times": times["time"], "untimed": untimed}
    )


def _codes(ids: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct ids in order, and each row's position among them."""
    distinct = ids.unique().sort()
    return distinct, ids.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)
