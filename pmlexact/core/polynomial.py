"""The profile probability as a polynomial: in the probabilities, or in their power sums."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import groupby, repeat
from typing import Any

from flint import fmpq_mpoly_ctx, fmpz

from pmlexact.core.partitions import profile_count
from pmlexact.core.power_sums import exponential, exponential_cost, subset_totals
from pmlexact.core.profile import Profile, as_profile
from pmlexact.numbers import whole_number
from pmlexact.support.errors import LimitError
from pmlexact.support.limits import about

MAX_TERMS = 2 * 10**6
MAX_DEGREE = 1000
MAX_VARIABLES = 200  # sympy recurses once for each
MAX_CHARACTERS = 3 * 10**8
MAX_POWER_SUM_WORK = 2 * 10**10

Counts = tuple[int, ...]
Term = tuple[Counts, int]


def monomial_terms(profile: Profile, support: int) -> Iterator[Term]:
    """Exponents of p1..pk and the coefficient of each term, in descending order."""
    support = _checked_support(profile, support)
    exponents = _placements(
        profile.counts,
        support,
        lambda start, place, part: (0,) * (place - start) + (part,),
        lambda start: (0,) * (support - start),
    )
    return zip(exponents, repeat(profile.arrangements))


def _placements(
    counts: Counts, support: int, factor: Callable[[int, int, int], Any], end: Callable[[int], Any]
) -> Iterator[Any]:
    """Each way to give the counts to distinct variables, as a concatenation of pieces.

    `factor(start, place, part)` skips the variables from `start` and gives `part` to `place`;
    `end(start)` skips all the rest.
    """

    def ways(left: Counts, start: int) -> Iterator[Any]:
        if not left:
            yield end(start)
            return
        for place in range(start, support - len(left) + 1):
            for part, rest in _first_exponents(left, len(left)):
                endings = remembered if len(rest) <= len(counts) // 2 else ways
                yield from map(factor(start, place, part).__add__, endings(rest, place + 1))

    remembered = cache(lambda left, start: list(ways(left, start)))
    return ways(counts, 0)


def _first_exponents(counts: Counts, variables: int) -> Iterator[tuple[int, Counts]]:
    """Each exponent that the first variable can have, with the counts left for the others."""
    if len(counts) <= variables:
        for part in dict.fromkeys(counts):
            place = counts.index(part)
            yield part, counts[:place] + counts[place + 1 :]
    if len(counts) < variables:
        yield 0, counts


def profile_polynomial(profile: Profile, support: int) -> Any:
    """The probability of the profile on `support` symbols, as a sympy `Poly` in p1, p2, ...

    >>> profile_polynomial(Profile([2, 1]), 2).as_expr()
    3*p1**2*p2 + 3*p1*p2**2
    """
    from sympy import ZZ

    profile = as_profile(profile)
    support = _checked_support(profile, support)
    coefficient, zeros = ZZ(profile.arrangements), _zeros(support)

    # By symmetry, sympy's nested lists hold few different sublists: build each once.
    @cache
    def nested(counts: Counts, variables: int) -> Any:
        if variables == 0:
            return coefficient
        choices = _first_exponents(counts, variables)
        return _dense({e: nested(rest, variables - 1) for e, rest in choices}, zeros[variables - 1])

    names = [f"p{i + 1}" for i in range(support)]
    return _poly(nested(profile.counts, support) or zeros[support], names)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Building a million small lists spends most of its time looking for cycles, and has none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def power_sum_terms(profile: Profile) -> tuple[list[int], list[Term]]:
    """The orders j of the power sums s_j that occur, and the terms in descending order."""
    _check_power_sum_size(profile)
    fingerprint = profile.fingerprint.items()
    orders = subset_totals(fingerprint)
    if len(orders) > MAX_VARIABLES:
        raise LimitError(
            f"the polynomial has {len(orders)} different power sums, past the limit of "
            f"{MAX_VARIABLES}; compute the probability of a given distribution instead"
        )
    variables = dict(zip(orders, fmpq_mpoly_ctx.get(("s", len(orders))).gens(), strict=True))
    monomial = exponential(fingerprint, lambda total, _: variables[total], 1)[-1]
    polynomial = monomial * profile.arrangements
    return orders, [(tuple(map(int, powers)), int(c)) for powers, c in polynomial.terms()]


@_no_garbage_collection()
def power_sum_polynomial(profile: Profile) -> Any:
    """The probability of the profile on any support, as a sympy `Poly` in s_j = sum_i p_i^j.

    Continuous mass counts towards s1 alone, so s1 = 1 for every distribution.

    >>> power_sum_polynomial(Profile([2, 1])).as_expr()
    3*s1*s2 - 3*s3
    """
    from sympy import ZZ

    orders, terms = power_sum_terms(as_profile(profile))
    zeros = _zeros(len(orders))

    def nested(group: list[Term], place: int) -> Any:
        if len(group) == 1:
            [(powers, coefficient)] = group
            rows = ZZ(coefficient)
            for exponent, zero in zip(reversed(powers[place:]), zeros, strict=False):
                rows = [rows, *[zero] * exponent] if exponent else [rows]
            return rows
        by_exponent = groupby(group, lambda term: term[0][place])
        inner = {exponent: nested(list(part), place + 1) for exponent, part in by_exponent}
        return _dense(inner, zeros[len(orders) - place - 1])

    return _poly(nested(terms, 0), [f"s{order}" for order in orders])


def _zeros(variables: int) -> list[Any]:
    """sympy's zero polynomial in none, one, two, ... variables."""
    from sympy import ZZ

    zeros: list[Any] = [ZZ(0), []]
    while len(zeros) <= variables:
        zeros.append([zeros[-1]])
    return zeros


def _dense(coefficients: dict[int, Any], zero: Any) -> list[Any]:
    return [coefficients.get(e, zero) for e in range(max(coefficients, default=-1), -1, -1)]


def _poly(rows: list[Any], names: list[str]) -> Any:
    from sympy import ZZ, Poly, Symbol
    from sympy.polys.polyclasses import DMP

    return Poly.new(DMP.new(rows, ZZ, len(names) - 1), *map(Symbol, names))


def polynomial_text(profile: Profile, support: int | None = None, latex: bool = False) -> str:
    """The polynomial on `support` symbols, or in power sums if that is None, as text or LaTeX.

    >>> polynomial_text(Profile([2, 1]), 2)
    '3*p1^2*p2 + 3*p1*p2^2'
    """
    profile = as_profile(profile)
    times, variable, raised = (" ", "{}_{{{}}}", "^{{{}}}") if latex else ("*", "{}{}", "^{}")

    @cache
    def factor(letter: str, index: int, exponent: int) -> str:
        name = times + variable.format(letter, index)
        return name + raised.format(exponent) if exponent > 1 else name * exponent

    def lead(coefficient: int) -> str:
        return f" {'-' if coefficient < 0 else '+'} {fmpz(abs(coefficient))}"

    if support is None:
        orders, terms = power_sum_terms(profile)
        text = "".join(lead(c) + "".join(map(factor, repeat("s"), orders, e)) for e, c in terms)
    else:
        monomials = _placements(
            profile.counts,
            _checked_support(profile, support),
            lambda _, place, part: factor("p", place + 1, part),
            lambda _: "",
        )
        text = lead(profile.arrangements).join(["", *monomials])
    text = text.replace(f" + 1{times}", " + ").replace(f" - 1{times}", " - ")
    return text.removeprefix(" + ") or "0"


def _checked_support(profile: Profile, support: int) -> int:
    support = whole_number(support, "the support", 1)
    _check_degree(profile)
    placements = fmpz(support - profile.symbols + 1).rising(profile.symbols)
    terms = placements // profile.symmetries
    characters = terms * (profile.arrangements.bit_length() // 3 + 7 * profile.symbols)
    if terms > MAX_TERMS or support > MAX_VARIABLES or characters > MAX_CHARACTERS:
        raise LimitError(
            f"the polynomial has {about(terms)} terms in {about(support)} variables, "
            f"{about(characters)} characters in all; the limits are {about(MAX_TERMS)}, "
            f"{MAX_VARIABLES} and {about(MAX_CHARACTERS)}. Use fewer symbols, or the form in "
            "power sums, which holds for any support"
        )
    return support


def _check_power_sum_size(profile: Profile) -> None:
    _check_degree(profile)
    # A term is a way to merge the parts: a partition of n, and of the set of symbols.
    terms = min(profile_count(profile.n, profile.symbols), int(fmpz.bell_number(profile.symbols)))
    work = terms * exponential_cost(profile.fingerprint.items())
    if terms > MAX_TERMS or work > MAX_POWER_SUM_WORK:
        raise LimitError(
            f"the form in power sums has up to {about(terms)} terms and takes up to {about(work)} "
            f"steps; the limits are {about(MAX_TERMS)} and {about(MAX_POWER_SUM_WORK)}. "
            "Compute the probability of a given distribution instead"
        )


def _check_degree(profile: Profile) -> None:
    if profile.n > MAX_DEGREE:
        raise LimitError(
            f"the polynomial has degree {profile.n:,}, past the limit of {MAX_DEGREE:,}; "
            "compute the probability of a given distribution instead"
        )
