"""The values of a family's one parameter at which it is a distribution."""

import math
from typing import Any, NamedTuple

import sympy
from flint import fmpz_mpoly, fmpz_poly

from pmlexact.core.distribution import Distribution
from pmlexact.core.family import Family
from pmlexact.numbers import Algebraic, Exact, Rational, shown, to_exact, to_sympy
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.workbench.quotients import Polynomials

MAX_EXPONENT = 10**6


class Curve(NamedTuple):
    """A quotient of polynomials in the parameter."""

    top: fmpz_poly
    bottom: fmpz_poly

    @classmethod
    def of(cls, top: fmpz_mpoly, bottom: fmpz_mpoly) -> "Curve":
        return cls(_in_one_variable(top), _in_one_variable(bottom))

    def at(self, point: Exact) -> Exact:
        """The value at a rational, or at the generator of a field."""
        if isinstance(point, Algebraic):
            return point.field.element(self.top, self.bottom)
        return Rational(self.top(point) / self.bottom(point))


def _in_one_variable(polynomial: fmpz_mpoly) -> fmpz_poly:
    degree = int(polynomial.total_degree())
    check_limit("the formula's degree", degree, MAX_EXPONENT)
    coefficients = polynomial.to_dict()
    return fmpz_poly([coefficients.get((power,), 0) for power in range(degree + 1)])


class Domain:
    """Those where no `nonzero` polynomial vanishes, and no `non_negative` one is below 0."""

    def __init__(self, family: Family, parameter: Any, over: Any) -> None:
        self.parameter = _only_symbol(family, parameter)
        self.ring = Polynomials([self.parameter, *family.expressions])
        for part in set(self.ring.variables) - {self.parameter}:
            raise InputError(
                f"to maximise exactly, the family must be made of rationals and {self.parameter} "
                f"by +, -, * and /, but it holds {shown(part)}"
            )
        self._levels = [(self._curve(p), self._curve(count)) for p, count in family.levels]
        self._continuous_mass = self._curve(family.continuous_mass)
        counts = [count for _, count in family.levels if count.free_symbols]
        over = _as_range(over)
        over_integers = isinstance(over, range | sympy.Range)
        self.is_whole = bool(counts or self.parameter.is_integer or over_integers)
        for count in counts:
            self._check_always_whole(count)

        at_least_zero, excluded = _restrictions(self.parameter, over)
        powers = set().union(*(each.atoms(sympy.Pow) for each in family.expressions))
        excluded += [power.base for power in powers if power.exp < 0]
        curves = map(self._curve, {*family.expressions, *at_least_zero})
        self.non_negative = [top * bottom for top, bottom in curves]
        self.nonzero = [self._curve(each).top for each in excluded]

    def _curve(self, expression: Any) -> Curve:
        return Curve.of(*self.ring.read(expression))

    def _check_always_whole(self, count: Any) -> None:
        """A polynomial that is whole at degree + 1 consecutive integers is whole at all."""
        top, bottom = self._curve(count)
        if bottom.degree() > 0 or any(top(k) % bottom[0] for k in range(top.degree() + 1)):
            raise InputError(
                f"the number of atoms {shown(count)} is not whole for every whole "
                f"{self.parameter}; choose a parameter for which it is"
            )

    def __contains__(self, point: Exact) -> bool:
        def value(polynomial: fmpz_poly) -> Exact:
            return Curve(polynomial, fmpz_poly([1])).at(point)

        return all(value(each) != 0 for each in self.nonzero) and all(
            value(each) >= 0 for each in self.non_negative
        )

    def member(self, point: Exact) -> Distribution:
        levels: Any = [(p.at(point), count.at(point)) for p, count in self._levels]
        return Distribution.from_levels(levels, self._continuous_mass.at(point))


def _only_symbol(family: Family, parameter: Any) -> Any:
    symbols = family.free_symbols
    if len(symbols) > 1:
        names = ", ".join(sorted(map(str, symbols)))
        raise InputError(f"the family must have one symbol, not {names}; fix the others with subs")
    [symbol] = symbols
    if parameter is not None and parameter != symbol:
        raise InputError(
            f"the family's parameter is the sympy symbol {symbol}, not {shown(parameter)}; "
            "give a range of values as over=(low, high)"
        )
    if symbol.is_even or symbol.is_odd or symbol.is_prime or symbol.is_composite:
        raise InputError(f"{symbol} may be declared an integer, but not a special kind of one")
    return symbol


def _restrictions(symbol: Any, over: Any) -> tuple[list[Any], list[Any]]:
    """From the symbol's assumptions and the range: expressions that are >= 0, and not 0."""
    at_least_zero = [side for side in (symbol, -symbol) if side.is_nonnegative]
    excluded = [symbol] if symbol.is_nonzero else []
    for direction, (end, is_open) in zip((1, -1), _ends(over), strict=True):
        if end is not None and end != -direction * math.inf:
            if not (exact := to_sympy(to_exact(end))).is_Rational:
                raise InputError(f"the ends of the range must be rational, not {shown(end)}")
            distance = direction * (symbol - exact)
            at_least_zero.append(distance)
            excluded += [distance] * bool(is_open)
    return at_least_zero, excluded


def _as_range(over: Any) -> Any:
    """sympy's named sets of integers are not ranges, so they are converted."""
    starts = {sympy.Naturals: 1, sympy.Naturals0: 0, sympy.Integers: -sympy.oo}
    is_named = isinstance(over, sympy.Set) and over in starts
    return sympy.Range(starts[over], sympy.oo) if is_named else over


def _ends(over: Any) -> list[tuple[Any, bool]]:
    """The two ends of a range, each with whether it is left out."""
    if over is None:
        return [(None, False)] * 2
    if isinstance(over, range | sympy.Range) and over.step == 1:
        return [(over.start, False), (over.stop, True)]
    if isinstance(over, sympy.Interval):
        return [(over.start, over.left_open), (over.end, over.right_open)]
    if isinstance(over, tuple | list) and len(over) == 2:
        return [(end, False) for end in over]
    raise InputError(
        f"over must be a pair of ends, a range of step 1 or a sympy Interval, not {shown(over)}"
    )
