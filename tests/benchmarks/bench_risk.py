"""A whole exact risk, against computing only its profile probabilities one call at a time.

Run with `python -m tests.benchmarks.bench_risk`.
"""

import sys
from math import lcm

from pmlexact import profiles
from pmlexact.estimation import Entropy, Risk, sml_plugin, zipf
from pmlexact.likelihood.probability import exact_probability
from tests.benchmarks.timing import Comparison, best_time, report
from tests.oracle import dynamic_programme

EPS = "1/4"


def compare(size, n):
    distribution = zipf(size)
    weights = [lcm(*range(1, size + 1)) // rank for rank in range(1, size + 1)]

    def whole_risk():
        risk = Risk(distribution, n, sml_plugin(Entropy()))
        return float(risk.bias), float(risk.mean_squared_error), risk.failure_probability(EPS)

    ours, _ = best_time(whole_risk, repeats=3)
    peers = {
        "one probability call a profile": lambda p: exact_probability(p, distribution),
        "the plain dynamic programme": lambda p: dynamic_programme(p.counts, weights),
    }
    for name, peer in peers.items():
        theirs, law = best_time(lambda peer=peer: list(map(peer, profiles(n, size))), repeats=1)
        assert sum(law) == 1
        yield Comparison(f"SML entropy, n = {n}, Zipf on {size}", ours, name, theirs, 10)


if __name__ == "__main__":
    sys.exit(report([*compare(10, 40), *compare(30, 30)]))
