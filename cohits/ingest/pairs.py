"""Views are gathered by reader and article, in bounded memory however many there are."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from cohits.ingest import spool
from cohits.ingest.records import Views
from cohits.ingest.spool import Spool
from cohits.scratch import Scratch
from cohits.times import NO_TIME

_READERS_SAMPLED = 500  # of each chunk, to find where to cut


class _Gathered(NamedTuple):
    pairs: pl.DataFrame  # user, article, timed (its number of distinct times) and untimed
    times: pl.DataFrame  # the distinct times, one pair after another
    repeats: pl.DataFrame  # pair (its row in `pairs`), time and more


class Pairs:
    """Holds checked views with each pair of reader and article once, sorted by reader."""

    def __init__(self, views: Spool, scratch: Scratch) -> None:
        """`views` has the columns user, article, time, untimed and input (its number). See also `_repeats`."""
        self.pair_count = self.view_count = 0
        self._pairs, self._times, self._repeats = Spool(scratch), Spool(scratch), Spool(scratch)
        for part in [views] if views.bytes <= spool.MEMORY_BYTES else _split_by_reader(views, scratch):
            if frames := [frame for frame in part if frame.height]:
                pairs, times, repeats = _gather(pl.concat(frames, how="diagonal"))
                self._pairs.add(pairs)
                self._times.add(times)
                self._repeats.add(repeats)
                self.pair_count += pairs.height
                self.view_count += times.height + int(pairs["untimed"].sum()) + int(repeats["more"].sum())

    def batches(self, size: int) -> Iterator[Views]:
        """Yield the views in batches of at most `size` pairs."""
        for pairs, times, repeats in zip(self._pairs, self._times, self._repeats, strict=True):
            first_time = 0
            for start in range(0, pairs.height, size):
                batch = pairs.slice(start, size)
                ends = batch["timed"].cum_sum().to_list()
                flat_times = times["time"].slice(first_time, ends[-1]).to_list()
                first_time += ends[-1]
                times_by_pair = [flat_times[low:high] for low, high in pairwise([0, *ends])]
                views = Views(
                    users=batch["user"].to_list(),
                    articles=batch["article"].to_list(),
                    times=times_by_pair,
                    untimed=batch["untimed"].to_list(),
                )
                low, high = np.searchsorted(repeats["pair"].to_numpy(), [start, start + size])
                for pair, time, more in repeats[low:high].iter_rows():
                    views.repeats.setdefault((views.users[pair - start], views.articles[pair - start]), {})[time] = more
                yield views


def _split_by_reader(views: Spool, scratch: Scratch) -> list[Spool]:
    """Split the views into ranges of readers, each of which fits in memory."""
    step = max(1, views.longest // _READERS_SAMPLED)
    sample = pl.Series([user for frame in views for user in frame["user"].gather_every(step)], dtype=pl.String).sort()
    count = 2 * views.bytes // spool.MEMORY_BYTES + 1
    cuts = sample.gather([len(sample) * part // count for part in range(1, count)])
    parts = [Spool(scratch, on_disk=True) for _ in range(count)]
    for frame in views:
        ranged = frame.with_columns(part=cuts.search_sorted(frame["user"]))
        for (part,), piece in ranged.partition_by("part", as_dict=True, include_key=False).items():
            parts[part].add(piece)
    return parts


def _gather(views: pl.DataFrame) -> _Gathered:
    """Group views by reader and article. It works on integer codes, which sort much faster than ids."""
    users, user_codes = _codes(views["user"])
    articles, article_codes = _codes(views["article"])
    pairs, pair_of = np.unique(user_codes * len(articles) + article_codes, return_inverse=True)

    untimed = np.zeros(len(pairs), np.int64)  # added up within an input, and the largest across inputs
    counts, inputs = views["untimed"].to_numpy(), views["input"].to_numpy()
    for number in np.unique(inputs[counts > 0]):
        in_input = inputs == number
        untimed = np.maximum(untimed, np.bincount(pair_of[in_input], counts[in_input], len(pairs)).astype(np.int64))

    times = views["time"].to_numpy()
    timed = times != NO_TIME
    moments, moment_of = np.unique(times[timed], return_inverse=True)
    pair_and_moment = np.sort(pair_of[timed] * len(moments) + moment_of)
    pair_indices, moment_indices = np.divmod(pair_and_moment[np.diff(pair_and_moment, prepend=-1) > 0], len(moments))

    user_indices, article_indices = np.divmod(pairs, len(articles))
    timed_counts = np.bincount(pair_indices, minlength=len(pairs))
    columns = {
        "user": users[user_indices],
        "article": articles[article_indices],
        "timed": timed_counts,
        "untimed": untimed,
    }
    return _Gathered(
        pairs=pl.DataFrame(columns),
        times=pl.DataFrame({"time": moments[moment_indices]}),
        repeats=_repeats(views, pair_of),
    )


def _repeats(views: pl.DataFrame, pair_of: np.ndarray) -> pl.DataFrame:
    """Count the views beyond the first at each time, from the columns `dated`, `row` and `file` if there are any.

    `pair_of`, of shape (views,), is the index of each view's pair.

    Rows of one file that differ, say by device, add up. Files may overlap, so among them the largest count stands.
    """
    if "dated" not in views:
        return pl.DataFrame(schema=dict.fromkeys(("pair", "time", "more"), pl.Int64))
    counted = views.select("time", "dated", "row", "file", pair=pair_of).filter(pl.col("dated") > 0).unique()
    by_file = counted.group_by("pair", "time", "file").agg(pl.col("dated").sum())
    largest = by_file.group_by("pair", "time").agg(more=pl.col("dated").max() - 1)
    return largest.filter(pl.col("more") > 0).sort("pair", "time")


def _codes(ids: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """Return the distinct ids in order, and each row's index among them, of shape (rows,)."""
    distinct = ids.unique().sort()
    return distinct, ids.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)
