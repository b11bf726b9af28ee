"""All the optima of the atlas at once: as a table, and as the Shtarkov sum."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from pmlexact.atlas.archive import shipped
from pmlexact.core import properties
from pmlexact.core.partitions import profiles
from pmlexact.numbers import Computed, Formula, Real, abridged, to_sympy, total, whole_number
from pmlexact.results.solution import Solution
from pmlexact.support.errors import LimitError
from pmlexact.support.limits import check_limit

_BEYOND = "The atlas ends there; pml solves one profile at a time beyond it"


def atlas_table(up_to: int | None = None, max_support: int | None = None) -> list[dict[str, Any]]:
    """One row for each profile of the atlas with n <= `up_to`, for `pandas.DataFrame`.

    By default it goes as far as the atlas does, which is less far under a `max_support`.

    >>> [row["profile"] for row in atlas_table(4) if not row["uniform"]]
    ['1,1', '1^3', '1^4']
    """
    coverage = shipped().coverage
    held = coverage.up_to if max_support is None else coverage.bounded_up_to
    largest = held if up_to is None else _checked_size(up_to)
    return [_row(each) for n in range(1, largest + 1) for each in _optima(n, max_support)]


def _row(solution: Solution) -> dict[str, Any]:
    profile, optimum = solution.profile, solution.distribution
    support = optimum.support_size()
    return {
        "profile": str(profile),
        "counts": profile.counts,
        "n": profile.n,
        "symbols": profile.symbols,
        "singletons": profile.fingerprint.get(1, 0),
        "status": solution.status,
        "unique": solution.unique,
        "probability": float(solution.value),
        "upper_bound": float(solution.upper_bound),
        "shape": tuple(level.count for level in optimum.levels),
        "level_probabilities": tuple(float(level.probability) for level in optimum.levels),
        "levels": len(optimum.levels),
        "atoms": optimum.atom_count,
        "continuous_mass": float(optimum.continuous_mass),
        "uniform": len(optimum.levels) == 1 and not optimum.has_continuous_mass,
        "exact": optimum.is_exact,
        "support": float(support),
        "unseen": float(support - profile.symbols),
        "entropy": float(properties.entropy(optimum)),
        "renyi_entropy": float(properties.renyi_entropy(optimum, 2)),
    }


def shtarkov_sum(n: int, max_support: int | None = None) -> Any:
    """The sum over the profiles of n of their largest probabilities, as a sympy number.

    >>> shtarkov_sum(4)
    3451/1000
    """
    optima = list(_optima(_checked_size(n), max_support))
    lower, upper = _sums(optima)
    if unproved := [each.profile for each in optima if each.status != "proven"]:
        raise LimitError(
            f"the optimum is not proved for {len(unproved)} of the profiles of {n}, such as "
            f"{unproved[0]}. shtarkov_bounds gives an interval for the sum, from "
            f"{abridged(lower, 6)} to {abridged(upper, 6)}"
        )
    return to_sympy(lower)


def shtarkov_bounds(n: int, max_support: int | None = None) -> tuple[Any, Any]:
    """Two sympy numbers around the Shtarkov sum. They are equal if every optimum is proved."""
    lower, upper = _sums(list(_optima(_checked_size(n), max_support)))
    return to_sympy(lower), to_sympy(upper)


def _sums(optima: list[Solution]) -> tuple[Any, Any]:
    lower = _plain_total(each.value for each in optima)
    if all(each.status == "proven" for each in optima):
        return lower, lower
    return lower, _plain_total(each.upper_bound for each in optima)


def _plain_total(values: Iterable[Real]) -> Real:
    """Exact within one field. Otherwise it prints as digits, not as pages of radicals."""
    result = total(values)
    return Formula(operator.pos, result) if isinstance(result, Computed) else result


def _checked_size(n: Any) -> int:
    n = whole_number(n, "n", 1)
    check_limit("n", n, shipped().up_to, _BEYOND)
    return n


def _optima(n: int, max_support: int | None) -> Iterator[Solution]:
    """For each profile that is possible on so few symbols."""
    if max_support is not None:
        max_support = whole_number(max_support, "the maximum support", 1)
    for profile in profiles(n, max_support):
        solution = shipped().lookup(profile, max_support)
        if solution is None:
            limit = "" if max_support is None else f" on at most {max_support} symbols"
            raise LimitError(f"the atlas does not hold {profile}{limit}. {_BEYOND}")
        yield solution
