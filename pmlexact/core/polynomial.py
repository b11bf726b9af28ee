"""The profile probability as a polynomial: in the probabilities, or in their power sums."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby, islice, repeat
from math import factorial
from typing import Any

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from pmlexact.core.partitions import profile_count
from pmlexact.core.power_sums import add_polynomials, exponential, exponential_cost, subset_totals
from pmlexact.core.profile import Profile, as_profile
from pmlexact.numbers import shown, whole_number
from pmlexact.support.errors import InputError
from pmlexact.support.garbage import collector_paused
from pmlexact.support.limits import check_limit
from pmlexact.support.progress import Progress, reported

MAX_TERMS = 2 * 10**6
MAX_DEGREE = 1000
MAX_VARIABLES = 200  # sympy recurses once for each
MAX_CHARACTERS = 3 * 10**8
MAX_POWER_SUM_WORK = 2 * 10**10
MAX_SYMPY_ENTRIES = 15 * 10**6  # a `Poly` holds a list for each term and variable
_FACTOR_CHARACTERS = 7  # as in *p12^34
_TERMS_IN_A_BATCH = 20_000
_FEWER_SYMBOLS = "Use fewer symbols, or the form in power sums, which holds for any support"
_GIVEN_DISTRIBUTION = "Compute the probability of a given distribution instead"

Counts = tuple[int, ...]
Term = tuple[Counts, int]


def monomial_terms(profile: Profile, support: int) -> Iterator[Term]:
    """Exponents of p1..pk and the coefficient of each term, in descending order."""
    variables = _checked_variables(profile, support)
    exponents = _placements(
        profile.counts,
        variables,
        lambda start, place, part: (0,) * (place - start) + (part,),
        lambda start: (0,) * (variables - start),
    )
    return zip(exponents, repeat(profile.arrangements))


def _placements(
    counts: Counts,
    variables: int,
    factor: Callable[[int, int, int], Any],
    end: Callable[[int], Any],
) -> Iterator[Any]:
    """Each way to give the counts to distinct variables, as a concatenation of pieces.

    `factor(start, place, part)` skips the variables from `start` and gives `part` to `place`;
    `end(start)` skips all the rest.
    """

    def ways(left: Counts, start: int) -> Iterator[Any]:
        if not left:
            yield end(start)
            return
        for place in range(start, variables - len(left) + 1):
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


def profile_polynomial(profile: Profile, support: int | Iterable[Any]) -> Any:
    """The probability of the profile, as a sympy `Poly` in the atoms.

    `support` is a list of sympy symbols for the atoms, or their number, to name them p1, p2, ...

    >>> profile_polynomial(Profile([2, 1]), 2).as_expr()
    3*p1**2*p2 + 3*p1*p2**2
    """
    from sympy import ZZ

    profile = as_profile(profile)
    symbols = _atom_symbols(profile, support)
    coefficient, zeros = ZZ(profile.arrangements), _zeros(len(symbols))

    # By symmetry, sympy's nested lists hold few different sublists: build each once.
    @cache
    def nested(counts: Counts, variables: int) -> Any:
        if variables == 0:
            return coefficient
        choices = _first_exponents(counts, variables)
        return _dense({e: nested(rest, variables - 1) for e, rest in choices}, zeros[variables - 1])

    return _poly(nested(profile.counts, len(symbols)) or zeros[len(symbols)], symbols)


def _atom_symbols(profile: Profile, support: Any) -> list[Any]:
    from sympy import Indexed, Symbol

    if isinstance(support, Symbol | Indexed):
        raise InputError(
            f"give a list with a symbol for each atom, such as [{shown(support)}]; for a formula "
            "in the number of atoms, use profile_probability"
        )
    if isinstance(support, str) or not isinstance(support, Iterable):
        return [Symbol(f"p{i + 1}") for i in range(_checked_variables(profile, support))]
    symbols = list(support)
    are_symbols = all(isinstance(each, Symbol | Indexed) for each in symbols)
    if not are_symbols or len(set(symbols)) < len(symbols):
        raise InputError(
            f"the atoms must be different sympy symbols, not {shown(symbols)}; for formulas such "
            "as 1 - t, use profile_probability"
        )
    _checked_variables(profile, len(symbols))
    return symbols


def _power_sum_pieces(
    profile: Profile, name: str = "s{}", progress: Progress | None = None
) -> tuple[list[int], Iterator[fmpq_mpoly]]:
    """The orders of the power sums, and the terms with each power of the first, descending.

    The sum s_a of the least part a arises from no merged parts, so its terms are s_a^k / k! times
    those of the profile with k fewer such parts. Leaving it out saves most of the time and memory.
    """
    orders = _checked_orders(profile)
    ring = fmpq_mpoly_ctx.get([name.format(order) for order in orders])
    least, first = orders[0], ring.gen(0)
    sums = dict(zip(orders, ring.gens(), strict=True)) | {least: ring.constant(0)}
    copies = profile.fingerprint[least]
    without_first = exponential(
        profile.fingerprint.items(),
        lambda total, _: sums[total],
        ring.constant(1),
        progress=progress,
        add_up=add_polynomials,
        varying=least,
    )[-copies - 1 :]
    pieces = (
        without_first[copies - k] * (first**k * profile.arrangements / factorial(k))
        for k in reported(range(copies, -1, -1), "writing the terms", progress)
    )
    return orders, filter(None, pieces)


def power_sum_terms(profile: Profile) -> tuple[list[int], list[Term]]:
    """The orders j of the power sums s_j that occur, and the terms in descending order."""
    orders, lazy_pieces = _power_sum_pieces(profile)
    pieces = list(lazy_pieces)
    check_limit(
        "the number of terms times the number of power sums",
        sum(map(len, pieces)) * len(orders),
        MAX_SYMPY_ENTRIES,
        "polynomial_text and the command poly can still write it",
    )
    terms = (term for piece in pieces for term in piece.terms())
    return orders, [(tuple(map(int, powers)), int(c)) for powers, c in terms]


@collector_paused()
def power_sum_polynomial(profile: Profile) -> Any:
    """The probability of the profile on any support, as a sympy `Poly` in s_j = sum_i p_i^j.

    Continuous mass counts towards s1 alone, so s1 = 1 for every distribution.

    >>> power_sum_polynomial(Profile([2, 1])).as_expr()
    3*s1*s2 - 3*s3
    """
    from sympy import ZZ, Symbol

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

    return _poly(nested(terms, 0), [Symbol(f"s{order}") for order in orders])


def _zeros(variables: int) -> list[Any]:
    """sympy's zero polynomial in none, one, two, ... variables."""
    from sympy import ZZ

    zeros: list[Any] = [ZZ(0), []]
    while len(zeros) <= variables:
        zeros.append([zeros[-1]])
    return zeros


def _dense(coefficients: dict[int, Any], zero: Any) -> list[Any]:
    return [coefficients.get(e, zero) for e in range(max(coefficients, default=-1), -1, -1)]


def _poly(rows: list[Any], symbols: list[Any]) -> Any:
    from sympy import ZZ, Poly
    from sympy.polys.polyclasses import DMP

    return Poly.new(DMP.new(rows, ZZ, len(symbols) - 1), *symbols)


def polynomial_text(
    profile: Profile,
    support: int | None = None,
    latex: bool = False,
    progress: Progress | None = None,
) -> str:
    """The polynomial on `support` symbols, or in power sums if that is None, as text or LaTeX.

    >>> polynomial_text(Profile([2, 1]), 2)
    '3*p1^2*p2 + 3*p1*p2^2'
    """
    profile = as_profile(profile)
    index = "_{{{}}}" if latex else "{}"
    if support is None:
        pieces: Iterable[str] = map(str, _power_sum_pieces(profile, "s" + index, progress)[1])
    else:
        pieces = _monomial_text(profile, _checked_variables(profile, support), index, progress)
    text: list[str] = []
    for piece in map(_in_latex, pieces) if latex else pieces:
        if text:
            text.append(" - " if piece.startswith("-") else " + ")
        text.append(piece.removeprefix("-") if text else piece)
    return "".join(text) or "0"


def _in_latex(text: str) -> str:
    for exponent in set(re.findall(r"\^\d+", text)):  # few, so quicker than one call for each match
        text = re.sub(re.escape(exponent) + r"\b", f"^{{{exponent[1:]}}}", text)
    return text.replace("*", " ")


def _monomial_text(
    profile: Profile, variables: int, index: str, progress: Progress | None
) -> Iterator[str]:
    """Sums of consecutive terms."""
    coefficient = "" if profile.arrangements == 1 else f"{fmpz(profile.arrangements)}*"

    @cache
    def factor(start: int, place: int, part: int) -> str:
        return ("*p" if start else "p") + index.format(place + 1) + f"^{part}" * (part > 1)

    monomials = _placements(profile.counts, variables, factor, lambda _: "")
    terms = _term_count(profile, variables)
    for done in range(0, terms, _TERMS_IN_A_BATCH):
        if progress:
            progress("writing the terms", done, terms)
        yield coefficient + f" + {coefficient}".join(islice(monomials, _TERMS_IN_A_BATCH))


def _term_count(profile: Profile, variables: int) -> int:
    return int(fmpz(variables - profile.symbols + 1).rising(profile.symbols) // profile.symmetries)


def _checked_variables(profile: Profile, support: Any) -> int:
    variables = whole_number(support, "the support", 1)
    check_limit("the polynomial's degree", profile.n, MAX_DEGREE, _GIVEN_DISTRIBUTION)
    check_limit("the number of variables", variables, MAX_VARIABLES, _FEWER_SYMBOLS)
    terms = _term_count(profile, variables)
    check_limit("the number of terms", terms, MAX_TERMS, _FEWER_SYMBOLS)
    characters = terms * (_digits(profile) + _FACTOR_CHARACTERS * profile.symbols)
    check_limit("the estimated number of characters", characters, MAX_CHARACTERS, _FEWER_SYMBOLS)
    return variables


def _checked_orders(profile: Profile) -> list[int]:
    advice, fingerprint = _GIVEN_DISTRIBUTION, profile.fingerprint.items()
    check_limit("the polynomial's degree", profile.n, MAX_DEGREE, advice)
    # A term is a way to merge the parts: a partition of n, and of the set of symbols.
    terms = min(profile_count(profile.n, profile.symbols), int(fmpz.bell_number(profile.symbols)))
    check_limit("the most terms that it could have", terms, MAX_TERMS, advice)
    check_limit(
        "the estimated number of characters", terms * _digits(profile), MAX_CHARACTERS, advice
    )
    work = terms * exponential_cost(fingerprint)
    check_limit("the estimated number of steps", work, MAX_POWER_SUM_WORK, advice)
    orders = subset_totals(fingerprint)
    check_limit("the number of different power sums", len(orders), MAX_VARIABLES, advice)
    return orders


def _digits(profile: Profile) -> int:
    """About the length of a coefficient."""
    return profile.arrangements.bit_length() // 3
