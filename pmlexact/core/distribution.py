"""Distributions up to relabelling: levels of equal atoms, plus continuous mass."""

from collections.abc import Callable, Iterable
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple, cast

from flint import fmpq, fmpz

from pmlexact.core import properties
from pmlexact.core.family import Family, has_symbols
from pmlexact.core.profile import Profile, as_profile
from pmlexact.numbers import (
    BITS,
    DIGITS,
    Algebraic,
    Computed,
    NumberField,
    Rational,
    Real,
    abridged,
    combine,
    decimal_text,
    in_one_field,
    json_count,
    number_json,
    number_text,
    readable,
    rough,
    shown,
    sign,
    tally,
    to_exact,
    to_sympy,
    whole_number,
)
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.support.text import counted, html_table

MAX_LISTED = 10**7
MAX_PRINTED_LEVELS = 12
_LEVELS_IN_A_TITLE = 3
_SUMMARY_DIGITS = 4
_ROUNDING_ERROR = fmpq(1, 10**6)  # a total this close to 1 probably comes from rounded values


class Level(NamedTuple):
    """`count` atoms, each with the same probability."""

    probability: Real
    count: int  # type: ignore[assignment]


class Distribution:
    """Atoms plus continuous mass, from which every draw is a new symbol. The total is exactly 1.

    Numbers may be rationals of any type, text, floats (as they print) or sympy algebraic numbers.
    With a sympy symbol among them, each constructor gives a `Family` instead.

    >>> Distribution(["1/4", "1/2"], continuous_mass="1/4")
    Distribution(['1/2', '1/4'], continuous_mass='1/4')
    """

    __slots__ = ("_continuous_mass", "_levels")

    def __new__(cls, probabilities: Iterable[Any], continuous_mass: Any = 0) -> "Distribution":
        return cls.from_levels(_tally(probabilities), continuous_mass)

    @classmethod
    def from_levels(
        cls, levels: Iterable[tuple[Any, int]], continuous_mass: Any = 0
    ) -> "Distribution":
        """From pairs of a probability and the number of atoms that have it."""
        distribution, levels = object.__new__(cls), list(levels)
        try:
            distribution._set(levels, continuous_mass)
        except InputError:
            if has_symbols([continuous_mass, *chain.from_iterable(levels)]):
                return cast(Any, Family(levels, continuous_mass, cls.from_levels))
            raise
        return distribution

    @classmethod
    def from_weights(cls, weights: Iterable[Any]) -> "Distribution":
        """Atoms in proportion to the weights."""
        tallied = _tally(weights)
        try:
            values = in_one_field([_number(weight) for weight, _ in tallied])
        except InputError:
            if has_symbols([weight for weight, _ in tallied]):
                return cast(Any, Family.from_weights(tallied, cls.from_levels))
            raise
        levels = [(value, count) for value, (_, count) in zip(values, tallied, strict=True)]
        total = _number(sum(value * count for value, count in levels))
        if any(weight < 0 for weight in values) or total == 0:
            raise InputError("weights must not be negative, and one must be positive")
        return cls.from_levels((weight / total, count) for weight, count in levels)

    @classmethod
    def uniform(cls, size: int) -> "Distribution":
        """The uniform distribution on `size` symbols."""
        if has_symbols([size]):
            return cls.from_levels([(1 / size, size)])
        size = whole_number(size, "the number of symbols", 1)
        return cls.from_levels([(fmpq(1, size), size)])

    @classmethod
    def empirical(cls, profile: Profile) -> "Distribution":
        """The counts over n: the sequence maximum likelihood (SML) distribution."""
        profile = as_profile(profile)
        n = profile.n
        return cls.from_levels((fmpq(j, n), count) for j, count in profile.fingerprint.items())

    def _set(self, levels: Iterable[tuple[Any, int]], continuous_mass: Any) -> None:
        pairs = [(_number(p), whole_number(count, "a number of atoms")) for p, count in levels]
        values: list[Any] = [_number(continuous_mass), *(p for p, _ in pairs)]
        counts = [1, *(count for _, count in pairs)]
        values = in_one_field(values)
        for value in values:
            if value < 0:
                raise InputError(f"a probability cannot be negative: {readable(value)}")
        _check_total(values, counts)
        atoms = [(p, k) for p, k in zip(values[1:], counts[1:], strict=True) if k and p != 0]
        equal = groupby(sorted(atoms, key=itemgetter(0), reverse=True), itemgetter(0))
        self._levels = tuple(Level(_public(p), sum(k for _, k in group)) for p, group in equal)
        self._continuous_mass = _public(values[0])

    @property
    def levels(self) -> tuple[Level, ...]:
        """The distinct positive probabilities, in descending order, each with its count."""
        return self._levels

    @property
    def continuous_mass(self) -> Real:
        """The mass outside the atoms."""
        return self._continuous_mass

    @property
    def has_continuous_mass(self) -> bool:
        """Whether the continuous mass is positive."""
        return sign(self._continuous_mass) > 0

    @property
    def atom_count(self) -> int:
        """The number of atoms."""
        return sum(level.count for level in self._levels)

    @property
    def probabilities(self) -> list[Real]:
        """One probability for each atom, in descending order."""
        advice = "Use the levels, which hold each probability once"
        check_limit("the number of atoms to list", self.atom_count, MAX_LISTED, advice)
        return [level.probability for level in self._levels for _ in range(level.count)]

    @property
    def is_exact(self) -> bool:
        """Whether every number is rational or algebraic."""
        return not any(isinstance(value, Computed) for value in self._values())

    @property
    def field(self) -> NumberField | None:
        """The one field that holds all the algebraic numbers, or None if there are none."""
        return next((v.field for v in self._values() if isinstance(v, Algebraic)), None)

    def _values(self) -> list[Real]:
        return [*(level.probability for level in self._levels), self._continuous_mass]

    def entropy(self, base: Any = 2) -> Any:
        """Shannon entropy as a sympy number: in bits, or in nats with `base="e"`."""
        return to_sympy(properties.entropy(self, base))

    def renyi_entropy(self, order: Any, base: Any = 2) -> Any:
        """Renyi entropy of any order from 0 to infinity, as a sympy number, in bits by default."""
        return to_sympy(properties.renyi_entropy(self, order, base))

    def support_size(self) -> int | float:
        """The number of atoms, or `math.inf` if there is continuous mass."""
        return properties.support_size(self)

    def support_coverage(self, draws: int) -> Any:
        """The expected number of distinct symbols in `draws` draws, as a sympy number."""
        return to_sympy(properties.support_coverage(self, draws))

    def distance_to_uniformity(self, alphabet_size: int) -> Any:
        """The L1 distance to the uniform distribution on an alphabet, as a sympy number."""
        return to_sympy(properties.distance_to_uniformity(self, alphabet_size))

    def to_json(self, digits: int = DIGITS) -> dict[str, Any]:
        """The fields `levels` and `continuous_mass` of the public JSON form."""
        return {
            "levels": [
                {"count": json_count(count), "probability": number_json(probability, digits)}
                for probability, count in self._levels
            ],
            "continuous_mass": number_json(self._continuous_mass, digits),
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return NotImplemented
        return (self._levels, self._continuous_mass) == (other._levels, other._continuous_mass)

    def __hash__(self) -> int:
        return hash((self._levels, self._continuous_mass))

    def __reduce__(self) -> tuple[Any, ...]:
        return Distribution.from_levels, (self._levels, self._continuous_mass)

    def rows(
        self, show: Callable[[Real], str] = readable, most: int | None = MAX_PRINTED_LEVELS
    ) -> list[tuple[str, str]]:
        """A label and a value for each level, and then for the continuous mass if there is any.

        Past `most` levels, one row stands for all those between the largest and the least few.
        """

        def listed(levels: Iterable[Level]) -> list[tuple[str, str]]:
            return [(f"{counted(count, 'atom')} of", show(p)) for p, count in levels]

        if most is None or len(self._levels) <= most:
            rows = listed(self._levels)
        else:
            ends = max(most // 2 - 1, 1)
            between = self._levels[ends:-ends]
            atoms = counted(sum(level.count for level in between), "more atom")
            gap = (f"{atoms} on", counted(len(between), "level"))
            rows = [*listed(self._levels[:ends]), gap, *listed(self._levels[-ends:])]
        if self.has_continuous_mass:
            rows.append(("continuous mass", show(self._continuous_mass)))
        return rows

    def describe(self, most: int = _LEVELS_IN_A_TITLE) -> str:
        """One line: each level, or past `most` levels only the range of the probabilities."""
        levels = self._levels
        if len(levels) == 1 and not self.has_continuous_mass:
            return f"uniform on {shown(self.atom_count)}"
        if len(levels) <= most:
            pieces = [f"{shown(k)} atom{'s' * (k > 1)} of {readable(p)}" for p, k in levels]
        else:
            largest, least = (abridged(levels[end].probability, _SUMMARY_DIGITS) for end in (0, -1))
            pieces = [f"{counted(self.atom_count, 'atom')} from {largest} to {least}"]
            if self.atom_count > len(levels):
                pieces[0] += f" on {counted(len(levels), 'level')}"
        if self.has_continuous_mass:
            pieces.append(f"continuous mass {readable(self._continuous_mass)}")
        return ", ".join(pieces)

    def __str__(self) -> str:
        return self.describe(MAX_PRINTED_LEVELS)

    def __repr__(self) -> str:
        if len(self._levels) > MAX_PRINTED_LEVELS:
            return f"<Distribution: {self}>"
        rest = ""
        if self.has_continuous_mass:
            rest = f", continuous_mass={readable(self._continuous_mass)!r}"
        elif len(self._levels) == 1:
            return f"Distribution.uniform({fmpz(self.atom_count)})"
        if self.atom_count == len(self._levels):
            return f"Distribution({[readable(p) for p, _ in self._levels]}{rest})"
        levels = ", ".join(f"({readable(p)!r}, {fmpz(count)})" for p, count in self._levels)
        return f"Distribution.from_levels([{levels}]{rest})"

    def _repr_html_(self) -> str:
        show = number_text if len(self._levels) <= MAX_PRINTED_LEVELS else decimal_text
        return html_table(self.rows(show), caption="Distribution")


def _tally(values: Any) -> list[tuple[Any, int]]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"expected a list of numbers such as ['1/2', '1/2'], not {shown(values)}")
    return tally(values)


def _number(value: Any) -> Real:
    """As a plain `fmpq` if it is rational, since `Rational` is slower."""
    if type(value) is fmpq:
        return value
    number = value if isinstance(value, (Computed, fmpq, int)) else to_exact(value)
    return fmpq(number) if isinstance(number, (fmpq, int)) else number


def _public(value: Real) -> Real:
    return Rational(value) if isinstance(value, fmpq) else value


def _check_total(values: list[Any], counts: list[int]) -> None:
    pairs = list(zip(values, counts, strict=True))
    if any(isinstance(value, Computed) for value in values):
        enclosed = combine(pairs)
        if not rough(enclosed, BITS).contains(1):
            raise InputError(f"the probabilities sum to {readable(enclosed)}, not 1")
        return
    total: Any = sum(value * count for value, count in pairs)
    if total != 1:
        advice = "write exact fractions such as 1/3"
        if abs(total - 1) < _ROUNDING_ERROR:
            advice += " (in Python, Distribution.from_weights rescales rounded values)"
        elif total < 1:
            advice += f", or give the missing {readable(1 - total)} as continuous mass"
        raise InputError(f"the probabilities sum to {readable(total)}, not 1: {advice}")


def as_distribution(distribution: Any) -> Distribution:
    """A `Distribution` itself, or the one with the given list of probabilities."""
    if not isinstance(distribution, Distribution | Family):
        distribution = Distribution(distribution)
    if isinstance(distribution, Family):
        raise InputError(
            f"this needs numbers, but {shown(distribution)} has symbols; "
            "give them values with its method subs"
        )
    return distribution
