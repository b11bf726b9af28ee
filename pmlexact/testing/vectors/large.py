"""The shipped large samples, each with the best distribution known. `large_build` writes them."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from flint import arb

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.numbers import Enclosed, Rational, to_rational, working_precision
from pmlexact.results.solution import Solution
from pmlexact.testing.vectors.cases import Question
from pmlexact.testing.vectors.laws import SIZES

SHIPPED = Path(__file__).with_name("large-samples.json")
_BITS = 128


class LargeSample(NamedTuple):
    """One entry of the file. A number that is written as a string is exact."""

    name: str
    law: str
    profile: str
    levels: list[tuple[str, int]]
    """Each probability and its number of atoms. The missing mass is continuous."""
    log_probability: tuple[str, str]
    """Rigorous bounds on the natural logarithm of the profile's probability."""
    upper_bound: str

    def distribution(self) -> Distribution:
        levels = [(to_rational(p), count) for p, count in self.levels]
        return Distribution.from_levels(levels, 1 - sum(p * count for p, count in levels))

    def solution(self) -> Solution:
        with working_precision(_BITS):
            low, high = (arb(to_rational(end)) for end in self.log_probability)
            value = Enclosed(low.union(high).exp())
        bound = Rational(to_rational(self.upper_bound))
        return Solution(Profile.parse(self.profile), None, self.distribution(), value, bound)


def read_samples(path: Path) -> dict[Profile, LargeSample]:
    entries: list[dict[str, Any]] = json.loads(path.read_bytes())["samples"]
    return {Profile.parse(entry["profile"]): LargeSample(**entry) for entry in entries}


@cache
def large_samples() -> Mapping[Profile, LargeSample]:
    return read_samples(SHIPPED)


def large_sample(question: Question) -> LargeSample | None:
    """The shipped sample that asks this question, if there is one."""
    profile, max_support = question
    return large_samples().get(profile) if max_support is None and profile.n in SIZES else None
