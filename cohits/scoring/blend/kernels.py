"""The blend's inner loops, in the part of Python that numba compiles. `jit.runner` decides how they run.

Each fills arrays that its caller made. Indices are unsigned, which spares a check on each.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SIGNALS = 5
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


def product(start: int, end: int, left: Any, right: Any, favour: Array, out_columns: Array, out_values: Array) -> None:
    """Rows of left @ right, each cut to the entries that are largest once multiplied by their column's `favour`."""
    left_indptr, left_columns, left_values = left
    right_indptr, right_columns, right_values = right
    sums, ranks = np.zeros(len(favour), np.float32), np.empty(len(favour), np.float32)
    touched, chosen = np.empty(len(favour) + 1, np.uint32), np.empty(len(favour), np.uint32)
    tally = np.zeros(_CLASSES, np.int32)
    seen = np.zeros(len(favour), np.uint8)
    for row in range(start, end):
        count = 0
        for at in range(left_indptr[row], left_indptr[row + 1]):
            middle, weight = left_columns[at], left_values[at]
            for entry in range(right_indptr[middle], right_indptr[middle + 1]):
                column = right_columns[entry]
                touched[count] = column
                count += 1 - int(seen[column])
                seen[column] = 1
                sums[column] += weight * right_values[entry]
        for at in range(count):
            chosen[at] = touched[at]
            ranks[at] = sums[touched[at]] * favour[touched[at]]
        for at in range(largest(ranks, chosen, count, out_columns.shape[1], tally)):
            out_columns[row, at], out_values[row, at] = chosen[at], sums[chosen[at]]
        for at in range(count):
            sums[touched[at]], seen[touched[at]] = 0, 0


def link(
    start: int, end: int, left: Any, right: Any, right_starts: Array, worth: Array, favour: Array, links: Any
) -> None:
    """Each signal is a product, and `left` and `right` stack their factors. Work out one row of all of them in
    full, and keep the articles that stand out over the signals together.
    """
    left_indptr, left_columns, left_values = left
    right_indptr, right_columns, right_values = right
    sizes, out_columns, out_priorities, out_values = links
    size = len(favour)
    sums, peaks = np.zeros((size, SIGNALS + 1), np.float32), np.empty(SIGNALS, np.float32)
    touched, chosen = np.empty(size + 1, np.uint32), np.empty(size, np.uint32)
    ranks, tally = np.empty(size, np.float32), np.zeros(_CLASSES, np.int32)
    seen = np.zeros(size, np.uint8)
    for row in range(start, end):
        count = 0
        seen[row] = 1  # an article does not lead to itself
        for signal in range(SIGNALS):
            for at in range(left_indptr[signal * len(sizes) + row], left_indptr[signal * len(sizes) + row + 1]):
                middle, weight = right_starts[signal] + left_columns[at], left_values[at]
                for entry in range(right_indptr[middle], right_indptr[middle + 1]):
                    column = right_columns[entry]
                    touched[count] = column
                    count += 1 - int(seen[column])
                    seen[column] = 1
                    sums[column, signal] += weight * right_values[entry]
        peaks[:] = 1e-20
        for at in range(count):
            for signal in range(SIGNALS):
                peaks[signal] = max(peaks[signal], sums[touched[at], signal])
        for signal in range(SIGNALS):
            peaks[signal] = worth[signal] / peaks[signal]
        for at in range(count):
            column, priority = touched[at], np.float32(0)
            for signal in range(SIGNALS):
                priority += peaks[signal] * sums[column, signal]
            chosen[at] = column
            sums[column, SIGNALS] = ranks[at] = priority * favour[column]
        sizes[row] = largest(ranks, chosen, count, out_columns.shape[1], tally)
        for at in range(sizes[row]):
            out_columns[row, at], out_priorities[row, at] = chosen[at], sums[chosen[at], SIGNALS]
            for signal in range(SIGNALS):
                out_values[row, at, signal] = sums[chosen[at], signal]
        touched[count] = row
        for at in range(count + 1):
            seen[touched[at]] = 0
            for signal in range(SIGNALS):
                sums[touched[at], signal] = 0


def shortlist(
    read: Any, sources: Any, links: Any, closest: Any, articles: Any, linked: int, out: Array, features: Array
) -> None:
    """For each history, its `linked` best-linked articles, then trending ones, with their signals and traits.

    `out` is padded with -1. Neither what was read nor a copy of it gets on.
    """
    read_indptr, read_articles = read
    indptr, rows, weights = sources
    sizes, columns, priorities, values = links
    closest_indptr, closest_columns, closest_values = closest
    allowed, stories, trending, traits = articles
    size, width = len(allowed), out.shape[1]
    sums, ranks = np.zeros(size, np.float32), np.empty(size, np.float32)
    touched, tally = np.empty(size + 1, np.uint32), np.zeros(_CLASSES, np.int32)
    seen, closed = np.zeros(size, np.uint8), np.zeros(size, np.uint8)
    place = np.full(size, width, np.uint32)
    signals = np.empty((width + 1, SIGNALS), np.float32)
    entries = np.empty(columns.shape[1] + 1, np.uint32)
    for history in range(len(out)):
        for at in range(read_indptr[history], read_indptr[history + 1]):
            closed[stories[read_articles[at]]] = 1
        count = 0
        for at in range(indptr[history], indptr[history + 1]):
            row, weight = rows[at], weights[at, 0]
            for entry in range(sizes[row]):
                column = columns[row, entry]
                touched[count] = column
                count += 1 - int(seen[column])
                seen[column] = 1
                sums[column] += weight * priorities[row, entry]
        peak, closest_peak = np.float32(1e-20), np.float32(1e-20)
        for at in range(count):
            peak = max(peak, sums[touched[at]])
        for entry in range(closest_indptr[history], closest_indptr[history + 1]):
            closest_peak = max(
                closest_peak, closest_values[entry] * np.float32(closed[stories[closest_columns[entry]]] == 0)
            )
        for entry in range(closest_indptr[history], closest_indptr[history + 1]):
            column = closest_columns[entry]
            touched[count] = column
            count += 1 - int(seen[column])
            seen[column] = 1
            sums[column] += closest_values[entry] / closest_peak * peak
        for at in range(count):
            column = touched[at]
            ranks[at] = sums[column] * np.float32(allowed[column] & (closed[stories[column]] == 0))
            sums[column], seen[column] = 0, 0
        count = largest(ranks, touched, count, linked, tally)
        for at in range(count):
            place[touched[at]] = at
        # Each story counts once here, so the list stays full when copies are dropped from it.
        counted, looked = 0, 0
        while looked < len(trending) and count < width and (counted < width - linked or count < linked):
            column = trending[looked]
            looked += 1
            if allowed[column] and closed[stories[column]] == 0:
                closed[stories[column]] = 1
                counted += 1
                if place[column] == width:
                    touched[count], place[column] = column, count
                    count += 1

        signals[:] = 0
        for at in range(indptr[history], indptr[history + 1]):
            row, found = rows[at], 0
            for entry in range(sizes[row]):
                entries[found] = entry
                found += int(place[columns[row, entry]] < width)
            for one in range(found):
                where = place[columns[row, entries[one]]]
                for signal in range(SIGNALS):
                    signals[where, signal] += weights[at, signal] * values[row, entries[one], signal]

        for entry in range(closest_indptr[history], closest_indptr[history + 1]):
            if place[closest_columns[entry]] < width:
                features[history, SIGNALS, place[closest_columns[entry]]] = closest_values[entry]
        for at in range(count):
            column = touched[at]
            out[history, at], place[column] = column, width
            for signal in range(SIGNALS):
                features[history, signal, at] = signals[at, signal]
            for trait in range(traits.shape[1]):
                features[history, SIGNALS + 1 + trait, at] = traits[column, trait]
        for at in range(looked):
            closed[stories[trending[at]]] = 0
        for at in range(read_indptr[history], read_indptr[history + 1]):
            closed[stories[read_articles[at]]] = 0


def choose(order: Array, columns: Array, stories: Array, out: Array) -> None:
    """Walk each shortlist in this order, and give the places of the first article of each story."""
    last_row = np.full(len(stories), -1, np.int32)
    for row in range(len(order)):
        count = 0
        for place in order[row]:
            column = columns[row, place]
            if column < 0 or count == out.shape[1]:
                break
            if last_row[stories[column]] != row:
                last_row[stories[column]] = row
                out[row, count] = place
                count += 1
