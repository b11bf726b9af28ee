"""An implementation's answer, taken as it comes: unsorted, with zeros, rounded."""

import decimal
import math
import numbers
from collections import Counter
from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.numbers import (
    Algebraic,
    Computed,
    enclose,
    shown,
    tally,
    to_exact,
    to_rational,
    whole_number,
)
from pmlexact.results.solution import Solution
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

IRRATIONAL_BITS = 200
MAX_COUNT = 10**100
SUM_SLACK = fmpq(1, 1000)
"""A sum this near 1 may be 1 after rounding, as with five printed digits."""
DOUBLE_SLACK = fmpq(1, 10**12)
"""A sum this near 1 is taken to be 1 after the rounding of doubles."""

# A float stands for the decimal that it prints as; converting it is put off, as that is slow.
Number = float | fmpq


class Answer:
    """Positive probabilities, each with a count. They need not sum to 1."""

    def __init__(self, levels: Iterable[tuple[Any, int]]) -> None:
        self.levels: list[tuple[Number, int]] = []
        for written, count in levels:
            value = written if type(written) is float else _rational(written)
            if not 0 <= value < 2:
                raise InputError(f"a probability is {_fault(value)}: {shown(written)}")
            if value and count:
                self.levels.append((value, count))
        self.atom_count = sum(count for _, count in self.levels)
        check_limit("the number of atoms", self.atom_count, MAX_COUNT)

    @classmethod
    def of(cls, probabilities: Any) -> "Answer":
        """From a list, array or mapping of probabilities, a `Distribution` or a `Solution`."""
        if isinstance(probabilities, Solution):
            probabilities = probabilities.distribution
        if isinstance(probabilities, Distribution):
            return cls(probabilities.levels)
        items = flat_list(probabilities)
        are_floats = {type(item) for item in items} <= {float}
        return cls(Counter(items).items() if are_floats else tally(items))

    @classmethod
    def from_words(cls, words: Iterable[str]) -> "Answer":
        """From numbers and fractions, where 0.125*8 stands for eight equal atoms."""
        copies = Counter(words)
        try:
            levels: list[Any] = list(zip(map(float, copies), copies.values(), strict=True))
        except ValueError:
            levels = [_level(word, times) for word, times in copies.items()]
        return cls(levels)

    def __str__(self) -> str:
        """The words that `from_words` reads."""
        return " ".join(
            f"{value}*{count}" if count > 1 else str(value) for value, count in self.levels
        )

    @cached_property
    def total(self) -> fmpq:
        """The exact sum."""
        with decimal.localcontext(decimal.Context(prec=decimal.MAX_PREC)):
            floats = sum(decimal.Decimal(repr(p)) * k for p, k in self.levels if type(p) is float)
        others = (p * k for p, k in self.levels if isinstance(p, fmpq))
        return sum(others, fmpq(*floats.as_integer_ratio()))

    def doubles(self, renormalised: bool) -> list[tuple[float, int]]:
        """The levels of that reading in descending order, rounded to doubles."""
        scale = float(self.total) if renormalised else 1.0
        levels = [(float(p) / scale, count) for p, count in self.levels]
        return sorted(levels, key=itemgetter(0), reverse=True)

    def distribution(self, renormalised: bool) -> Distribution:
        """The answer divided by its sum, or else with its missing mass as continuous mass."""
        scale = self.total if renormalised else 1
        levels = ((to_rational(p) / scale, count) for p, count in self.levels)
        return Distribution.from_levels(levels, 1 - self.total / scale)


def _level(word: str, times: int) -> tuple[Number, int]:
    value, star, count = word.partition("*")
    repeats = whole_number(count, "the number after *") if star else 1
    try:
        return float(value), times * repeats
    except ValueError:
        return _rational(value), times * repeats


def answer_text(returned: Any) -> str:
    """What a function returned, as the line protocol carries it."""
    return str(Answer.of(returned))


def flat_list(values: Any) -> list[Any]:
    """The entries of a vector: also a row or column of a matrix, a mapping or a lone number."""
    if isinstance(values, Mapping):
        values = list(values.values())
    if hasattr(values, "to_numpy"):  # iterating over a data frame would give its column names
        values = values.to_numpy()
    if hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        return [values]
    items = list(values)
    if items and isinstance(items[0], list):
        if len(items) == 1:
            return items[0]
        if all(isinstance(item, list) and len(item) == 1 for item in items):
            return [item[0] for item in items]
    return items


def _rational(value: Any) -> Number:
    if isinstance(value, bool):
        raise InputError(f"{value} is not a number")
    is_numpy_float = (
        isinstance(value, numbers.Real) and hasattr(value, "dtype") and value.dtype.kind == "f"
    )
    if isinstance(value, float) or is_numpy_float:
        return float(value)
    if not isinstance(value, Computed | numbers.Number):
        value = to_exact(value)
    if isinstance(value, Algebraic | Computed):
        return enclose(value, IRRATIONAL_BITS).mid().fmpq()
    return to_rational(value)


def _fault(value: Number) -> str:
    if isinstance(value, float) and math.isnan(value):
        return "NaN"
    return "negative" if value < 0 else "far above 1"
