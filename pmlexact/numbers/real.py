"""Real numbers of three kinds: rational, algebraic, or known only through enclosures."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from flint import arb, fmpq, fmpz

from pmlexact.numbers import roots
from pmlexact.numbers.algebraic import Algebraic, Exact, Refinable
from pmlexact.numbers.precision import working_precision
from pmlexact.numbers.radicals import parse_radicals, radical_form
from pmlexact.numbers.rational import Rational, to_rational, whole_number
from pmlexact.support.errors import LimitError

DIGITS = 20
MAX_DIGITS = 100_000
_ZERO_BITS = 20_000  # how far a computed number is refined before it is suspected to be zero


def _lifted(operation: Callable[[arb, arb], arb], swap: bool = False) -> Any:
    def method(self: "Computed", other: Any) -> "Computed":
        operand = other if isinstance(other, Computed) else to_exact(other)
        left, right = (operand, self) if swap else (self, operand)
        return Computed(lambda bits: operation(rough(left, bits), rough(right, bits)))

    return method


class Computed(Refinable):
    """A real number known through `enclosure(bits)`: balls that shrink to it as `bits` grows.

    The function is called with the working precision set to `bits`. Order is decided by refining,
    so comparing two equal numbers raises `LimitError`; `==` is identity.
    """

    def __init__(self, enclosure: Callable[[int], arb]) -> None:
        self._evaluate = enclosure
        self._bits, self._ball = 0, arb.nan()

    def enclosure(self, bits: int) -> arb:
        """The ball for a working precision of at least `bits`."""
        if bits > self._bits:
            bits = max(bits, 128)  # one evaluation then serves signs, floats and usual decimals
            with working_precision(bits):
                self._ball = self._evaluate(bits)
            self._bits = bits
        return self._ball

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(operator.sub, True)
    __truediv__, __rtruediv__ = _lifted(operator.truediv), _lifted(operator.truediv, True)
    __pow__, __rpow__ = _lifted(operator.pow), _lifted(operator.pow, True)

    def __neg__(self) -> "Computed":
        return self * -1

    def __abs__(self) -> "Computed":
        return Computed(lambda bits: abs(self.enclosure(bits)))

    def __lt__(self, other: Any) -> bool:
        return other is not self and sign(self - other) < 0

    def __gt__(self, other: Any) -> bool:
        return other is not self and sign(self - other) > 0

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __float__(self) -> float:
        return float(enclose(self, 60))


Real = fmpq | Algebraic | Computed


def rough(number: Real | int, bits: int) -> arb:
    """One enclosure at a working precision of `bits`, with no promise about its width."""
    if isinstance(number, Algebraic | Computed):
        return number.enclosure(bits)
    with working_precision(bits):
        return arb(number)


def enclose(number: Real | int, bits: int) -> arb:
    """A ball around the number with a relative radius of at most 2^-bits.

    Only a computed number that cannot be told from zero gets a wider ball, which contains zero.
    """
    if isinstance(number, Computed):
        return roots.accurate(number.enclosure, bits, give_up=2 * bits + _ZERO_BITS)
    return rough(number, bits + 4)


def sign(number: Real | int) -> int:
    """-1, 0 or 1, rigorously."""
    ball = enclose(number, 8)
    if not (ball > 0 or ball < 0 or ball.is_zero()):
        raise LimitError(f"cannot tell a computed number from zero with {_ZERO_BITS:,} bits")
    return (ball > 0) - (ball < 0)


def to_exact(value: Any) -> Exact:
    """Convert a user's number: any rational, a float as it prints, text, or a sympy algebraic."""
    if isinstance(value, Algebraic):
        return value
    if hasattr(value, "is_number"):
        from pmlexact.numbers.symbolic import from_sympy

        return from_sympy(value)
    if isinstance(value, str) and ("sqrt" in value or "^(" in value):
        return parse_radicals(value)
    return Rational(to_rational(value))


def to_sympy(number: Real | float) -> Any:
    """The same number in sympy: a rational, radicals, a `CRootOf`, or one that `evalf` refines."""
    from pmlexact.numbers import symbolic

    return symbolic.to_sympy(number)


class _Digits(NamedTuple):
    text: str
    ends: bool = False
    within: str | None = None
    """If given, the number is this close to `text`, on a side that enclosures could not tell."""

    def __str__(self) -> str:
        return self.text if self.within is None else f"{self.text} +/- {self.within}"


def decimal(number: Any, digits: int = DIGITS) -> str:
    """The first `digits` significant digits, cut and not rounded; fewer if the number ends sooner.

    A computed number that cannot be told from a short decimal gives "0.5 +/- 1e-305".

    >>> decimal("2/3", 5), decimal("72/125"), decimal("1e-5000")
    ('0.66666', '0.576', '1e-5000')
    """
    return str(_digits(number, digits))


def abridged(number: Real | float, digits: int) -> str:
    """As `decimal`, with an ellipsis if the number goes on."""
    found = _digits(number, digits)
    leading, mark, exponent = found.text.partition("e")
    return str(found) if found.ends or found.within else f"{leading}...{mark}{exponent}"


def _digits(number: Any, digits: int) -> _Digits:
    digits = whole_number(digits, "the number of digits", 1)
    if digits > MAX_DIGITS:
        raise LimitError(f"{digits:,} digits is past the limit of {MAX_DIGITS:,}; ask for fewer")
    if hasattr(number, "is_number"):
        from pmlexact.numbers.symbolic import real_from_sympy

        number = real_from_sympy(number)
    elif not isinstance(number, Computed):
        number = to_exact(number)
    direction = sign(number)
    if direction == 0:
        return _Digits("0", ends=True)
    size = number if direction > 0 else -number
    ends, within = False, None
    if isinstance(size, Computed):
        leading, exponent, within = _computed_digits(size, digits)
    elif isinstance(size, Algebraic):
        leading, exponent = _rational_digits(
            roots.leading_digits(size.enclosure, digits)[0], digits
        )
    else:
        leading, exponent = _rational_digits(fmpq(size), digits)
        ends = fmpz(leading) * fmpq(10) ** (exponent + 1 - digits) == size
    if ends or within:
        leading = leading.rstrip("0")
    return _Digits("-" * (direction < 0) + _place_point(leading, exponent, digits), ends, within)


def _rational_digits(size: fmpq, digits: int) -> tuple[str, int]:
    """The leading digits of a positive rational, and the power of ten of the first."""
    shift = digits + 2 - math.floor((size.p.bit_length() - size.q.bit_length()) * math.log10(2))
    scale = fmpz(10) ** abs(shift)
    text = str(size.p * scale // size.q if shift >= 0 else size.p // (size.q * scale))
    return text[:digits], len(text) - 1 - shift


def _computed_digits(size: Computed, digits: int) -> tuple[str, int, str | None]:
    """Enclosures never settle a number that is exactly a short decimal, such as 0.5.

    If one still holds such a decimal after 300 further digits, a bound on the distance is added.
    """
    for spare in (5, 40, 300):
        bits = math.ceil((digits + spare) * math.log2(10)) + 4
        ball = enclose(size, bits)
        with working_precision(bits + 64):  # scale first: the exponent can be in the millions
            shift = int(ball.log_base(10).mid().fmpq())
            low, high = roots.endpoints(ball / arb(10) ** shift)
        leading, exponent = _rational_digits(high, digits)
        if (leading, exponent) == _rational_digits(low, digits):
            return leading, exponent + shift, None
    doubt = max(exponent - digits - spare, _rational_digits(high - low, 1)[1]) + 1
    return leading, exponent + shift, f"1e{doubt + shift}"


def _place_point(leading: str, exponent: int, digits: int) -> str:
    if not -5 <= exponent < digits:
        return f"{leading[0]}.{leading[1:]}".rstrip(".") + f"e{exponent}"
    if exponent < 0:
        return "0." + "0" * (-exponent - 1) + leading
    padded = leading.ljust(exponent + 1, "0")
    return f"{padded[: exponent + 1]}.{padded[exponent + 1 :]}".rstrip(".")


def number_json(number: Real | float, digits: int = DIGITS) -> dict[str, Any]:
    """A number in the public JSON form, with at least 17 digits; `math.inf` is allowed."""
    if isinstance(number, float) and number == math.inf:
        return {"infinite": True}
    found = _digits(number, max(digits, 17))
    result: dict[str, Any] = {"decimal": found.text}
    if found.within:
        result["within"] = found.within
    elif isinstance(number, Algebraic):
        result["polynomial"] = [str(c) for c in reversed(number.polynomial.coeffs())]
        result["interval"] = [str(end) for end in number.interval]
    elif not isinstance(number, Computed):
        result["exact"] = str(to_rational(number))
    return result


def readable(number: Real, digits: int = 17) -> str:
    """A fraction or radicals where they are short, or else leading digits and an ellipsis."""
    if isinstance(number, Algebraic):
        exact = radical_form(number)
    else:
        exact = None if isinstance(number, Computed) else str(number)
    return exact if exact is not None and len(exact) <= 60 else abridged(number, digits)
