"""Large samples: the walk beside a sum in balls, and the solver. An argument sets the largest n."""

import resource
import sys
from functools import partial

from pmlexact import Distribution, Profile, pml, probability_enclosure
from pmlexact.cli.output import table
from pmlexact.likelihood.enclosure import Encloser
from pmlexact.numbers import enclose
from tests.benchmarks.timing import Comparison, best_time, report
from tests.samples import sample

COTTONTAIL = Profile.parse("7,6,6,4^6,3^8,2^16,1^43")
TWO_LEVELS = Profile.parse("11,10^3,9^13,8^21,7^68,6^163,5^278,4^484,3^659,2^888,1^1141")
BUDGETS = {142: 2, 1000: 10, 10_000: 60, 100_000: 61}


def likelihood():
    distribution = Distribution.from_weights([31676] * 2566 + [8494] * 2204)
    ours, ball = best_time(lambda: probability_enclosure(TWO_LEVELS, distribution))
    theirs, summed = best_time(lambda: Encloser(TWO_LEVELS, distribution).summed(96), 1)
    assert ball.overlaps(summed) and ball.rel_accuracy_bits() >= 64
    return Comparison("two levels, n = 10,000, 64 bits", ours, "every state, in balls", theirs, 100)


def solved(name, profile):
    seconds, result = best_time(partial(pml, profile), 1)
    width = 2 * float(enclose(result.log_value, 64).rad())
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    met = "met" if seconds <= BUDGETS[profile.n] else "MISSED"
    levels = len(result.distribution.levels)
    return (
        name,
        profile.n,
        profile.symbols,
        levels,
        f"{seconds:.2g}",
        megabytes,
        f"{width:.0e}",
        met,
    )


def main(largest=10_000):
    pml(COTTONTAIL)  # compiles
    rows = [solved("cottontail", COTTONTAIL)]
    for draws in (n for n in (1000, 10_000, 100_000) if n <= largest):
        for law, size in [("uniform", 2), ("steps", 5), ("dirichlet", 5), ("zipf", 2)]:
            rows.append(solved(law, sample(law, draws, draws // size)))
    header = "sample", "n", "symbols", "levels", "seconds", "peak MB", "width of log", "budget"
    print(table(rows, header=header), end="\n\n")
    return report([likelihood()]) or int(any(row[-1] != "met" for row in rows))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
