"""Exact numbers and distributions as plain JSON values, without loss.

An integer or rational is a string. A field is its polynomial f (lowest degree first) and an
interval that isolates the root theta. An irrational level x is a list of coefficients in powers of
theta, over their common denominator: those of x ("plain") or of x f'(theta) ("scaled"). Scaled ones
stay about as long as the coefficients of f; plain ones can be longer by a factor of the degree.

Loading trusts nothing: it checks types and sizes, then the constructors check the mathematics.
"""

import re
from typing import Any

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from pmlexact.core.distribution import Distribution
from pmlexact.numbers import Algebraic, Exact, Interval, NumberField, Rational, isolating_interval
from pmlexact.support.errors import InputError
from pmlexact.support.json_input import check_keys, entry
from pmlexact.support.limits import check_limit

MAX_DEGREE = 400
MAX_LEVELS = 100
MAX_DIGITS = 40_000
MAX_POLYNOMIAL_DIGITS = 2_000_000
_INTEGER = re.compile(r"-?[0-9]+")


def dump_distribution(distribution: Distribution, minimal: bool = False) -> dict[str, Any]:
    """An exact distribution as a JSON object.

    With `minimal`, each level's minimal polynomial is kept too, since it can take seconds to find.
    """
    if not distribution.is_exact:
        raise InputError("only a distribution with exact numbers can be stored")
    data: dict[str, Any] = {
        "levels": [
            [_dump_element(p, minimal), str(fmpz(count))] for p, count in distribution.levels
        ],
        "continuous_mass": _dump_element(distribution.continuous_mass, minimal),
    }
    if (field := distribution.field) is not None:
        interval = isolating_interval(field.polynomial, field.generator.enclosure)
        data["field"] = _dump_root(field.polynomial, interval)
    return data


def load_distribution(data: Any, minimal: bool = False) -> Distribution:
    """The inverse of `dump_distribution`. Anything else raises `InputError`.

    With `minimal`, stored minimal polynomials are believed: use it only on the package's own data.
    Without it they are refused, like any entry that would go unchecked.
    """
    levels = map(_pair, _list(entry(data, "levels"), MAX_LEVELS))
    check_keys(data, ("levels", "continuous_mass", "field"))
    field = _load_field(data["field"]) if "field" in data else None
    return Distribution.from_levels(
        [(_load_element(p, field, minimal), int(_integer(count))) for p, count in levels],
        _load_element(entry(data, "continuous_mass"), field, minimal),
    )


def dump_number(number: Exact) -> Any:
    """One number on its own: a rational, or a minimal polynomial and an isolating interval."""
    if isinstance(number, Algebraic):
        return _dump_root(number.polynomial, number.interval)
    return str(number)


def load_number(data: Any) -> Exact:
    """The inverse of `dump_number`. Anything else raises `InputError`."""
    return load_rational(data) if isinstance(data, str) else _load_field(data).generator


def _dump_root(polynomial: fmpz_poly, interval: Interval) -> dict[str, Any]:
    return {"polynomial": list(map(str, polynomial.coeffs())), "interval": list(map(str, interval))}


def _load_root(data: Any) -> tuple[fmpz_poly, Interval]:
    low, high = map(load_rational, _pair(entry(data, "interval")))
    check_keys(data, ("polynomial", "interval"))
    return _polynomial(entry(data, "polynomial")), (low, high)


def _load_field(data: Any) -> NumberField:
    return NumberField(*_load_root(data))


def _dump_element(number: Any, minimal: bool) -> Any:
    if not isinstance(number, Algebraic):
        return str(number)
    modulus = number.field.modulus
    scale, remainder = divmod(modulus.derivative(), number.denominator)
    if not remainder.is_zero():
        scale = modulus.derivative() * number.denominator.xgcd(modulus)[1]
    forms = {"scaled": number.numerator * scale % modulus}
    if number.denominator.is_one():
        forms["plain"] = number.numerator % modulus
    options = [
        {name: list(map(str, form.numer().coeffs())), "over": str(form.denom())}
        for name, form in forms.items()
    ]
    shortest = min(options, key=lambda option: len(str(option)))
    return {**shortest, "minimal": dump_number(number)} if minimal else shortest


def _load_element(data: Any, field: NumberField | None, minimal: bool) -> Exact:
    if not isinstance(data, dict) or field is None:
        return load_rational(data)
    if "plain" in data and "scaled" in data:
        raise InputError("a stored algebraic number has both the entries 'plain' and 'scaled'")
    form = "plain" if "plain" in data else "scaled"
    check_keys(data, (form, "over", "minimal") if minimal else (form, "over"))
    numerator, over = _polynomial(entry(data, form)), _integer(entry(data, "over"))
    if over <= 0 or numerator.degree() >= field.degree:
        raise InputError("a stored algebraic number is not in reduced form")
    scale = 1 if form == "plain" else field.modulus.derivative()
    number = field.element(fmpq_poly(numerator) / over, scale)
    if "minimal" in data and isinstance(number, Algebraic):
        number.polynomial, number.interval = _load_root(data["minimal"])
    return number


def _polynomial(data: Any) -> fmpz_poly:
    polynomial = fmpz_poly([_integer(text) for text in _list(data, MAX_DEGREE + 1)])
    digits = sum(map(len, data))
    check_limit("the number of digits in a stored polynomial", digits, MAX_POLYNOMIAL_DIGITS)
    return polynomial


def load_rational(text: Any) -> fmpq:
    if not isinstance(text, str):
        raise InputError("a stored rational must be a string")
    top, slash, bottom = text.partition("/")
    denominator = _integer(bottom) if slash else 1
    if denominator <= 0:
        raise InputError("a stored rational must have a positive denominator")
    return Rational(_integer(top), denominator)


def _integer(text: Any) -> fmpz:
    if isinstance(text, str):
        check_limit("the number of digits in a stored integer", len(text), MAX_DIGITS)
    if not isinstance(text, str) or not _INTEGER.fullmatch(text):
        raise InputError("a stored integer must be a string of digits")
    return fmpz(text)


def _list(data: Any, most: int) -> list[Any]:
    if not isinstance(data, list):
        raise InputError("a stored list is of another type")
    check_limit("the length of a stored list", len(data), most)
    return data


def _pair(data: Any) -> list[Any]:
    if not isinstance(data, list) or len(data) != 2:
        raise InputError("a stored pair does not have two entries")
    return data
