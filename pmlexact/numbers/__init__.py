"""Real numbers of three kinds: rational, algebraic, or computed through enclosures.

Other packages import them from here.
"""

from pmlexact.numbers.algebraic import Algebraic, Exact, NumberField, in_one_field, root_of
from pmlexact.numbers.arithmetic import (
    Real,
    combine,
    difference,
    either,
    extreme,
    maximum,
    minimum,
    power,
    total,
)
from pmlexact.numbers.computed import (
    BITS,
    Computed,
    Enclosed,
    Formula,
    compare,
    enclose,
    rough,
    sign,
    to_sympy,
)
from pmlexact.numbers.derived import minimal_polynomial_of_image, over_one_denominator, scaled
from pmlexact.numbers.logarithms import E, from_nats, logarithm
from pmlexact.numbers.precision import Interval, accurate, endpoints, working_precision
from pmlexact.numbers.printing import (
    DIGITS,
    abridged,
    decimal,
    decimal_text,
    exact_text,
    number_json,
    number_text,
    readable,
)
from pmlexact.numbers.rational import (
    Rational,
    check_flat,
    is_sympy,
    json_count,
    shown,
    tally,
    to_rational,
    whole_number,
)
from pmlexact.numbers.reading import chance, non_negative, to_exact, to_real
from pmlexact.numbers.roots import complex_roots, count_roots, isolating_interval, sign_changes

__all__ = [
    "BITS",
    "DIGITS",
    "Algebraic",
    "Computed",
    "E",
    "Enclosed",
    "Exact",
    "Formula",
    "Interval",
    "NumberField",
    "Rational",
    "Real",
    "abridged",
    "accurate",
    "chance",
    "check_flat",
    "combine",
    "compare",
    "complex_roots",
    "count_roots",
    "decimal",
    "decimal_text",
    "difference",
    "either",
    "enclose",
    "endpoints",
    "exact_text",
    "extreme",
    "from_nats",
    "in_one_field",
    "is_sympy",
    "isolating_interval",
    "json_count",
    "logarithm",
    "maximum",
    "minimal_polynomial_of_image",
    "minimum",
    "non_negative",
    "number_json",
    "number_text",
    "over_one_denominator",
    "power",
    "readable",
    "root_of",
    "rough",
    "scaled",
    "shown",
    "sign",
    "sign_changes",
    "tally",
    "to_exact",
    "to_rational",
    "to_real",
    "to_sympy",
    "total",
    "whole_number",
    "working_precision",
]
