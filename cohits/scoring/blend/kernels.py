"""The blend's inner loops, in the part of Python that numba compiles. `jit.runner` decides how they run.

Each fills arrays that its caller made. Indices are unsigned, which spares a check on each.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_SHIFT = 18  # leaves a float's exponent and five more bits: buckets about 2% wide
_BUCKETS = 1 << 13


class Read(NamedTuple):
    """History i has the articles[indptr[i]:indptr[i + 1]]."""

    indptr: Array
    articles: Array


class Samples(NamedTuple):
    """Article a sampled the readers[a, :sizes[a]]. Each reader has a scale."""

    sizes: Array
    readers: Array
    scales: Array


class Spans(NamedTuple):
    """History i sums the spans indptr[i]:indptr[i + 1]. Span j is starts[j]:ends[j] of the last three arrays."""

    indptr: Array
    starts: Array
    ends: Array
    weights: Array  # (spans, signals); the first signal's also weighs the priorities
    columns: Array  # (entries,)
    priorities: Array  # (entries,): what decides whether an article becomes a candidate
    values: Array  # (entries, signals)


class Sources(NamedTuple):
    """Where candidates come from."""

    spans: tuple[Spans, ...]
    candidate_weights: Array  # of each source
    first_features: Array  # the index of each source's first feature
    most: int  # candidates that they may give together


class Articles(NamedTuple):
    """What is known of every article, whoever asks."""

    allowed: Array
    stories: Array  # the first of its near-identical copies
    boosts: Array  # of its priority as a candidate
    trending: Array  # all the columns, the most trending first
    features: Array  # (articles, article signals)
    first_feature: int  # the index of the first of those among all features


class Ranked(NamedTuple):
    """Columns or readers of shape (histories, k), with their values."""

    indices: Array
    values: Array


class Scored(NamedTuple):
    """Arrays of shape (histories, candidates). `order` has the candidates' positions, best first."""

    candidates: Array
    scores: Array
    order: Array


class _Work(NamedTuple):
    """Scratch arrays with a place for every article. Between histories they are as `_work` made them."""

    closed: Array  # by story: it was read, or is a trending candidate already
    slots: Array  # each candidate's position, and for any other article the number of positions
    chosen: Array  # the candidates so far
    reached: Array
    seen: Array
    sums: Array
    totals: Array
    merits: Array
    histogram: Array


def read(indptr: Array, articles: Array) -> Read:
    return Read(indptr.astype(np.uint32), articles.astype(np.uint32))


def largest(values: Array, indices: Array, k: int, histogram: Array) -> int:
    """Move the indices of the k largest positive values to the front, and return how many there are.

    It counts buckets of size in place of sorting, so the last places may go to values 2% too small.
    """
    bits = values.view(np.int32)
    top = 0
    for at in range(len(bits)):
        bucket = bits[at] >> _SHIFT
        histogram[bucket] += 1
        top = max(top, int(bucket))
    cut, room = top, k
    while cut > 0 and histogram[cut] < room:
        room -= int(histogram[cut])
        cut -= 1
    kept = 0
    for at in range(len(bits)):
        bucket = bits[at] >> _SHIFT
        histogram[bucket] = 0
        indices[kept] = indices[at]
        level = int(bucket == cut) & int(room > 0) & int(cut > 0)
        room -= level
        kept += int(bucket > cut) | level
    return kept


def closest(read: Read, samples: Samples, out: Ranked) -> None:
    """For each history, the readers with the largest scale · (how many of its articles sampled them)."""
    sizes, sampled, scales = samples
    counts, merits = np.zeros(len(scales), np.uint8), np.empty(len(scales), np.float32)
    touched, chosen = np.empty(len(scales) + 1, np.uint32), np.empty(len(scales), np.uint32)
    histogram = np.zeros(_BUCKETS, np.int32)
    for history in range(len(out.indices)):
        count = 0
        for article in read.articles[read.indptr[history] : read.indptr[history + 1]]:
            for reader in sampled[article, : sizes[article]]:
                touched[count] = reader
                count += int(counts[reader] == 0)
                counts[reader] += 1
        for at in range(count):
            chosen[at] = touched[at]
            merits[at] = np.float32(counts[touched[at]]) * scales[touched[at]]
        for at in range(largest(merits[:count], chosen, out.indices.shape[1], histogram)):
            out.indices[history, at] = chosen[at]
            out.values[history, at] = np.float32(counts[chosen[at]]) * scales[chosen[at]]
        for at in range(count):
            counts[touched[at]] = 0


def candidates(read: Read, sources: Sources, articles: Articles, out: Ranked) -> None:
    """For each history, the articles that its sources lead to most, then trending ones, with their features.

    `out.indices` is (histories, candidates), padded with -1, and `out.values` is (histories, features, candidates).
    Neither what was read nor a copy of it is a candidate.
    """
    stories, trending, width = articles.stories, articles.trending, out.indices.shape[1]
    work = _work(len(stories), width)
    closed, slots, chosen = work.closed, work.slots, work.chosen
    for history in range(len(out.indices)):
        history_articles = read.articles[read.indptr[history] : read.indptr[history + 1]]
        for column in history_articles:
            closed[stories[column]] = 1
        count = _linked(history, sources, articles, work)
        for at in range(count):
            slots[chosen[at]] = at
        # Each story counts once here, so the list stays full when copies are dropped from it.
        looked = 0
        while looked < len(trending) and count < width:
            column = trending[looked]
            looked += 1
            if articles.allowed[column] and closed[stories[column]] == 0:
                closed[stories[column]] = 1
                if slots[column] == width:
                    chosen[count], slots[column] = column, count
                    count += 1

        features = out.values[history]
        for source in range(len(sources.spans)):
            _add_values(history, sources.spans[source], work, features[sources.first_features[source] :])
        for at in range(count):
            column = chosen[at]
            out.indices[history, at], slots[column] = column, width
            for signal in range(articles.features.shape[1]):
                features[articles.first_feature + signal, at] = articles.features[column, signal]
        for column in trending[:looked]:
            closed[stories[column]] = 0
        for column in history_articles:
            closed[stories[column]] = 0


def _work(size: int, width: int) -> _Work:
    return _Work(
        closed=np.zeros(size, np.uint8),
        slots=np.full(size, width, np.uint32),
        chosen=np.empty(size + 1, np.uint32),
        reached=np.empty(size + 1, np.uint32),
        seen=np.zeros(size, np.uint8),
        sums=np.zeros(size, np.float32),
        totals=np.zeros(size, np.float32),
        merits=np.empty(size, np.float32),
        histogram=np.zeros(_BUCKETS, np.int32),
    )


def _linked(history: int, sources: Sources, articles: Articles, work: _Work) -> int:
    """Put the articles with the largest Σ over sources of weight · priority / peak priority into `work.chosen`."""
    chosen, reached, seen, sums, totals = work.chosen, work.reached, work.seen, work.sums, work.totals
    count = 0
    for source in range(len(sources.spans)):
        spans = sources.spans[source]
        columns, priorities = spans.columns, spans.priorities
        size, peak = 0, np.float32(1e-30)
        for span in range(spans.indptr[history], spans.indptr[history + 1]):
            weight = spans.weights[span, 0]
            for entry in range(spans.starts[span], spans.ends[span]):
                column = columns[entry]
                reached[size] = column
                size += 1 - int(seen[column])
                seen[column] = 1
                sums[column] += weight * priorities[entry]
        for column in reached[:size]:
            eligible = articles.allowed[column] & (work.closed[articles.stories[column]] == 0)
            sums[column] *= articles.boosts[column] * np.float32(eligible)
            peak = max(peak, sums[column])
        scale = sources.candidate_weights[source] / peak
        for column in reached[:size]:
            value = sums[column] * scale
            chosen[count] = column
            count += int(totals[column] == 0) & int(value > 0)
            totals[column] += value
            sums[column], seen[column] = 0, 0
    for at in range(count):
        work.merits[at] = totals[chosen[at]]
        totals[chosen[at]] = 0
    return largest(work.merits[:count], chosen, sources.most, work.histogram)


def _add_values(history: int, spans: Spans, work: _Work, features: Array) -> None:
    """Add one source's weighted values to the (features, candidates) of one history."""
    slots, entries, columns, values = work.slots, work.reached, spans.columns, spans.values
    for span in range(spans.indptr[history], spans.indptr[history + 1]):
        size = 0
        for entry in range(spans.starts[span], spans.ends[span]):
            entries[size] = entry
            size += int(slots[columns[entry]] < features.shape[1])
        for signal in range(values.shape[1]):
            weight = spans.weights[span, signal]
            for entry in entries[:size]:
                features[signal, slots[columns[entry]]] += weight * values[entry, signal]


def choose(read: Read, scored: Scored, articles: Articles, out: Ranked) -> None:
    """Walk each history's candidates, best first, then what trends, and take the first article of each unread story."""
    stories, trending, width = articles.stories, articles.trending, scored.order.shape[1]
    taken_by = np.full(len(stories), -1, np.int32)
    for history in range(len(out.indices)):
        for at in range(read.indptr[history], read.indptr[history + 1]):
            taken_by[stories[read.articles[at]]] = history
        count, looked = 0, 0
        while count < out.indices.shape[1] and looked < width + len(trending):
            if looked < width:
                slot = scored.order[history, looked]
                column, score = int(scored.candidates[history, slot]), scored.scores[history, slot]
            else:
                column, score = int(trending[looked - width]), np.float32(0)
            looked += 1
            if column >= 0 and articles.allowed[column] and taken_by[stories[column]] != history:
                taken_by[stories[column]] = history
                out.indices[history, count], out.values[history, count] = column, score
                count += 1


KERNELS = closest, candidates, choose
HELPERS = largest, _work, _linked, _add_values
