"""Counts profiles by visiting every one of them."""

import numpy as np

from pmlexact.support.progress import Progress

_BATCH = 2**14  # profiles extended at once; it bounds the memory


def census(largest_n: int, progress: Progress) -> list[tuple[int, int]]:
    """For each n from 1, how many profiles of n there are, and the total of their largest parts.

    Each list of parts above 1 is visited once, as its sum and its largest part. Filled up with
    singletons, it is one profile of each n from that sum on.
    """
    lists, largest_parts = np.zeros((2, largest_n + 1), np.int64)
    pending = [(np.array([0]), np.array([1]))]  # the empty list, which is all singletons
    while pending:
        sums, largest = pending.pop()
        lists += np.bincount(sums, minlength=largest_n + 1)
        largest_parts += np.bincount(sums, largest, largest_n + 1).astype(np.int64)
        progress("visiting profiles", int(lists.sum()), None)
        # Extend each list in every way by one part, which is no smaller than the others.
        least = np.maximum(largest, 2)
        ways = np.maximum(largest_n - sums - least + 1, 0)
        parts = np.repeat(least - (ways.cumsum() - ways), ways) + np.arange(ways.sum())
        sums = np.repeat(sums, ways) + parts
        pending += [
            (sums[at : at + _BATCH], parts[at : at + _BATCH]) for at in range(0, len(sums), _BATCH)
        ]
    return list(zip(lists.cumsum().tolist(), largest_parts.cumsum().tolist(), strict=True))[1:]
