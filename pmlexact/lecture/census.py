"""Counts profiles by writing out every one of them, in compiled code."""

import numpy as np

from pmlexact.support.compiling import compiled


def census(n: int) -> tuple[int, int]:
    """How many profiles of n there are, and the total of their largest parts."""
    return _visit_all(n, np.zeros(n + 1, np.int64))


@compiled
def _visit_all(n: int, parts: np.ndarray) -> tuple[int, int]:
    # parts[: last + 1] is the current profile, ascending. Its successor in lexicographic order
    # raises the last part but one and spreads what is left in parts of that size.
    last = 1
    parts[1] = n
    visited = largest_total = 0
    while last > 0:
        rest = parts[last] - 1
        last -= 1
        size = parts[last] + 1
        while size <= rest:
            parts[last] = size
            rest -= size
            last += 1
        parts[last] = size + rest
        visited += 1
        largest_total += parts[last]
    return visited, largest_total
