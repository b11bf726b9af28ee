"""The profile of a sample: its symbols' counts, without their names."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import total_ordering
from itertools import chain, repeat
from math import log10, prod
from operator import neg
from typing import Any

from flint import fmpz

from pmlexact.numbers import check_flat, shown, tally, whole_number
from pmlexact.support.errors import InputError, LimitError

MAX_SAMPLE_SIZE = 10**7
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
            seen = Counter(sample.tolist() if hasattr(sample, "tolist") else sample)
        except TypeError:
            raise InputError("a sample must be a flat sequence of hashable symbols") from None
        missing = hasattr(sample, "isna") and sample.isna().any()  # pandas has several kinds
        if missing or any(isinstance(symbol, float) and symbol != symbol for symbol in seen):
            raise InputError("the sample holds NaN or NA; drop missing values or give them a label")
        return cls.from_fingerprint(Counter(seen.values()))

    @classmethod
    def from_pattern(cls, pattern: Iterable[Hashable]) -> "Profile":
        """From a pattern such as "1213", in which symbols are numbered as they first appear."""
        return cls.from_sample(pattern)

    @classmethod
    def from_fingerprint(cls, fingerprint: Mapping[Any, Any] | Iterable[Any]) -> "Profile":
        """From a mapping, or pairs, of j and the number of symbols seen j times."""
        rows: Any = fingerprint
        if hasattr(rows, "columns"):  # a data frame, whose items would be its columns
            rows = rows.to_numpy()
        elif hasattr(rows, "items"):
            rows = rows.items()
        multiplicities: dict[int, int] = {}
        for row in rows:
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
        """From counts in any order, where 1^5 stands for five ones: "3,2,1^5"."""
        multiplicities: Counter[int] = Counter()
        inner = text.strip()
        if inner[:1] + inner[-1:] in ("()", "[]", "{}"):
            inner = inner[1:-1]
        if re.search(r"[*:;()]|\d\s*\+|\d\s+\d", inner):
            raise InputError(
                f"cannot read the profile {shown(text)}: join its counts with commas, "
                "as in 3,2,1^5, where 1^5 is five ones"
            )
        for item in inner.removesuffix(",").split(",") if inner else ():
            part, caret, times = item.partition("^")
            repeats = whole_number(times, "the number after ^") if caret else 1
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
        if self.symbols > 20:
            return f"Profile.parse('{self}')"
        return f"Profile({list(self._counts)})"


def _expand(multiplicities: Mapping[int, int]) -> tuple[int, ...]:
    n = sum(part * times for part, times in multiplicities.items())
    if n == 0:
        raise InputError("there are no observations: a profile needs a positive count")
    if n > MAX_SAMPLE_SIZE:
        raise LimitError(
            f"the sample size n = {shown(n)} is past the limit of {MAX_SAMPLE_SIZE:,}: exact "
            f"probabilities would have about 10^{log10(n):.0f} digits or more. Use a subsample, "
            "or an approximate PML method"
        )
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
