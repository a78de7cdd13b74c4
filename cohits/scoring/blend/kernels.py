"""The blend's inner loops, in the part of Python that numba compiles. `jit.runner` decides how they run.

Each fills arrays that its caller made. Indices are unsigned, which spares a check on each.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_SHIFT = 18  # leaves a float's exponent and five more bits: classes about 2% wide
_CLASSES = 1 << 13


def largest(values: Array, columns: Array, count: int, k: int, tally: Array) -> int:
    """Move the columns of the k largest positive values to the front, and return how many there are.

    It counts classes of size in place of sorting, so the last places may go to values 2% too small.
    """
    bits = values.view(np.int32)
    top = 0
    for at in range(count):
        size = bits[at] >> _SHIFT
        tally[size] += 1
        top = max(top, int(size))
    cut, room = top, k
    while cut > 0 and tally[cut] < room:
        room -= int(tally[cut])
        cut -= 1
    kept = 0
    for at in range(count):
        size = bits[at] >> _SHIFT
        tally[size] = 0
        columns[kept] = columns[at]
        level = int(size == cut) & int(room > 0) & int(cut > 0)
        room -= level
        kept += int(size > cut) | level
    return kept


def closest(
    indptr: Array, read: Array, sizes: Array, samples: Array, scales: Array, out_readers: Array, out_values: Array
) -> None:
    """For each history, the readers with the largest count of its articles' samples that hold them, times `scales`."""
    counts, ranks = np.zeros(len(scales), np.uint8), np.empty(len(scales), np.float32)
    touched, chosen = np.empty(len(scales) + 1, np.uint32), np.empty(len(scales), np.uint32)
    tally = np.zeros(_CLASSES, np.int32)
    for history in range(len(out_readers)):
        count = 0
        for article in read[indptr[history] : indptr[history + 1]]:
            for reader in samples[article, : sizes[article]]:
                touched[count] = reader
                count += int(counts[reader] == 0)
                counts[reader] += 1
        for at in range(count):
            chosen[at] = touched[at]
            ranks[at] = np.float32(counts[touched[at]]) * scales[touched[at]]
        for at in range(largest(ranks, chosen, count, out_readers.shape[1], tally)):
            out_readers[history, at] = chosen[at]
            out_values[history, at] = np.float32(counts[chosen[at]]) * scales[chosen[at]]
        for at in range(count):
            counts[touched[at]] = 0


def shortlist(read: Any, sources: Any, layout: Any, articles: Any, linked: int, out: Array, features: Array) -> None:
    """For each history, the `linked` articles that its sources lead to most, then trending ones, with their features.

    `layout` has each source's first feature, each source's worth, and the first feature that is a trait. `out` is
    padded with -1. Neither what was read nor a copy of it gets on.
    """
    read_indptr, read_articles = read
    first_features, worths, first_trait = layout
    allowed, stories, favour, trending, traits = articles
    size, width = len(allowed), out.shape[1]
    sums, totals, ranks = np.zeros(size, np.float32), np.zeros(size, np.float32), np.empty(size, np.float32)
    reached, touched = np.empty(size + 1, np.uint32), np.empty(size + 1, np.uint32)
    seen, closed, tally = np.zeros(size, np.uint8), np.zeros(size, np.uint8), np.zeros(_CLASSES, np.int32)
    place, entries = np.full(size, width, np.uint32), np.empty(size + 1, np.uint32)
    for history in range(len(out)):
        for at in range(read_indptr[history], read_indptr[history + 1]):
            closed[stories[read_articles[at]]] = 1
        count = 0
        for source in range(len(sources)):
            indptr, starts, ends, weights, columns, priorities, values = sources[source]
            found, peak = 0, np.float32(1e-30)
            for span in range(indptr[history], indptr[history + 1]):
                weight = weights[span, 0]
                for entry in range(starts[span], ends[span]):
                    column = columns[entry]
                    reached[found] = column
                    found += 1 - int(seen[column])
                    seen[column] = 1
                    sums[column] += weight * priorities[entry]
            for column in reached[:found]:
                sums[column] *= favour[column] * np.float32(allowed[column] & (closed[stories[column]] == 0))
                peak = max(peak, sums[column])
            scale = worths[source] / peak
            for column in reached[:found]:
                value = sums[column] * scale
                touched[count] = column
                count += int(totals[column] == 0) & int(value > 0)
                totals[column] += value
                sums[column], seen[column] = 0, 0
        for at in range(count):
            ranks[at] = totals[touched[at]]
            totals[touched[at]] = 0
        count = largest(ranks, touched, count, linked, tally)
        for at in range(count):
            place[touched[at]] = at
        # Each story counts once here, so the list stays full when copies are dropped from it.
        looked = 0
        while looked < len(trending) and count < width:
            column = trending[looked]
            looked += 1
            if allowed[column] and closed[stories[column]] == 0:
                closed[stories[column]] = 1
                if place[column] == width:
                    touched[count], place[column] = column, count
                    count += 1

        for source in range(len(sources)):
            indptr, starts, ends, weights, columns, priorities, values = sources[source]
            own = features[history, first_features[source] :]
            for span in range(indptr[history], indptr[history + 1]):
                found = 0
                for entry in range(starts[span], ends[span]):
                    entries[found] = entry
                    found += int(place[columns[entry]] < width)
                for signal in range(values.shape[1]):
                    weight = weights[span, signal]
                    for entry in entries[:found]:
                        own[signal, place[columns[entry]]] += weight * values[entry, signal]
        for at in range(count):
            column = touched[at]
            out[history, at], place[column] = column, width
            for trait in range(traits.shape[1]):
                features[history, first_trait + trait, at] = traits[column, trait]
        for at in range(looked):
            closed[stories[trending[at]]] = 0
        for at in range(read_indptr[history], read_indptr[history + 1]):
            closed[stories[read_articles[at]]] = 0


def choose(
    read: Any, order: Array, columns: Array, scores: Array, articles: Any, out: Array, out_scores: Array
) -> None:
    """Walk each shortlist in this order, then what trends, and take the first article of each unread story."""
    read_indptr, read_articles = read
    allowed, stories, trending = articles
    last_row = np.full(len(stories), -1, np.int32)
    for row in range(len(order)):
        for at in range(read_indptr[row], read_indptr[row + 1]):
            last_row[stories[read_articles[at]]] = row
        count, looked = 0, 0
        while count < out.shape[1] and looked < order.shape[1] + len(trending):
            if looked < order.shape[1]:
                column, score = int(columns[row, order[row, looked]]), scores[row, order[row, looked]]
            else:
                column, score = int(trending[looked - order.shape[1]]), np.float32(0)
            looked += 1
            if column >= 0 and allowed[column] and last_row[stories[column]] != row:
                last_row[stories[column]] = row
                out[row, count], out_scores[row, count] = column, score
                count += 1
