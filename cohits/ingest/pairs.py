"""Views are gathered by reader and article, in bounded memory however many there are."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from cohits.ingest import spool
from cohits.ingest.records import Views
from cohits.ingest.spool import Spool
from cohits.scratch import Scratch
from cohits.times import NO_TIME

_READERS_SAMPLED = 500  # of each chunk, to find where to cut


class Pairs:
    """Each pair of reader and article once, sorted by reader."""

    def __init__(self, views: Spool, scratch: Scratch) -> None:
        """`views` has the columns user, article, time, untimed, and the number of the input. See `_repeats`."""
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
        for pairs, times, repeats in zip(self._pairs, self._times, self._repeats, strict=True):
            first = 0
            for start in range(0, pairs.height, size):
                batch = pairs.slice(start, size)
                ends = batch["timed"].cum_sum().to_list()
                flat = times["time"].slice(first, ends[-1]).to_list()
                first += ends[-1]
                own_times = [flat[low:high] for low, high in pairwise([0, *ends])]
                views = Views(
                    batch["user"].to_list(), batch["article"].to_list(), own_times, batch["untimed"].to_list()
                )
                low, high = np.searchsorted(repeats["pair"].to_numpy(), [start, start + size])
                for pair, time, more in repeats[low:high].iter_rows():
                    views.repeats.setdefault((views.users[pair - start], views.articles[pair - start]), {})[time] = more
                yield views


def _split_by_reader(views: Spool, scratch: Scratch) -> list[Spool]:
    """Ranges of readers, each of which fits in memory."""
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


def _gather(views: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The pairs, their distinct times one pair after another, and their repeats. Numbers sort much faster than ids."""
    users, user_codes = _codes(views["user"])
    articles, article_codes = _codes(views["article"])
    pairs, pair_of = np.unique(user_codes * len(articles) + article_codes, return_inverse=True)

    untimed = np.zeros(len(pairs), np.int64)  # added up within an input, and the largest across inputs
    counts, inputs = views["untimed"].to_numpy(), views["input"].to_numpy()
    for number in np.unique(inputs[counts > 0]):
        own = inputs == number
        untimed = np.maximum(untimed, np.bincount(pair_of[own], counts[own], len(pairs)).astype(np.int64))

    times = views["time"].to_numpy()
    timed = times != NO_TIME
    moments, moment_of = np.unique(times[timed], return_inverse=True)
    both = np.sort(pair_of[timed] * len(moments) + moment_of)
    pair_at, moment_at = np.divmod(both[np.diff(both, prepend=-1) > 0], len(moments))

    user_at, article_at = np.divmod(pairs, len(articles))
    timed_counts = np.bincount(pair_at, minlength=len(pairs))
    columns = {"user": users[user_at], "article": articles[article_at], "timed": timed_counts, "untimed": untimed}
    return pl.DataFrame(columns), pl.DataFrame({"time": moments[moment_at]}), _repeats(views, pair_of)


def _repeats(views: pl.DataFrame, pair_of: np.ndarray) -> pl.DataFrame:
    """The views beyond the first at each time, from the columns `dated`, `row` and `file` if there are any.

    Rows of one file that differ, say by device, add up. Files may overlap, so among them the largest count stands.
    """
    if "dated" not in views:
        return pl.DataFrame(schema=dict.fromkeys(("pair", "time", "more"), pl.Int64))
    counted = views.select("time", "dated", "row", "file", pair=pair_of).filter(pl.col("dated") > 0).unique()
    by_file = counted.group_by("pair", "time", "file").agg(pl.col("dated").sum())
    largest = by_file.group_by("pair", "time").agg(more=pl.col("dated").max() - 1)
    return largest.filter(pl.col("more") > 0).sort("pair", "time")


def _codes(ids: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct ids in order, and each row's position among them."""
    distinct = ids.unique().sort()
    return distinct, ids.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)
