"""Probabilities, polynomials and enumeration beside their peers. Every answer is compared too.

Sage comes from `pip install passagemath-combinat passagemath-modules passagemath-flint`. If it is
in another environment, name that one's interpreter in SAGE_PYTHON.
"""

import json
import os
import subprocess
import sys
from fractions import Fraction

import flint
import sympy
from sympy.utilities.iterables import multiset_permutations, ordered_partitions, partitions

from pmlexact import (
    Distribution,
    Profile,
    power_sum_polynomial,
    profile_count,
    profile_polynomial,
    profile_probability,
    profiles,
)
from pmlexact.core.polynomial import polynomial_text
from tests.benchmarks.timing import Comparison, best_time, report
from tests.oracle import dynamic_programme

# Sage remembers each change of basis, so every run needs a process of its own.
SAGE = """
import json, sys, time
import passagemath_modules
from passagemath_combinat import QQ, SymmetricFunctions, multinomial, prod

counts, size = json.load(sys.stdin)
functions = SymmetricFunctions(QQ)
monomials, power_sums = functions.m(), functions.p()
power_sums(monomials[2, 1])  # loads its libraries before the clock starts
started = time.process_time()
form = power_sums(monomials[counts]) * multinomial(counts)
expanded = time.process_time()
atoms = [QQ(2 * i) / (size * (size + 1)) for i in range(1, size + 1)]
sums = [sum(p**j for p in atoms) for j in range(sum(counts) + 1)]
value = sum(coefficient * prod(sums[j] for j in shape) for shape, coefficient in form)
print(json.dumps([time.process_time() - started, expanded - started, str(value), len(form)]))
"""


def run_sage(profile, size):
    python = os.environ.get("SAGE_PYTHON", sys.executable)
    job = json.dumps([profile.counts, size])
    result = subprocess.run([python, "-c", SAGE], input=job, text=True, stdout=subprocess.PIPE)
    if result.returncode:
        sys.exit(f"Sage did not run.\n\n{__doc__}")
    return json.loads(result.stdout)


def probability(text, size, sage_runs=0, power_sum_target=None):
    """With p_i in proportion to i. Our time includes building the distribution."""
    profile, weights, job = Profile.parse(text), range(1, size + 1), f"P({text}) on {size}"
    ours, value = best_time(
        lambda: profile_probability(profile, Distribution.from_weights(weights)), 30
    )
    theirs, expected = best_time(lambda: dynamic_programme(profile.counts, weights), 30)
    assert value == expected
    yield Comparison(job, ours, "dynamic programme", theirs, 1)
    if sage_runs:
        theirs, expanding, expected, terms = min(run_sage(profile, size) for _ in range(sage_runs))
        assert value == Fraction(expected)
        yield Comparison(job, ours, "Sage", theirs, 100)
        ours, form = best_time(lambda: power_sum_polynomial(profile), 3)
        assert len(form.terms()) == terms
        yield Comparison(f"{text} in power sums", ours, "Sage", expanding, power_sum_target)


def polynomial(text, size):
    profile = Profile.parse(text)
    ring = sympy.ring(f"p1:{size + 1}", sympy.ZZ)[0]
    exponents = [*profile.counts, *[0] * (size - profile.symbols)]

    def with_sympy():
        monomials = map(tuple, multiset_permutations(exponents))
        return ring.from_dict(dict.fromkeys(monomials, profile.arrangements))

    ours, ours_result = best_time(lambda: profile_polynomial(profile, size))
    theirs, expected = best_time(with_sympy, 3)
    assert ours_result.as_dict(native=True) == dict(expected)
    yield Comparison(f"{text} in {size} variables", ours, "sympy from_dict", theirs, 2)
    ours, ours_text = best_time(lambda: polynomial_text(profile, size), 3)
    theirs, expected = best_time(lambda: str(with_sympy()), 1)
    assert ours_text == expected.replace("**", "^")
    yield Comparison("the same as text", ours, "sympy str", theirs, 2)


def enumeration(n):
    def count(items):
        total = 0
        for _ in items:
            total += 1
        return total

    ours, listed = best_time(lambda: count(profiles(n)))
    for peer, target in [(partitions, 2), (ordered_partitions, None)]:
        theirs, expected = best_time(lambda peer=peer: count(peer(n)))
        assert listed == expected
        yield Comparison(
            f"list the profiles of {n}", ours, f"sympy {peer.__name__}", theirs, target
        )


def counting(n):
    ours, counted = best_time(lambda: profile_count(n))
    theirs, expected = best_time(flint.fmpz(n).partitions_p)
    assert counted == expected
    yield Comparison(
        f"count the profiles of {n:.0e}", ours, "python-flint (we call it)", theirs, None
    )


if __name__ == "__main__":
    sys.exit(
        report(
            [
                *probability("5,4,3,2^3,1^6", 20, sage_runs=3),
                *probability("5,4,3,3,2^4,1^12", 100, sage_runs=1, power_sum_target=10),
                *probability("7,4,4,3,2^5,1^9", 40),
                *probability("12,9,7,5,4,3,2,1", 30),
                *polynomial("3,2,2,1^3", 12),
                *enumeration(60),
                *counting(10**8),
            ]
        )
    )
