"""The kinds of vectors. Each function yields its cases as JSON objects, smallest first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

from flint import fmpq, fmpz

from pmlexact.core.distribution import Distribution
from pmlexact.core.partitions import profile_count
from pmlexact.core.polynomial import power_sum_terms
from pmlexact.core.profile import Profile
from pmlexact.numbers import Algebraic, Computed, Real, number_json
from pmlexact.results.plug_ins import plug_ins
from pmlexact.results.solution import Solution
from pmlexact.support.progress import Progress, reported
from pmlexact.testing.vectors import cases
from pmlexact.testing.vectors.flags import solution_flags
from pmlexact.testing.vectors.large import large_sample
from pmlexact.testing.vectors.quantities import QUANTITIES, expected, value_json
from pmlexact.testing.vectors.solutions import questions, solution_of

MAX_POLYNOMIAL_N = 20
MAX_PARTITION_N = 1000
MAX_RISK_N = 40
RISK_ATOMS = 6
RISK_EPS = fmpq(1, 4)

Case = dict[str, Any]


class Request(NamedTuple):
    up_to: int
    random: int | None
    seed: int
    limits: list[int | None]
    large: bool
    families: bool
    progress: Progress | None


def solution_cases(request: Request) -> Iterator[Case]:
    up_to, random, seed, limits, large, families, progress = request
    asked = dict.fromkeys(
        question
        for limit in limits
        for question in questions(
            up_to, limit, random=random, seed=seed, large=large, families=families
        )
    )
    for question in reported(list(asked), "solving", progress):
        solution, sample = solution_of(question, progress=progress), large_sample(question)
        document = solution.to_json()
        del document["stopped"]
        yield {
            "id": sample.name if sample else _id(*question),
            **({"law": sample and sample.law} if large else {}),  # MATLAB needs the same fields
            **document,
            "flags": solution_flags(solution),
            "plug_in": [
                each.description | {"value": number_json(each.pml)}
                for each in plug_ins(_as_computed(solution))
            ],
        }


def _id(subject: Profile | int, max_support: int | None) -> str:
    return str(subject) if max_support is None else f"{subject} k={max_support}"


def _as_computed(solution: Solution) -> Solution:
    """Irrational properties then get decimals alone; their polynomials are long and slow."""
    exact = solution.distribution
    if exact.field is None:
        return solution
    levels = [(_computed(p), count) for p, count in exact.levels]
    distribution = Distribution.from_levels(levels, _computed(exact.continuous_mass))
    return replace(solution, distribution=distribution)


def _computed(number: Real) -> Real:
    return Computed(number.enclosure) if isinstance(number, Algebraic) else number


def _profile_json(profile: Profile) -> Case:
    return {"profile": list(profile.counts), "n": profile.n}


def probability_cases(request: Request) -> Iterator[Case]:
    chosen = cases.probability_cases(request.up_to, request.random, request.seed)
    for case in reported(chosen, "probabilities", request.progress):
        yield {
            "id": f"{case.profile} {_name(case.distribution)}",
            **_profile_json(case.profile),
            **case.distribution.to_json(),
            **{quantity: value_json(expected(case, quantity)) for quantity in QUANTITIES},
            "flags": case.flags,
        }


def _name(distribution: Distribution) -> str:
    """A short label that depends on the distribution alone, so ids survive added cases."""
    text = " ".join(f"{p}*{count}" for p, count in distribution.levels)
    return f"d{crc32(text.encode()):08x}"


def polynomial_cases(request: Request) -> Iterator[Case]:
    size = cases.checked_size(request.up_to, MAX_POLYNOMIAL_N, "polynomial cases")
    for profile in cases.chosen_profiles(size, None, request.random, request.seed):
        orders, terms = power_sum_terms(profile)
        yield {
            "id": str(profile),
            **_profile_json(profile),
            "monomial_coefficient": str(profile.arrangements),
            "power_sum_terms": [
                {
                    "orders": [j for j, e in zip(orders, powers, strict=True) for _ in range(e)],
                    "coefficient": str(coefficient),
                }
                for powers, coefficient in terms
            ],
        }


def partition_cases(request: Request) -> Iterator[Case]:
    size = cases.checked_size(request.up_to, MAX_PARTITION_N, "partition counts")

    def draw(generator: Random) -> tuple[int, int | None]:
        n = generator.randint(1, size)
        return n, generator.choice([None, generator.randint(1, n)])

    if request.random is None:
        sizes = range(1, size + 1)
        chosen = [(n, k) for n in sizes for k in (None, 2, 5, 10) if k is None or k < n]
    else:
        chosen = cases.distinct_draws(draw, request.random, request.seed)
    for n, most in sorted(chosen, key=lambda pair: (pair[0], pair[1] or 0)):
        yield {
            "id": _id(n, most),
            "n": n,
            "max_parts": most,
            "count": str(fmpz(profile_count(n, most))),
        }


def _estimators(atoms: int, n: int) -> dict[tuple[str, str], Callable[[], Any]]:
    """By property and estimator. The PML plug-in appears only where every PML is proven."""
    from pmlexact import estimation
    from pmlexact.atlas.coverage import BOUNDED_UP_TO

    targets = {
        "entropy": estimation.Entropy(),
        "support_size": estimation.SupportSize(),
        "support_coverage": estimation.SupportCoverage(2 * n),
        "distance_to_uniformity": estimation.DistanceToUniformity(atoms),
    }
    makers: dict[tuple[str, str], Callable[[], Any]] = {}
    for name, target in targets.items():
        makers[name, "sml_plugin"] = partial(estimation.sml_plugin, target)
        if n <= BOUNDED_UP_TO:
            makers[name, "pml_plugin"] = partial(estimation.pml_plugin, target, atoms)
    makers["entropy", "miller_madow"] = partial(estimation.miller_madow, estimation.Entropy())
    return makers


def risk_cases(request: Request) -> Iterator[Case]:
    from pmlexact.estimation import Risk, zipf

    size = cases.checked_size(request.up_to, MAX_RISK_N, "risk cases")

    def draw(generator: Random) -> tuple[int, Distribution, tuple[str, str]]:
        n, atoms = generator.randint(1, size), generator.randint(2, RISK_ATOMS)
        distribution = Distribution.from_weights([generator.randint(1, 20) for _ in range(atoms)])
        return n, distribution, generator.choice(list(_estimators(atoms, n)))

    if request.random is None:
        laws = [Distribution(["1/2", "5/16", "3/16"]), Distribution.uniform(4), zipf(5)]
        chosen = [
            (n, law, names)
            for n in range(1, size + 1)
            for law in laws
            for names in _estimators(law.atom_count, n)
        ]
    else:
        chosen = sorted(cases.distinct_draws(draw, request.random, request.seed), key=itemgetter(0))
    for n, law, (target, estimator) in reported(chosen, "risks", request.progress):
        risk = Risk(law, n, _estimators(law.atom_count, n)[target, estimator]())
        failure = risk.failure_probability(RISK_EPS)
        yield {
            "id": f"{target} {estimator} n={n} {_name(law)}",
            "n": n,
            "status": "best_known" if risk.best_known else "proven",
            **law.to_json(),
            "property": target,
            "estimator": estimator,
            "truth": number_json(risk.truth),
            "bias": number_json(_computed(risk.bias)),
            "mean_squared_error": number_json(_computed(risk.mean_squared_error)),
            "eps": number_json(RISK_EPS),
            "failure_probability_lower": number_json(failure.lower),
            "failure_probability_upper": number_json(failure.upper),
        }
