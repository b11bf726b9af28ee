"""Proofs from nothing, beside SCIP (`pip install pyscipopt`), which works in floats.

With an argument n, it instead counts the profiles of n that are proved in 20 seconds each.
"""

import sys
from functools import partial

from pmlexact import Profile, profiles, prove
from pmlexact.atlas.workers import on_cores
from pmlexact.core.partitions import profiles_up_to
from pmlexact.core.polynomial import power_sum_terms
from tests.benchmarks.timing import Comparison, best_time, report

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


def attempt(profile):
    return profile, prove(profile, time_limit=20).status


def main():
    prove(Profile.parse("4,2,1"))  # compiles
    if len(sys.argv) > 1:
        outcomes = list(on_cores(attempt, list(profiles(int(sys.argv[1])))))
        unproved = [str(profile) for profile, status in outcomes if status != "proven"]
        print(f"{len(outcomes) - len(unproved)} of {len(outcomes)} proved; not:", *unproved)
        return 0
    seconds, statuses = best_time(lambda: {prove(p).status for p in profiles_up_to(7)}, 1)
    assert statuses == {"proven"}
    print(f"every profile with n <= 7: {seconds:.2f} s")
    return report([against_scip("2,1,1", 6), against_scip("3,2,1,1", 6)])


if __name__ == "__main__":
    sys.exit(main())
