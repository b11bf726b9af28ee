"""Algebraic numbers as radicals, written and read without sympy."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from flint import fmpq, fmpz

from pmlexact.numbers.algebraic import Algebraic, Exact
from pmlexact.numbers.fields import rational_power
from pmlexact.numbers.rational import Rational, shown, to_rational
from pmlexact.support.errors import InputError, LimitError

_MAX_FIELD_DEGREE = 16  # in larger fields even the minimal polynomial is slow to find
_MAX_LENGTH = 400
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: rational_power,
}


def quadratic_parts(number: Algebraic) -> tuple[fmpq, fmpq, fmpz] | None:
    """Rationals a and b and an integer d with number = a + b sqrt(d), if there are any."""
    if number.field.degree % 2 or number.field.degree > _MAX_FIELD_DEGREE:
        return None
    if number.polynomial.degree() != 2:
        return None
    constant, linear, leading = number.polynomial.coeffs()
    centre = fmpq(-linear, 2 * leading)
    outside, inside = fmpq(1, 2 * leading), fmpz(1)
    for factor, times in (linear**2 - 4 * leading * constant).factor_smooth(20):
        if factor.is_square():
            factor, times = factor.isqrt(), 2 * times
        outside *= factor ** (times // 2)
        inside *= factor ** (times % 2)
    return centre, outside if number > centre else -outside, inside


def nested_parts(number: Algebraic) -> tuple[fmpq, int, Algebraic] | None:
    """A rational a, a sign and a quadratic y with number = a + sign sqrt(y), if there are any."""
    if number.field.degree % 4 or number.field.degree > _MAX_FIELD_DEGREE:
        return None
    if number.polynomial.degree() != 4:
        return None
    centre = fmpq(-number.polynomial[3], 4 * number.polynomial[4])
    square = (number - centre) ** 2
    return (centre, 1 if number > centre else -1, square) if quadratic_parts(square) else None


def radical_form(number: Algebraic) -> str | None:
    """Text such as "1/2 - sqrt(7)/14", with at most two square roots; None if there is none."""
    if quadratic := quadratic_parts(number):
        centre, factor, radicand = quadratic
        root = f"sqrt({radicand})"
        root = root if abs(factor.p) == 1 else f"{abs(factor.p)}*{root}"
        return _sum(centre, factor > 0, root if factor.q == 1 else f"{root}/{factor.q}")
    if nested := nested_parts(number):
        centre, sign, square = nested
        return _sum(centre, sign > 0, f"sqrt({radical_form(square)})")
    return None


def _sum(centre: fmpq, plus: bool, root: str) -> str:
    if centre == 0:
        return root if plus else f"-{root}"
    if centre < 0 and plus:
        return f"{root} - {-centre}"
    return f"{centre} {'+' if plus else '-'} {root}"


def parse_radicals(text: str) -> Exact:
    """Read numbers, + - * / ^, brackets and sqrt. The text is parsed, never run."""
    if len(text) > _MAX_LENGTH:
        raise LimitError(f"{shown(text)} is past the limit of {_MAX_LENGTH} characters")
    source = text.strip().replace("^", "**")

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float()):
                return Rational(to_rational(ast.get_source_segment(source, node)))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value(operand)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
            case ast.Call(func=ast.Name(id="sqrt"), args=[argument], keywords=[]):
                return rational_power(value(argument), fmpq(1, 2))
        raise SyntaxError

    try:
        return value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ZeroDivisionError, RecursionError):
        raise InputError(f"{shown(text)} is not a number such as 1/2 - sqrt(7)/14") from None
