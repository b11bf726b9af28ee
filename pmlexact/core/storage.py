"""Exact numbers and distributions as plain JSON values, without loss.

An integer or rational is a string. A field is its polynomial (lowest degree first) and an interval
that isolates the root theta. An irrational level x is the list of rational coefficients of
x f'(theta) in powers of theta, over their common denominator: those stay about as long as the
coefficients of f, while the coefficients of x itself are longer by a factor of the degree.

Loading trusts nothing: it checks types and sizes, then the constructors check the mathematics.
"""

import re
from typing import Any

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from pmlexact.core.algebraic import Algebraic, Exact, NumberField
from pmlexact.core.distribution import Distribution
from pmlexact.core.errors import InputError, LimitError
from pmlexact.core.minimal import isolating_interval
from pmlexact.core.rational import Rational

MAX_DEGREE = 400
MAX_LEVELS = 100
MAX_DIGITS = 30_000
MAX_POLYNOMIAL_DIGITS = 2_000_000
_INTEGER = re.compile(r"-?[0-9]+")


def dump_distribution(distribution: Distribution) -> dict[str, Any]:
    """An exact distribution as a JSON object."""
    if not distribution.is_exact:
        raise InputError("only a distribution with exact numbers can be stored")
    data: dict[str, Any] = {
        "levels": [[_dump_element(p), str(fmpz(count))] for p, count in distribution.levels],
        "continuous_mass": _dump_element(distribution.continuous_mass),
    }
    if (field := distribution.field) is not None:
        interval = isolating_interval(field.polynomial, field.generator.enclosure)
        data["field"] = _dump_root(field.polynomial, interval)
    return data


def load_distribution(data: Any) -> Distribution:
    """The inverse of `dump_distribution`. Anything else raises `InputError`."""
    levels = _list(_entry(data, "levels"), MAX_LEVELS)
    field = _load_field(data["field"]) if "field" in data else None
    return Distribution.from_levels(
        [(_load_element(p, field), _integer(count)) for p, count in map(_pair, levels)],
        _load_element(_entry(data, "continuous_mass"), field),
    )


def dump_number(number: Exact) -> Any:
    """One number on its own: a rational, or a minimal polynomial and an isolating interval."""
    if isinstance(number, Algebraic):
        return _dump_root(number.polynomial, number.interval)
    return str(number)


def load_number(data: Any) -> Exact:
    """The inverse of `dump_number`. Anything else raises `InputError`."""
    return _rational(data) if isinstance(data, str) else _load_field(data).generator


def _dump_root(polynomial: fmpz_poly, interval: tuple[fmpq, fmpq]) -> dict[str, Any]:
    return {"polynomial": list(map(str, polynomial.coeffs())), "interval": list(map(str, interval))}


def _load_field(data: Any) -> NumberField:
    interval = map(_rational, _pair(_entry(data, "interval")))
    return NumberField(_polynomial(_entry(data, "polynomial")), interval)


def _dump_element(number: Any) -> Any:
    if not isinstance(number, Algebraic):
        return str(number)
    modulus = number.field.modulus
    scale, remainder = divmod(modulus.derivative(), number.denominator)
    if not remainder.is_zero():
        scale = modulus.derivative() * number.denominator.xgcd(modulus)[1]
    scaled = number.numerator * scale % modulus
    return {"scaled": list(map(str, scaled.numer().coeffs())), "over": str(scaled.denom())}


def _load_element(data: Any, field: NumberField | None) -> Exact:
    if isinstance(data, str) or field is None:
        return _rational(data)
    scaled, over = _polynomial(_entry(data, "scaled")), _integer(_entry(data, "over"))
    if over <= 0 or scaled.degree() >= field.degree:
        raise InputError("a stored algebraic number is not in reduced form")
    return field.element(fmpq_poly(scaled) / over, field.modulus.derivative())


def _polynomial(data: Any) -> fmpz_poly:
    polynomial = fmpz_poly([_integer(text) for text in _list(data, MAX_DEGREE + 1)])
    if sum(map(len, data)) > MAX_POLYNOMIAL_DIGITS:
        raise LimitError(f"a stored polynomial has more than {MAX_POLYNOMIAL_DIGITS:,} digits")
    return polynomial


def _rational(text: Any) -> fmpq:
    if not isinstance(text, str):
        raise InputError("a stored rational must be a string")
    top, slash, bottom = text.partition("/")
    denominator = _integer(bottom) if slash else 1
    if denominator <= 0:
        raise InputError("a stored rational must have a positive denominator")
    return Rational(_integer(top), denominator)


def _integer(text: Any) -> fmpz:
    if isinstance(text, str) and len(text) > MAX_DIGITS:
        raise LimitError(f"a stored integer has more than {MAX_DIGITS:,} digits")
    if not isinstance(text, str) or not _INTEGER.fullmatch(text):
        raise InputError("a stored integer must be a string of digits")
    return fmpz(text)


def _entry(data: Any, key: str) -> Any:
    if not isinstance(data, dict) or key not in data:
        raise InputError(f"a stored object lacks its entry '{key}'")
    return data[key]


def _list(data: Any, most: int) -> list[Any]:
    if not isinstance(data, list):
        raise InputError("a stored list is of another type")
    if len(data) > most:
        raise LimitError(f"a stored list has {len(data):,} entries, past the limit of {most}")
    return data


def _pair(data: Any) -> list[Any]:
    if not isinstance(data, list) or len(data) != 2:
        raise InputError("a stored pair does not have two entries")
    return data
