"""Rational, algebraic and enclosed numbers. Other packages import them from here."""

from pmlexact.numbers.algebraic import Algebraic, Exact, NumberField
from pmlexact.numbers.fields import in_one_field, over_one_denominator
from pmlexact.numbers.minimal import (
    isolating_interval,
    minimal_polynomial_of_image,
    root_of,
    scaled,
)
from pmlexact.numbers.precision import working_precision
from pmlexact.numbers.rational import (
    Rational,
    check_flat,
    json_count,
    shown,
    tally,
    to_rational,
    whole_number,
)
from pmlexact.numbers.real import (
    DIGITS,
    Computed,
    Real,
    abridged,
    decimal,
    enclose,
    number_json,
    readable,
    rough,
    sign,
    to_exact,
    to_sympy,
)
from pmlexact.numbers.roots import Interval, count_roots, endpoints

__all__ = [
    "DIGITS",
    "Algebraic",
    "Computed",
    "Exact",
    "Interval",
    "NumberField",
    "Rational",
    "Real",
    "abridged",
    "check_flat",
    "count_roots",
    "decimal",
    "enclose",
    "endpoints",
    "in_one_field",
    "isolating_interval",
    "json_count",
    "minimal_polynomial_of_image",
    "number_json",
    "over_one_denominator",
    "readable",
    "root_of",
    "rough",
    "scaled",
    "shown",
    "sign",
    "tally",
    "to_exact",
    "to_rational",
    "to_sympy",
    "whole_number",
    "working_precision",
]
