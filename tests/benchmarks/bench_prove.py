"""Proofs from nothing, each with its replay.

With no argument: small ones, beside SCIP (`pip install pyscipopt`), which works in floats.
With `hard`: five hard profiles and 20 random ones with n = 20. It also runs on release 0.1.0.
With a number n: how many of 50 random profiles of n are proved in 20 CPU seconds each.
"""

import random
import sys
from functools import partial

from pmlexact import Profile, profiles, prove
from pmlexact.core.partitions import profiles_up_to
from pmlexact.core.polynomial import power_sum_terms
from tests.benchmarks.timing import Comparison, best_time, report

HARD = ("3,2^6,1^5", "7,3,3,2,2,1^3", "6,5,3,3,1^3", "5,3,2,2,1^3", "4,3,2,2,1^6")
SEED = 2027
SCIP_SECONDS = 30
SCIP_GAP = 1e-6


def scip(profile, support):
    """SCIP's best value and its relative gap, with sorted atoms. It is quickest on power sums."""
    from pyscipopt import Model, quickprod, quicksum

    model = Model()
    model.hideOutput()
    model.setParams({"timing/clocktype": 1, "limits/time": SCIP_SECONDS, "limits/gap": SCIP_GAP})
    atoms = [model.addVar(lb=0, ub=1 / rank) for rank in range(1, support + 1)]
    value = model.addVar(lb=0, ub=1)
    model.addCons(quicksum(atoms) == 1)
    for rank in range(1, support):
        model.addCons(atoms[rank - 1] >= atoms[rank])
    orders, table = power_sum_terms(profile)
    sums = [model.addVar(lb=support ** (1 - order), ub=1) for order in orders]
    for order, total in zip(orders, sums, strict=True):
        model.addCons(total == quicksum(p**order for p in atoms))
    terms = (
        int(coefficient) * quickprod(s**e for s, e in zip(sums, exponents, strict=True) if e)
        for exponents, coefficient in table
    )
    model.addCons(value <= quicksum(terms))
    model.setObjective(value, "maximize")
    model.optimize()
    return model.getObjVal(), model.getGap()


def against_scip(text, support):
    profile = Profile.parse(text)
    ours, solution = best_time(partial(prove, profile, support))
    theirs, (value, gap) = best_time(partial(scip, profile, support), 1)
    assert solution.status == "proven" and value <= float(solution.value) + 1e-4
    peer = "SCIP" if gap <= SCIP_GAP else f"SCIP, stopped with a gap of {gap:.0%}"
    return Comparison(f"{text} on {support} symbols", ours, peer, theirs, 10)


def drawn(n, count):
    counts = random.Random(SEED).sample(sorted(profile.counts for profile in profiles(n)), count)
    return list(map(Profile.from_counts, counts))


def timed(chosen, time_limit):
    total = proved = 0
    for profile in chosen:
        seconds, solution = best_time(partial(prove, profile, time_limit=time_limit), 1)
        print(f"{profile}: {solution.status} in {seconds:.2f} s", flush=True)
        total, proved = total + seconds, proved + (solution.status == "proven")
    print(f"{proved} of {len(chosen)} proved, in {total:.1f} s")
    return 0


def main():
    prove(Profile.parse("4,3,2,1^4"))  # compiles
    if sys.argv[1:] == ["hard"]:
        return timed([*map(Profile.parse, HARD), *drawn(20, 20)], None)
    if sys.argv[1:]:
        from pmlexact.support.stopping import counting_cpu_time

        with counting_cpu_time():
            return timed(drawn(int(sys.argv[1]), 50), 20)
    seconds, statuses = best_time(lambda: {prove(p).status for p in profiles_up_to(7)}, 1)
    assert statuses == {"proven"}
    print(f"every profile with n <= 7: {seconds:.2f} s")
    return report([against_scip("2,1,1", 6), against_scip("3,2,1,1", 6)])


if __name__ == "__main__":
    sys.exit(main())
