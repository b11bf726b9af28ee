"""The profile of a sample: its symbols' counts, without their names."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import total_ordering
from itertools import chain, repeat
from math import prod
from operator import neg
from typing import Any

from flint import fmpz

from pmlexact.core.fingerprint import other_reading, place_of_j
from pmlexact.numbers import check_flat, shown, tally, whole_number
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit

MAX_SAMPLE_SIZE = 10**7
_LONGEST_LISTED = 20  # counts in a repr
_factorial: Any = fmpz.fac_ui


@total_ordering
class Profile:
    """A multiset of positive counts, that is, a partition of the sample size n.

    >>> Profile.from_sample("abac")
    Profile([2, 1, 1])
    """

    __slots__ = ("_counts",)
    _counts: tuple[int, ...]

    def __init__(self, counts: Iterable[Any] | Mapping[Any, Any]) -> None:
        if isinstance(counts, str | bytes) or not isinstance(counts, Iterable):
            raise InputError(
                f"counts must be a list of numbers, not {shown(counts)}; "
                "Profile.parse reads '2,1,1' and Profile.from_sample reads 'abac'"
            )
        multiplicities: Counter[int] = Counter()
        for value, copies in tally(counts):
            multiplicities[whole_number(value, "a count")] += copies
        self._counts = _expand(multiplicities)

    @classmethod
    def from_counts(cls, counts: Iterable[Any] | Mapping[Any, Any]) -> "Profile":
        """From one count for each symbol, in any order, or a mapping to them. Zeros are dropped."""
        return cls(counts)

    @classmethod
    def from_sample(cls, sample: Iterable[Hashable]) -> "Profile":
        """From the observations themselves; a string has one symbol a character."""
        if isinstance(sample, Mapping):
            raise InputError("a mapping is not a sample; use Profile.from_counts for counts")
        check_flat(sample)
        try:
            seen = Counter(_as_python(sample))
        except TypeError:
            raise InputError(
                "a sample must be a flat sequence of hashable symbols, with no masked or missing "
                "values; of a table, give one column"
            ) from None
        if not set(map(type, seen)) <= {str, int} and any(map(_is_missing, seen)):
            raise InputError(
                "the sample holds None, NaN, NA or a masked entry; "
                "drop missing values or give them a label"
            )
        return cls.from_fingerprint(Counter(seen.values()))

    @classmethod
    def from_pattern(cls, pattern: Iterable[Hashable]) -> "Profile":
        """From a pattern such as "1213", in which symbols are numbered as they first appear."""
        return cls.from_sample(pattern)

    @classmethod
    def from_fingerprint(cls, fingerprint: Mapping[Any, Any] | Iterable[Any]) -> "Profile":
        """From j and the number of symbols seen j times: a mapping, pairs or two columns.

        A flat list holds the numbers of symbols alone, for j = 1, 2, ...

        >>> Profile.from_fingerprint([3, 1, 0, 0, 1])
        Profile([5, 2, 1, 1, 1])
        """
        multiplicities: dict[int, int] = {}
        for row in _fingerprint_rows(fingerprint):
            if isinstance(row, str) or not hasattr(row, "__len__") or len(row) != 2:
                raise InputError(
                    "a fingerprint maps j to the number of symbols seen j times, "
                    f"as in {{1: 2, 2: 1}}; {shown(row)} is not such a pair"
                )
            part = whole_number(row[0], "a count")
            multiplicity = whole_number(row[1], "a number of symbols")
            if part == 0 and multiplicity:
                raise InputError("symbols seen 0 times are not part of a profile")
            if part in multiplicities:
                raise InputError(f"the fingerprint has two rows for j = {shown(part)}")
            multiplicities[part] = multiplicity
        profile = object.__new__(cls)
        profile._counts = _expand(multiplicities)
        return profile

    @classmethod
    def parse(cls, text: str) -> "Profile":
        """From counts in any order, where 1^5 or 1x5 stands for five ones: "3,2,1^5"."""
        multiplicities: Counter[int] = Counter()
        inner = text.strip()
        if inner[:1] + inner[-1:] in ("()", "[]", "{}"):
            inner = inner[1:-1]
        if re.search(r"[*:;()]|\d\s*\+|\d\s+\d", inner):
            raise InputError(
                f"cannot read the profile {shown(text)}: join its counts with commas, "
                "as in 3,2,1x5, where 1x5 (or '1^5') is five ones"
            )
        for item in inner.removesuffix(",").split(",") if inner else ():
            part, *times = re.split(r"\^|(?<=[\d ])[xX\u00d7]", item, maxsplit=1)
            repeats = whole_number(times[0], "the number after x or '^'") if times else 1
            multiplicities[whole_number(part, "a count")] += repeats
        del multiplicities[0]
        return cls.from_fingerprint(multiplicities)

    @property
    def counts(self) -> tuple[int, ...]:
        """The counts, in descending order."""
        return self._counts

    @property
    def n(self) -> int:
        """The sample size."""
        return sum(self._counts)

    @property
    def symbols(self) -> int:
        """The number of distinct symbols seen."""
        return len(self._counts)

    @property
    def fingerprint(self) -> dict[int, int]:
        """Each count that occurs, in ascending order, with the number of symbols that have it."""
        fingerprint, end = {}, len(self._counts)
        while end:
            part = self._counts[end - 1]
            start = bisect_left(self._counts, -part, 0, end, key=neg)
            fingerprint[part], end = end - start, start
        return fingerprint

    @property
    def arrangements(self) -> int:
        """The number of sequences in which given symbols have these counts: n! / prod(count!)."""
        return int(self._arrangements())

    @property
    def symmetries(self) -> int:
        """The number of ways to permute the symbols that have equal counts."""
        return int(prod(map(_factorial, self.fingerprint.values())))

    @property
    def pattern_count(self) -> int:
        """The number of patterns with this profile."""
        return int(self._arrangements() // self.symmetries)

    def sequence_count(self, alphabet_size: int) -> int:
        """The number of sequences with this profile over an alphabet of the given size."""
        size = whole_number(alphabet_size, "the alphabet size")
        return int(self.pattern_count * fmpz(size - self.symbols + 1).rising(self.symbols))

    def _arrangements(self) -> fmpz:
        repeats = (_factorial(part) ** times for part, times in self.fingerprint.items())
        return _factorial(self.n) // prod(repeats)

    def __eq__(self, other: object) -> bool:
        return self._counts == other._counts if isinstance(other, Profile) else NotImplemented

    def __lt__(self, other: "Profile") -> bool:
        """By sample size, then in the order of `profiles`."""
        if not isinstance(other, Profile):
            return NotImplemented
        return (self.n, other._counts) < (other.n, self._counts)

    def __hash__(self) -> int:
        return hash(self._counts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Profile, (self._counts,)

    def __str__(self) -> str:
        return ",".join(
            f"{part}^{times}" if times > 2 else ",".join([str(part)] * times)
            for part, times in reversed(self.fingerprint.items())
        )

    def __repr__(self) -> str:
        if self.symbols > _LONGEST_LISTED:
            return f"Profile.parse('{self}')"
        return f"Profile({list(self._counts)})"


def _as_python(values: Any) -> Any:
    """An array or a column as a list, in which masked entries and nulls are None."""
    for method in ("tolist", "to_list"):
        if hasattr(values, method):
            return getattr(values, method)()
    return values


def _is_missing(symbol: Any) -> bool:
    """None, or a value that does not equal itself: any NaN or NaT."""
    try:
        return symbol is None or bool(symbol != symbol)
    except TypeError:  # pandas' NA is neither equal nor unequal
        return True


def _fingerprint_rows(fingerprint: Any) -> Iterable[Any]:
    """What should be the pairs of j and the number of symbols."""
    if hasattr(fingerprint, "columns"):
        return _rows_of_frame(fingerprint)
    if hasattr(fingerprint, "items"):
        return fingerprint.items()
    rows = _as_python(fingerprint)
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise InputError(f"a fingerprint is a mapping, pairs or a list, not {shown(fingerprint)}")
    rows = list(rows)
    if any(hasattr(row, "__len__") for row in rows):
        return rows
    vector = [whole_number(number, "a number of symbols") for number in rows]
    if doubt := other_reading(vector):
        raise InputError(f"{doubt}. If it is n_1, n_2, ..., give dict(enumerate(numbers, 1))")
    return enumerate(vector, 1)


def _rows_of_frame(frame: Any) -> Iterable[Any]:
    if len(frame.columns) != 2:
        raise InputError(
            "a fingerprint's data frame needs two columns, j and the number of symbols seen "
            f"j times, not {len(frame.columns)}; choose them, or give one column"
        )
    headings = [name if isinstance(name, str) else "" for name in frame.columns]
    columns = [
        [whole_number(cell, "each cell of a fingerprint") for cell in column]
        for column in frame.to_numpy().T.tolist()
    ]
    place = place_of_j(headings, columns)
    if place is None:
        first, second = (f"frame[{name!r}]" for name in frame.columns)
        raise InputError(
            f"either column may be j; give zip({first}, {second}) if j comes first, "
            f"or zip({second}, {first}) if it comes second"
        )
    return zip(columns[place], columns[1 - place], strict=True)


def _expand(multiplicities: Mapping[int, int]) -> tuple[int, ...]:
    n = sum(part * times for part, times in multiplicities.items())
    if n == 0:
        raise InputError("there are no observations: a profile needs a positive count")
    advice = "Use a subsample, or an approximate PML method"
    check_limit("the sample size n", n, MAX_SAMPLE_SIZE, advice)
    parts = sorted(filter(None, multiplicities), reverse=True)
    return tuple(chain.from_iterable(repeat(part, multiplicities[part]) for part in parts))


def as_profile(profile: Any) -> Profile:
    """A `Profile` itself, or the one with the given list of counts."""
    return profile if isinstance(profile, Profile) else Profile(profile)


def check_max_support(profile: Profile, max_support: Any) -> int | None:
    """Return the limit on the support as an int (or None), if the profile is possible under it."""
    if max_support is None:
        return None
    limit = whole_number(max_support, "the maximum support")
    if limit < profile.symbols:
        raise InputError(
            f"the maximum support {limit} is below the {profile.symbols} symbols seen, "
            "so every such distribution gives the profile probability 0"
        )
    return limit
