"""The inner loop of the walk: place symbols one at a time, and drop what is negligible.

A state says how many atoms each column has taken, counted from that column's base. States are
stored in lines. Along a line the last column but one gains an atom and the last column loses one.
The other columns, the outer ones, are the same for a whole line, and are packed into its key.

Only +, -, *, / and sqrt are used, so the rounding analysis in docs/enclosure.md needs nothing but
IEEE 754. A change here must be carried into that page.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pmlexact.support.compiling import compiled, inner

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

KEY_BITS = 61
END = 1 << (KEY_BITS + 1)  # the key after the last line
KEY, LOW, START, LENGTH = range(4)  # the fields of a line
CHANCE, CHANCE_ERROR, STILL_EXPECTED = range(3)  # what is known of a column at each step
_VELTKAMP = 2.0**27 + 1

# Work is counted in nanoseconds, fitted to walks of 0.1 to 10 s on one core of an AMD EPYC.
_PER_LINE, _PER_ENTRY, _PER_COMPENSATED_ENTRY, _PER_BOUND = 9.0, 0.4, 1.2, 3.0


@inner
def product_error(left: Any, right: Any) -> Any:
    """Exactly what rounding takes from `left * right`, by Dekker's method. Also for arrays."""
    left_high = _VELTKAMP * left - (_VELTKAMP * left - left)
    right_high = _VELTKAMP * right - (_VELTKAMP * right - right)
    left_low, right_low = left - left_high, right - right_high
    error = left_high * right_high - left * right
    return error + left_high * right_low + left_low * right_high + left_low * right_low


@inner
def _add_scaled(
    values: Floats, errors: Floats, target: int, source: int, length: int, high: float, low: float
) -> None:
    """Add a run of entries times high + low to another. Rounding errors are kept if asked for."""
    to, origin = np.uint64(target), np.uint64(source)  # unsigned, so that the loops vectorise
    if len(errors) == 0:
        for at in range(np.uint64(length)):
            values[to + at] += high * values[origin + at]
        return
    for at in range(np.uint64(length)):
        value, before = values[origin + at], values[to + at]
        term = high * value
        after = before + term
        added = after - before
        lost = (before - (after - added)) + (term - added) + product_error(high, value)
        errors[to + at] += (high * errors[origin + at] + low * value) + lost
        values[to + at] = after


@inner
def _bound_completion(
    bounds: Floats, column: int, width: int, room: float, unseen: float, mean: float
) -> float:
    """Bound the chance that a column ends full, for each number of atoms taken; give the largest.

    It has `room` atoms left at its base, and still expects `mean`, of which `unseen` are unseen.
    """
    if room == np.inf:
        for taken in range(width):
            bounds[column, taken] = 1.0
        return 1.0
    last = int(min(width - 1.0, room))
    spread = 2 * math.sqrt(unseen * (room - last) / mean)
    peak = 1 / max(1.0, spread)
    likeliest = int(max(0.0, min(room - mean, last)))
    bounds[column, likeliest] = peak
    for taken in range(likeliest, 0, -1):
        ratio = mean / (room - taken) if taken < room else 3 * mean
        bounds[column, taken - 1] = min(peak, bounds[column, taken] * ratio)
    for taken in range(likeliest + 1, width):
        ratio = (room - taken + 1) / mean if taken <= last else 0.0
        bounds[column, taken] = min(peak, bounds[column, taken - 1] * ratio)
    return peak


@compiled
def advance(
    lines: Integers,
    masses: Floats,
    values: Floats,
    errors: Floats,
    count: int,
    side: int,
    placed: int,
    offsets: Integers,
    widths: Integers,
    rooms: Floats,
    unseen: Floats,
    steps: Floats,
    allowance: float,
    max_work: float,
) -> tuple[int, int, float, float]:
    """Take `steps`, or as many as fit in the arrays and in `max_work`.

    Each of the first four arrays has two halves, which take turns; `count` lines are in the half
    `side`. `masses` bounds the sum of each line. Outer column c has the bits of a key from
    `offsets[c]` up to `offsets[c + 1]`. The columns have taken `placed` atoms past their bases.
    A state is dropped if it can add at most `allowance` over the number of lines.

    Returns the steps taken, the lines left, what the dropped states could have added, and the work.
    """
    columns = len(widths)
    outer, half, line_half = columns - 2, len(values) // 2, len(lines) // 2
    widest = 0
    for column in range(columns):
        widest = max(widest, widths[column])
    bounds, cursors = np.empty((columns, widest)), np.empty(columns, np.int64)
    strides = np.empty(columns, np.int64)
    per_entry = _PER_COMPENSATED_ENTRY if len(errors) else _PER_ENTRY
    dropped, work = 0.0, 0.0
    for step in range(len(steps)):
        if work > max_work or count == 0:
            return step, count, dropped, work
        first, inner_peak, cut = side * line_half, 1.0, allowance / count
        lines[first + count, KEY] = END
        for column in range(columns):
            mean = steps[step, STILL_EXPECTED, column]
            peak = _bound_completion(
                bounds, column, widths[column], rooms[column], unseen[column], mean
            )
            inner_peak *= peak if column >= outer else 1.0
            strides[column] = 1 << offsets[column] if column < outer else 0
            cursors[column] = first if steps[step, CHANCE, column] > 0 else first + count
            work += _PER_BOUND * widths[column]
        new_first, free, new_count, lost = line_half - first, (1 - side) * half, 0, 0.0
        while True:
            # Each column moves every line to a new key, in order. Merge those lists.
            key = END
            for column in range(columns):
                key = min(key, lines[cursors[column], KEY] + strides[column])
            if key == END:
                break
            low, high, mass, bound, rest = widest, 0, 0.0, 1.0, placed + step + 1
            for column in range(columns):
                line = cursors[column]
                if lines[line, KEY] + strides[column] == key:
                    begins = lines[line, LOW] + (column == outer)
                    low, high = min(low, begins), max(high, begins + lines[line, LENGTH])
                    mass += masses[line] * steps[step, CHANCE, column]
                if column < outer:
                    taken = (key & ((1 << offsets[column + 1]) - 1)) >> offsets[column]
                    bound *= bounds[column, taken]
                    rest -= taken
            work += _PER_LINE * columns
            negligible = mass * bound * inner_peak <= cut
            if negligible:
                lost += mass * bound * inner_peak
                high = low
            elif new_count + 1 == line_half or free + high - low > (2 - side) * half:
                return step, count, dropped, work
            origin = free - low
            for at in range(np.uint64(free), np.uint64(origin + high)):
                values[at] = 0.0
            for at in range(np.uint64(free), np.uint64(min(origin + high, len(errors)))):
                errors[at] = 0.0
            for column in range(columns):
                line = cursors[column]
                if lines[line, KEY] + strides[column] == key:
                    cursors[column] += 1
                    if not negligible:
                        work += per_entry * lines[line, LENGTH]
                        _add_scaled(
                            values,
                            errors,
                            origin + lines[line, LOW] + (column == outer),
                            lines[line, START],
                            lines[line, LENGTH],
                            steps[step, CHANCE, column],
                            steps[step, CHANCE_ERROR, column],
                        )
            for upper_end in range(2):
                while low < high:
                    at = high - 1 if upper_end else low
                    promise = values[origin + at] * bound
                    promise *= bounds[outer, at] * bounds[outer + 1, rest - at]
                    if promise > cut:
                        break
                    lost += promise
                    low, high = low + 1 - upper_end, high - upper_end
            if low < high:
                line = new_first + new_count
                lines[line, KEY], lines[line, LOW] = key, low
                lines[line, START], lines[line, LENGTH] = origin + low, high - low
                masses[line], free, new_count = mass, origin + high, new_count + 1
        dropped, count, side = dropped + lost, new_count, 1 - side
    return len(steps), count, dropped, work
