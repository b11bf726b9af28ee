"""Numbers known through enclosures, and what all numbers other than rationals have in common."""

import math
import numbers
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from flint import arb, fmpq

from pmlexact.numbers.digits import Digits, enclosed_digits
from pmlexact.numbers.precision import accurate, working_precision
from pmlexact.numbers.rational import PLAIN, Rational, is_sympy, leads_arithmetic, to_rational
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError, UndecidedError

BITS = 128  # one enclosure of so many bits serves signs, floats and usual decimals
PRINTED_DIGITS = 17
MAX_CLOSED_FORM = 300  # numbers and operations in one sympy expression; each takes a millisecond
MAX_CLOSED_FORM_BITS = 2_000  # of one integer in it, since sympy tries to factor them
_MAX_CLOSED_FORM_POWER = 100  # sympy expands powers, at any cost
_ZERO_BITS = 20_000  # how far a computed number is refined before it is suspected to be zero

Operation = Callable[..., Any]


def _arithmetic(operation: Operation, reflected: bool = False) -> Any:
    def method(self: "Refinable", other: Any) -> Any:
        ours: Any = self
        if isinstance(other, (Refinable, *PLAIN)):
            return self._apply(operation, *((other, self) if reflected else (self, other)))
        if is_sympy(other):
            ours = self.in_sympy()
        elif leads_arithmetic(other) or not isinstance(other, numbers.Real | Decimal):
            return NotImplemented
        elif isinstance(other, numbers.Rational | Decimal) or self._absorbs(float(other)):
            other = to_rational(other)
        else:
            ours = float(self)
        return operation(other, ours) if reflected else operation(ours, other)

    return method


def _comparison(operation: Operation) -> Any:
    def method(self: "Refinable", other: Any) -> Any:
        if not isinstance(other, (Refinable, *PLAIN)):
            if is_sympy(other) and operation is operator.eq:
                from pmlexact.numbers import sympy_types

                return sympy_types.are_equal(self, other)
            if is_sympy(other):
                return operation(self.in_sympy(), other)
            if leads_arithmetic(other) or not isinstance(other, numbers.Real | Decimal):
                return NotImplemented
            if isinstance(other, numbers.Rational):
                other = to_rational(other)
            elif math.isfinite(other):
                other = fmpq(*other.as_integer_ratio())  # type: ignore[union-attr]
            else:
                return operation(0, other)
        return (
            self._equals(other) if operation is operator.eq else operation(_order(self, other), 0)
        )

    return method


class Refinable:
    """A real number that has enclosures, and through them meets floats, mpmath and sympy."""

    is_limited = False
    """Whether its enclosures stop narrowing, so that only so many digits can ever be had."""
    _best: tuple[int, arb] = (0, arb.nan())

    def _evaluate(self, bits: int) -> arb:
        """A ball around the number. The working precision has been set to `bits`."""
        raise NotImplementedError

    def enclosure(self, bits: int) -> arb:
        """The ball for a working precision of at least `bits`."""
        if bits > self._best[0]:
            bits = max(bits, BITS)
            with working_precision(bits):
                if bits > self._best[0]:  # another thread may have gone first
                    self._best = bits, self._evaluate(bits)
        return self._best[1]

    def accurate(self, bits: int) -> arb:
        """A ball with a relative radius of at most 2^-bits, or else the best that can be had."""
        give_up = bits + BITS if self.is_limited else 2 * bits + _ZERO_BITS
        ball = accurate(self.enclosure, bits, give_up)
        if not ball.is_finite():
            raise InputError("a computed number has no finite value, as after a division by zero")
        return ball

    def digits(self, count: int) -> Digits:
        return enclosed_digits(self.accurate, count)

    def _apply(self, operation: Operation, left: Any, right: Any) -> Any:
        """Arithmetic in which this number is `left` or `right`. Subclasses keep what is exact."""
        return Formula(operation, left, right)

    def _absorbs(self, other: float) -> bool:
        """Whether arithmetic reads this float as a decimal. Otherwise the result is a float."""
        return math.isfinite(other)

    def same_as(self, other: Any) -> bool:
        """Whether the two are known to be equal without a look at enclosures. It never raises."""
        return self is other

    def _equals(self, other: Any) -> bool:
        if self.same_as(other):
            return True
        can_tie = isinstance(self, Formula) or isinstance(other, Formula)
        return can_tie and _order(self, other) == 0

    def _break_tie(self, other: Any) -> int:
        """The sign of self - other, where the first enclosures overlap."""
        return 0 if self.same_as(other) else sign(self - other)

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, True)
    __pow__, __rpow__ = _arithmetic(operator.pow), _arithmetic(operator.pow, True)
    __eq__ = _comparison(operator.eq)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        ball = self.enclosure(BITS)
        return self if ball > 0 else -self if ball < 0 else Formula(abs, self)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.digits(PRINTED_DIGITS).text)

    def __float__(self) -> float:
        return float(self.accurate(80))

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __format__(self, spec: str) -> str:
        is_numeric = spec.endswith(tuple("eEfFgG%")) or "." in spec
        return format(float(self) if is_numeric else repr(self), spec)

    def __repr__(self) -> str:
        return self.digits(PRINTED_DIGITS).abridged()

    def _mpmath_(self, bits: int, rounding: str) -> Any:
        from mpmath import libmp, mp

        ball = self.accurate(bits + 32)
        mantissa, exponent = (0, 0) if ball.contains(0) else map(int, ball.mid().man_exp())
        return mp.make_mpf(libmp.from_man_exp(mantissa, exponent, bits, rounding))

    def _closed_form_size(self) -> float:
        """How many parts its sympy expression has; infinite if it has none."""
        return math.inf

    def _closed_form(self) -> Any:
        raise NotImplementedError

    @property
    def __sympy__(self) -> None:
        """`sympify` looks at this first, which is when sympy learns to convert these numbers.

        The usual method, `_sympy_`, would make `expression == number` compare forms, not values.
        """
        from sympy.core.sympify import _sympy_converter

        _sympy_converter[Refinable] = to_sympy

    def in_sympy(self) -> Any:
        from pmlexact.numbers import sympy_types

        if self._closed_form_size() > MAX_CLOSED_FORM:
            return sympy_types.EnclosedNumber(self)
        return sympy_types.closed_form(self._closed_form(), self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: item for name, item in vars(self).items() if name not in ("_best", "_hash")}


class Computed(Refinable):
    """A real number known through `enclosure(bits)`: balls that shrink to it as `bits` grows.

    The function is called with the working precision set to `bits`. With `limited`, it is called
    only once: its ball cannot be narrowed, and only the digits that this proves are ever shown.
    Order is decided by refining, and raises `UndecidedError` if that fails. `==` is identity.
    """

    def __init__(self, enclosure: Callable[[int], arb], limited: bool = False) -> None:
        self._function, self.is_limited = enclosure, limited

    def _evaluate(self, bits: int) -> arb:
        return self._best[1] if self.is_limited and self._best[0] else self._function(bits)

    def __hash__(self) -> int:
        return id(self)


class Enclosed(Computed):
    """A number of which only this ball is known."""

    is_limited = True

    def __init__(self, ball: arb) -> None:
        self._parts: Any = [tuple(map(int, part.man_exp())) for part in (ball.mid(), ball.rad())]

    def _evaluate(self, bits: int) -> arb:
        return arb(*self._parts)  # held as integers, because a ball cannot be pickled


class Formula(Computed):
    """`operation(*operands)`, evaluated on the operands' enclosures.

    Two are equal if they are the same formula in equal numbers. Otherwise `==` refines, as `<`
    does, and so raises `UndecidedError` for a tie.
    """

    def __init__(self, operation: Operation, *operands: Any) -> None:
        self.operation, self.operands = operation, operands
        self.is_limited = any(getattr(operand, "is_limited", False) for operand in operands)
        self._size = 1 + sum(map(_size, operands)) if self._suits_sympy() else math.inf

    def _suits_sympy(self) -> bool:
        if self.operation is operator.pow and isinstance(self.operands[1], PLAIN):
            exponent = fmpq(self.operands[1])
            return max(abs(exponent.p), exponent.q) <= _MAX_CLOSED_FORM_POWER
        return self.operation in _IN_SYMPY

    def _evaluate(self, bits: int) -> arb:
        # The innermost parts go first and without recursion, since a long sum is deeply nested.
        pending = self._stale_operands(bits)
        while pending:
            if inner := pending[-1]._stale_operands(bits):
                pending += inner
            else:
                pending.pop().enclosure(bits)
        balls = [x.enclosure(bits) if isinstance(x, Refinable) else arb(x) for x in self.operands]
        return (_ball_power if self.operation is operator.pow else self.operation)(*balls)

    def _stale_operands(self, bits: int) -> list["Formula"]:
        return [x for x in self.operands if isinstance(x, Formula) and x._best[0] < bits]

    def same_as(self, other: Any) -> bool:
        pairs, seen = [(self, other)], set()
        while pairs:
            ours, theirs = pairs.pop()
            if ours is theirs or (id(ours), id(theirs)) in seen:
                continue
            seen.add((id(ours), id(theirs)))
            if isinstance(ours, Formula) and isinstance(theirs, Formula):
                if ours.operation != theirs.operation or len(ours.operands) != len(theirs.operands):
                    return False
                pairs += zip(ours.operands, theirs.operands, strict=True)
            elif isinstance(ours, Formula) or isinstance(theirs, Formula) or ours != theirs:
                return False
        return True

    __hash__ = Refinable.__hash__

    def _closed_form_size(self) -> float:
        return self._size

    def _closed_form(self) -> Any:
        import sympy

        name = _IN_SYMPY[self.operation]
        operation = getattr(sympy, name) if name else self.operation
        return operation(*map(to_sympy, self.operands))


def weighted_sum(*factors_and_values: Any) -> Any:
    """a x + b y + ..., given a, x, b, y, ..."""
    return sum(map(operator.mul, factors_and_values[::2], factors_and_values[1::2]))


# Each operation that has a closed form, with its name in sympy unless it works there as it is.
_IN_SYMPY: dict[Operation, str | None] = {
    operator.add: None,
    operator.sub: None,
    operator.mul: None,
    operator.truediv: None,
    operator.pow: None,
    weighted_sum: None,
    arb.log: "log",
    arb.exp: "exp",
}


def _size(number: Any) -> float:
    if isinstance(number, Refinable):
        return number._closed_form_size()
    return 1 if fmpq(number).height_bits() <= MAX_CLOSED_FORM_BITS else math.inf


def _ball_power(base: arb, exponent: arb) -> arb:
    if base.contains(0) and exponent > 0:  # for which python-flint gives NaN
        return arb(0) if base.is_zero() else arb(0, (base.abs_upper() ** exponent).upper())
    return base**exponent


def rough(number: Any, bits: int) -> arb:
    """One enclosure at a working precision of `bits`, with no promise about its width."""
    if isinstance(number, Refinable):
        return number.enclosure(bits)
    with working_precision(bits):
        return arb(number)


def enclose(number: Any, bits: int) -> arb:
    """A ball around the number with a relative radius of at most 2^-bits.

    It is wider only for a computed number that is limited, or that cannot be told from zero.
    """
    return number.accurate(bits) if isinstance(number, Refinable) else rough(number, bits + 4)


def sign(number: Any) -> int:
    """-1, 0 or 1, rigorously. Raises `UndecidedError` if enclosures cannot tell."""
    if not isinstance(number, Refinable):
        return (number > 0) - (number < 0)
    ball = number.accurate(8)
    if ball.contains(0) and not ball.is_zero():
        cause = "one is known to too few digits" if number.is_limited else "they may be equal"
        raise UndecidedError(
            f"cannot compare two numbers, as their difference cannot be told from zero: {cause}"
        )
    return (ball > 0) - (ball < 0)


def _order(left: Refinable, right: Any) -> int:
    ours, theirs = left.enclosure(BITS), rough(right, BITS)
    return left._break_tie(right) if ours.overlaps(theirs) else 1 if ours > theirs else -1


def compare(left: Any, right: Any) -> int | None:
    """The sign of left - right, or None if enclosures cannot tell the two apart."""
    if left is right:
        return 0
    if isinstance(left, PLAIN) and isinstance(right, PLAIN):
        left, right = fmpq(left), fmpq(right)  # much faster than `Rational`
        return (left > right) - (left < right)
    try:
        return _order(left, right) if isinstance(left, Refinable) else -_order(right, left)
    except UndecidedError:
        return None


def to_sympy(number: Any) -> Any:
    """The same number in sympy: a closed form if it has a short one. Infinities are allowed."""
    if isinstance(number, Refinable):
        return number.in_sympy()
    if isinstance(number, float) and math.isinf(number):
        import sympy

        return sympy.oo if number > 0 else -sympy.oo
    return Rational(to_rational(number))._sympy_()
