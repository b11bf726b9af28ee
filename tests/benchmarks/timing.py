"""Side-by-side timing, shared by the benchmarks."""

import time
from typing import NamedTuple

from pmlexact.cli.output import table


def best_time(job, repeats=5):
    """The least CPU time over the runs, in seconds, and the job's result."""
    best = float("inf")
    for _ in range(repeats):
        started = time.process_time()
        result = job()
        best = min(best, time.process_time() - started)
    return best, result


class Comparison(NamedTuple):
    job: str
    ours: float
    peer: str
    theirs: float
    target: float | None  # the least acceptable ratio of their time to ours

    @property
    def met(self):
        return self.target is None or self.theirs >= self.target * self.ours


def report(comparisons):
    """Print the table, and return the exit status: 1 if a target is missed."""
    rows = [
        (
            row.job,
            f"{row.ours:.3g}",
            row.peer,
            f"{row.theirs:.3g}",
            f"{row.theirs / row.ours:.1f}x",
            "" if row.target is None else f"{row.target:g}x {'met' if row.met else 'MISSED'}",
        )
        for row in comparisons
    ]
    print(table(rows, header=("job", "ours (s)", "peer", "peer (s)", "ratio", "target")))
    return int(not all(row.met for row in comparisons))
