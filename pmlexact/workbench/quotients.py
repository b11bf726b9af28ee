"""sympy expressions as quotients of FLINT's polynomials, which are far quicker."""

from collections.abc import Iterable
from functools import cache
from math import prod
from typing import Any, NamedTuple

import sympy
from flint import fmpz_mpoly, fmpz_mpoly_ctx

from pmlexact.numbers import shown
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

MAX_DEGREE = 2000
MAX_TERMS = 10**5  # sympy takes about 0.1 ms to build each
MAX_WORK = 10**9  # products of two terms
# A product is refused before it is formed if it could have this many times too many terms.
_SPARSEST_PRODUCT = 50
_FULLY_FACTORED_DEGREE, _FULLY_FACTORED_TERMS = 100, 1000
_ADVICE = "Use a smaller sample or fewer symbols, or give the symbols values"


class Quotient(NamedTuple):
    top: fmpz_mpoly
    bottom: fmpz_mpoly


class Polynomials:
    """Those in the `variables` of some expressions: their symbols, and parts such as exp(t)."""

    def __init__(self, expressions: Iterable[Any]) -> None:
        self.variables = list(sympy.ordered(set().union(*map(_variables, expressions))))
        self._ring = fmpz_mpoly_ctx.get(("x", len(self.variables)))
        self._generators = dict(zip(self.variables, self._ring.gens(), strict=True))
        self.one = self._ring.constant(1)
        self._work = 0

    def read(self, expression: Any) -> Quotient:
        """The expression in lowest terms."""
        if expression in self._generators:
            return Quotient(self._generators[expression], self.one)
        if expression.is_Rational:
            return Quotient(self.one * expression.p, self.one * expression.q)
        if expression.is_Pow:
            parts = self.read(expression.base)[:: -1 if expression.exp < 0 else 1]
            if parts[1] == 0:
                raise InputError(f"{shown(expression)} divides by zero")
            return Quotient(*(self.power(part, abs(int(expression.exp))) for part in parts))
        (top, bottom), *others = map(self.read, expression.args)
        for above, below in others:
            if expression.is_Add:
                top = self.times(top, below) + self.times(above, bottom)
            else:
                top = self.times(top, above)
            bottom = self.times(bottom, below)
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        return Quotient(top, bottom)

    def times(self, left: fmpz_mpoly, right: fmpz_mpoly) -> fmpz_mpoly:
        """The product, within the limits on size."""
        pairs, degree = len(left) * len(right), int(left.total_degree() + right.total_degree())
        if min(len(left), len(right)) > 1:
            check_limit("the formula's degree", degree, MAX_DEGREE, _ADVICE)
        self._work += pairs
        check_limit("the work of multiplying out the formula", self._work, MAX_WORK, _ADVICE)
        most = _SPARSEST_PRODUCT * MAX_TERMS
        if pairs > most:
            box = prod(a + b + 1 for a, b in zip(left.degrees(), right.degrees(), strict=True))
            check_limit(
                "the most terms that the formula could have", min(pairs, box), most, _ADVICE
            )
        product = left * right
        check_limit("the number of terms in the formula", len(product), MAX_TERMS, _ADVICE)
        return product

    def power(self, base: fmpz_mpoly, exponent: int) -> fmpz_mpoly:
        if exponent <= 1:
            return base if exponent else self.one
        half = self.power(base, exponent // 2)
        square = self.times(half, half)
        return self.times(square, base) if exponent % 2 else square

    def factors(self, polynomial: fmpz_mpoly) -> list[Any]:
        """sympy expressions with this product. A large polynomial is not split fully."""
        is_small = (
            polynomial.total_degree() <= _FULLY_FACTORED_DEGREE
            and len(polynomial) <= _FULLY_FACTORED_TERMS
        )
        content, factors = polynomial.factor() if is_small else polynomial.factor_squarefree()
        return [sympy.Integer(int(content)), *(self._write(f) ** int(k) for f, k in factors)]

    def _write(self, polynomial: fmpz_mpoly) -> Any:
        raised = cache(lambda at, exponent: self.variables[at] ** exponent)
        terms = (
            sympy.Mul(int(c), *(raised(at, int(e)) for at, e in enumerate(exponents) if e))
            for exponents, c in polynomial.terms()
        )
        return sympy.Add(*terms)


def _variables(expression: Any) -> set[Any]:
    if expression.is_Add or expression.is_Mul or (expression.is_Pow and expression.exp.is_Integer):
        return set().union(*map(_variables, expression.args))
    return set() if expression.is_Rational else {expression}
