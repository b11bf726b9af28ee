"""Rational numbers as users write and use them."""

import numbers
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz

from pmlexact.support.errors import InputError, LimitError
from pmlexact.support.limits import past_limit

PLAIN = (int, fmpz, fmpq)
MAX_EXPONENT = 100_000
_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:[eE]([+-]?\d{1,30}))?", re.ASCII)


def is_sympy(value: Any) -> bool:
    """Whether this is a sympy expression, found without importing sympy, which is slow."""
    return hasattr(value, "is_number")


def leads_arithmetic(other: Any) -> bool:
    """An array works entry by entry, and mpmath at its own precision: leave the sum to them."""
    return hasattr(other, "_mpf_") or bool(getattr(other, "ndim", 0))


def _mixed(operation: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def method(self: "Rational", other: Any) -> Any:
        if isinstance(other, PLAIN):
            pair: tuple[Any, Any] = fmpq(self), fmpq(other)
        elif is_sympy(other):
            pair = self._sympy_(), other
        elif isinstance(other, numbers.Rational):
            pair = fmpq(self), to_rational(other)
        elif leads_arithmetic(other):
            return NotImplemented
        elif isinstance(other, numbers.Real | Decimal):
            pair = Fraction(int(self.p), int(self.q)), other
        else:
            pair = fmpq(self), other
        result = operation(*(pair[::-1] if reflected else pair))
        return Rational(result) if isinstance(result, fmpq) else result

    return method


class Rational(fmpq):
    """An `fmpq` that also mixes with `Fraction` and `float`, which a plain one does not."""

    __slots__ = ()
    __hash__ = fmpq.__hash__
    __repr__ = fmpq.__str__
    __eq__, __ne__ = _mixed(operator.eq), _mixed(operator.ne)
    __lt__, __le__ = _mixed(operator.lt), _mixed(operator.le)
    __gt__, __ge__ = _mixed(operator.gt), _mixed(operator.ge)
    __add__, __radd__ = _mixed(operator.add), _mixed(operator.add, True)
    __sub__, __rsub__ = _mixed(operator.sub), _mixed(operator.sub, True)
    __mul__, __rmul__ = _mixed(operator.mul), _mixed(operator.mul, True)
    __truediv__, __rtruediv__ = _mixed(operator.truediv), _mixed(operator.truediv, True)

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, numbers.Integral | fmpz):
            return Rational(fmpq(self) ** int(exponent))
        return float(self) ** float(exponent)

    def __rpow__(self, base: Any) -> Any:
        return base ** (int(self.p) if self.q == 1 else float(self))

    @property
    def numerator(self) -> int:  # type: ignore[override]
        return int(self.p)

    @property
    def denominator(self) -> int:  # type: ignore[override]
        return int(self.q)

    def __neg__(self) -> "Rational":
        return Rational(-fmpq(self))

    def __abs__(self) -> "Rational":
        return Rational(abs(fmpq(self)))

    def __round__(self, digits: int | None = None) -> Any:
        return round(float(self), digits)

    def __format__(self, spec: str) -> str:
        numeric = spec.endswith(tuple("eEfFgG%"))
        return format(float(self) if numeric else str(self), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rational, (int(self.p), int(self.q))

    def _sympy_(self) -> Any:
        from pmlexact.numbers import sympy_types

        return sympy_types.rational(int(self.p), int(self.q))

    def _mpmath_(self, bits: int, rounding: str) -> Any:
        from mpmath import libmp, mp

        return mp.make_mpf(libmp.from_rational(int(self.p), int(self.q), bits, rounding))


numbers.Rational.register(Rational)  # so that `Fraction` converts it


def to_rational(value: Any) -> fmpq:
    """Convert any kind of rational. A float stands for the decimal that it prints as."""
    if isinstance(value, PLAIN):
        return fmpq(value)
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if not isinstance(value, str | numbers.Real | Decimal):
        raise InputError(f"{shown(value)} is not a number")
    top, slash, bottom = str(value).partition("/")
    numerator, denominator = _parse_decimal(top), _parse_decimal(bottom) if slash else fmpq(1)
    if numerator is None or not denominator:
        raise InputError(f"{shown(value)} is not a number such as 3, 0.25 or 1/3")
    return numerator / denominator


def _parse_decimal(text: str) -> fmpq | None:
    match = _DECIMAL.fullmatch(text.strip())
    if match is None:
        return None
    sign, whole, fraction, exponent = match.groups("0")
    if abs(int(exponent)) > MAX_EXPONENT:
        raise past_limit(f"the exponent of {shown(text)}", abs(int(exponent)), MAX_EXPONENT)
    size = fmpz(whole + fraction) * fmpq(10) ** (int(exponent) - len(fraction))
    return -size if sign == "-" else size


def whole_number(value: Any, name: str, least: int = 0) -> int:
    """Convert a whole number however it is spelt (2, 2.0, "1e+05", a numpy integer)."""
    if type(value) is int and value >= least:
        return value
    try:
        number = None if isinstance(value, bool) else to_rational(value)
    except LimitError:
        raise
    except InputError:
        number = None
    if number is None or number.q != 1 or number < least:
        raise InputError(f"{name} must be a whole number, at least {least}, not {shown(value)}")
    return int(number.p)


def check_flat(values: Any) -> None:
    """Refuse a table: iterating over a data frame would silently give its column names."""
    if getattr(values, "ndim", 1) != 1:
        raise InputError(
            f"expected a flat list, not {values.ndim} dimensions; give one column or one row"
        )


def tally(values: Iterable[Any]) -> list[tuple[Any, int]]:
    """Each different input with its number of copies, so that it is converted only once."""
    check_flat(values)
    if str(getattr(values, "dtype", "")) in ("int32", "int64", "float64"):
        values = values.tolist()  # type: ignore[attr-defined]  # far quicker than numpy's scalars
    items = list(values.values() if isinstance(values, Mapping) else values)
    if items and isinstance(items[0], fmpq):
        return [(item, 1) for item in items]  # slower to hash than to convert
    try:
        copies = Counter(zip(map(type, items), items, strict=True))
    except TypeError:
        if all(isinstance(item, numbers.Number) for item in items):
            return [(item, 1) for item in items]  # a Fraction of numpy integers has no hash
        raise InputError("expected a flat list of numbers") from None
    return [(value, count) for (_, value), count in copies.items()]


def json_count(count: int) -> int | str:
    """A count as a JSON number, or as a string if readers that use doubles would damage it."""
    return count if count <= 2**53 else str(fmpz(count))


def shown(value: Any) -> str:
    """A user's value, cut to a length that suits a message."""
    if type(value) in (int, Fraction):
        value = to_rational(value)  # Python itself may refuse to print so many digits
    try:
        text = repr(value) if isinstance(value, str) else str(value)
    except ValueError:
        return "a value with very long numbers"
    return text if len(text) <= 60 else f"{text[:40]}...{text[-12:]}"
