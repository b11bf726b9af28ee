"""A user's number as one of ours: from any rational, a float, text with radicals, or sympy."""

import ast
import math
import operator
from functools import reduce
from typing import Any

from flint import arb, fmpq, fmpz_poly

from pmlexact.numbers.algebraic import Algebraic, Exact, in_one_field, root_of
from pmlexact.numbers.arithmetic import Real, total
from pmlexact.numbers.computed import Computed, Formula, Operation, compare
from pmlexact.numbers.derived import rational_power
from pmlexact.numbers.logarithms import from_nats, logarithm
from pmlexact.numbers.precision import working_precision
from pmlexact.numbers.rational import Rational, is_sympy, shown, to_rational
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

MAX_TEXT_LENGTH = 400
_FEW_TERMS = 4  # added one by one, so that a few different radicals stay exact
_OPERATORS: dict[type, Operation] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def to_exact(value: Any) -> Exact:
    """Convert a user's number: any rational, a float as it prints, text, or a sympy algebraic."""
    if isinstance(value, Algebraic):
        return value
    if is_sympy(value):
        return _exact_from_sympy(value)
    if isinstance(value, str) and ("sqrt" in value or "^(" in value):
        return _parse_radicals(value)
    if isinstance(value, Computed):
        raise InputError(f"{shown(value)} is known only numerically, and not exactly")
    return Rational(to_rational(value))


def to_real(value: Any) -> Real:
    """As `to_exact`, but computed numbers are taken too, and sympy's `log`, `exp` and `pi`."""
    if isinstance(value, Computed):
        return value
    return _real_from_sympy(value) if is_sympy(value) else to_exact(value)


def non_negative(value: Any, name: str) -> Real:
    number = to_real(value)
    if compare(number, 0) == -1:
        raise InputError(f"{name} cannot be negative: {shown(value)}")
    return number


def chance(value: Any, name: str) -> fmpq:
    number = to_rational(value)
    if not 0 < number <= 1:
        raise InputError(f"{name} must be above 0 and at most 1, not {shown(value)}")
    return number


def _exactly(operation: Operation, left: Exact, right: Exact) -> Exact:
    return operation(*in_one_field([left, right]))


def _parse_radicals(text: str) -> Exact:
    """Read numbers, + - * / ^, brackets and sqrt. The text is parsed, never run."""
    check_limit(f"the length of {shown(text)}", len(text), MAX_TEXT_LENGTH)
    source = text.strip().replace("^", "**")

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float()):
                return Rational(to_rational(ast.get_source_segment(source, node)))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value(operand)
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return rational_power(value(left), value(right))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _exactly(_OPERATORS[type(op)], value(left), value(right))
            case ast.Call(func=ast.Name(id="sqrt"), args=[argument], keywords=[]):
                return rational_power(value(argument), fmpq(1, 2))
        raise SyntaxError

    try:
        return value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ZeroDivisionError, RecursionError):
        raise InputError(f"{shown(text)} is not a number such as 1/2 - sqrt(7)/14") from None


def _ours(expression: Any) -> Any:
    """The number that `to_sympy` made this expression from, if it did."""
    value = getattr(expression, "value", None)
    return value if isinstance(value, Algebraic | Computed) else None


def _exact_from_sympy(expression: Any) -> Exact:
    import sympy

    if isinstance(known := _ours(expression), Algebraic):
        return known
    if not isinstance(expression, sympy.Expr):
        raise InputError(f"{shown(expression)} is not a number")
    if expression.is_Rational:
        return Rational(expression.p, expression.q)
    if expression.is_Float:
        return Rational(to_rational(str(expression)))
    if expression.is_Add or expression.is_Mul:
        terms = in_one_field([_exact_from_sympy(term) for term in expression.args])
        return reduce(operator.add if expression.is_Add else operator.mul, terms)
    if expression.is_Pow and expression.exp.is_Rational:
        return rational_power(*map(_exact_from_sympy, expression.args))
    is_algebraic = isinstance(expression, sympy.CRootOf) or expression.is_algebraic
    if not (expression.is_number and expression.is_real and is_algebraic):
        raise InputError(f"{shown(expression)} is not a real algebraic number")
    coefficients = sympy.minimal_polynomial(expression, polys=True).all_coeffs()

    def enclosure(bits: int) -> arb:
        value = to_rational(sympy.Rational(expression.evalf(bits // 3 + 10, strict=True)))
        with working_precision(bits + 8):
            return arb(value) * arb(1, fmpq(1, 2**bits))

    return root_of(fmpz_poly([int(c) for c in reversed(coefficients)]), enclosure)


def _real_from_sympy(expression: Any) -> Any:
    import sympy

    if (known := _ours(expression)) is not None:
        return known
    if expression is sympy.E or expression is sympy.pi:
        return Formula(arb.const_e if expression is sympy.E else arb.pi)
    if not isinstance(expression, sympy.Add | sympy.Mul | sympy.Pow | sympy.log | sympy.exp):
        return _exact_from_sympy(expression)
    if not expression.is_number:
        raise InputError(f"{shown(expression)} is not a number")
    for factor in sympy.Mul.make_args(expression):  # sympy writes log(x, b) as log(x) / log(b)
        if factor.is_Pow and factor.exp == -1 and isinstance(factor.base, sympy.log):
            rest, base = expression / factor, _real_from_sympy(factor.base.args[0])
            if compare(base, 1) == 1:
                return from_nats(_real_from_sympy(rest), base)
    parts = list(map(_real_from_sympy, expression.args))
    if expression.is_Add:
        return sum(parts) if len(parts) <= _FEW_TERMS else total(parts)
    if expression.is_Mul:
        return math.prod(parts)
    if isinstance(expression, sympy.exp):
        return Formula(arb.exp, *parts)
    is_whole_power = expression.is_Pow and expression.exp.is_Integer
    if not is_whole_power and compare(parts[0], 0) == -1:
        raise InputError(f"{shown(expression)} is not a real number")
    if isinstance(expression, sympy.log):
        return logarithm(*parts)
    is_algebraic = isinstance(parts[1], fmpq) and not isinstance(parts[0], Computed)
    return rational_power(*parts) if is_algebraic else Formula(operator.pow, *parts)
