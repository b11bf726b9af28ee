"""Theorem 2 on any finite experiment: maximum likelihood competes with every estimator."""

import operator
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.partitions import profiles
from pmlexact.core.profile import Profile
from pmlexact.estimation.estimators import Target
from pmlexact.estimation.failure import Bounds, farther_than
from pmlexact.estimation.weights import most_symbols, profile_law
from pmlexact.estimation.worst_case import WorstCase
from pmlexact.numbers import (
    Exact,
    Real,
    chance,
    in_one_field,
    maximum,
    minimum,
    non_negative,
    readable,
    shown,
    to_exact,
    to_real,
)
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.json_input import parse_json
from pmlexact.support.limits import check_limit

MAX_ENTRIES = 250_000
MAX_FILE_BYTES = 5 * 10**6


class LawErrors(NamedTuple):
    """What happens when one law is the true one."""

    estimator_failure: Bounds
    ml_failure: Bounds
    likely_failures: list[int]
    """Case 1 of the proof: outcomes at least as likely as delta / beta on which ML may fail."""
    unlikely_mass: Exact
    """Case 2 of the proof: the mass of all the other outcomes."""


@dataclass(frozen=True)
class Competition:
    """Both sides of Theorem 2. Maximum likelihood makes the worst choice that it is allowed."""

    eps: Real
    delta: Exact
    beta: fmpq
    outcomes: int
    laws: list[LawErrors]
    strict: bool
    """False if delta is the estimator's own worst failure, so that both sides may be reached."""

    @property
    def estimator_failure(self) -> Bounds:
        return Bounds.largest(law.estimator_failure for law in self.laws)

    @property
    def ml_failure(self) -> Bounds:
        """The left side: the largest probability that ML errs by more than 2 eps."""
        return Bounds.largest(law.ml_failure for law in self.laws)

    @property
    def bound(self) -> Exact:
        """The right side."""
        return to_exact(self.delta * self.outcomes / self.beta)

    @property
    def slack(self) -> Exact:
        return self.bound - self.ml_failure.upper

    @property
    def premise(self) -> bool:
        """Whether the estimator certainly fails with probability below delta."""
        return not self.strict or self.estimator_failure.upper < self.delta

    @property
    def conclusion(self) -> bool:
        """Whether the left side is certainly below the right."""
        return self.slack > 0 if self.strict else self.slack >= 0


class Experiment:
    """Laws on finitely many outcomes, f for each law, and an estimate for each outcome."""

    def __init__(
        self, laws: Iterable[Any], values: Iterable[Any], estimates: Iterable[Any]
    ) -> None:
        rows = [_listed(law, f"law {i}") for i, law in enumerate(_listed(laws, "laws"), 1)]
        _check_size(len(rows), max(map(len, rows)))
        self.laws = [
            in_one_field(_numbers(row, f"law {i}", to_exact)) for i, row in enumerate(rows, 1)
        ]
        self.values = _numbers(values, "values", to_real)
        self.estimates = _numbers(estimates, "estimates", to_real)
        if len(self.values) != len(self.laws):
            raise InputError(f"there are {len(self.laws)} laws but {len(self.values)} values")
        for number, law in enumerate(self.laws, 1):
            if len(law) != len(self.estimates):
                raise InputError(
                    f"law {number} has {len(law)} outcomes, "
                    f"but there are {len(self.estimates)} estimates"
                )
            if min(law) < 0:
                raise InputError(f"law {number} has the negative probability {readable(min(law))}")
            if (mass := to_exact(sum(law))) != 1:
                raise InputError(
                    f"law {number} sums to {readable(mass)}, not 1; "
                    'write exact fractions, such as "1/3"'
                )

    @classmethod
    def on_profiles(
        cls,
        distributions: Iterable[Distribution],
        n: int,
        estimator: Callable[[Profile], Any],
        target: Target | None = None,
    ) -> "Experiment":
        """The outcome is the profile of n draws, so ML is the PML over the class."""
        risks = WorstCase(distributions, n, estimator, target).risks
        symbols = max(most_symbols(risk.distribution, risk.n) for risk in risks)
        outcomes = []
        for outcome in profiles(n, symbols):
            outcomes.append(outcome)
            _check_size(len(risks), len(outcomes))
        laws = (profile_law(risk.distribution, n) for risk in risks)
        return cls(
            [[law.get(outcome, 0) for outcome in outcomes] for law in laws],
            [risk.truth for risk in risks],
            list(map(risks[0].estimator, outcomes)),
        )

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Experiment":
        """From a JSON object with `laws`, `values` and `estimates`. Decimals are read exactly."""
        with Path(path).open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        size = max(len(content), Path(path).stat().st_size)
        check_limit(f"the number of bytes in {path}", size, MAX_FILE_BYTES)
        fields = parse_json(content, str(path), parse_float=str, parse_int=str)
        if not isinstance(fields, dict) or fields.keys() != {"laws", "values", "estimates"}:
            raise InputError(f"{path} must hold exactly the fields laws, values and estimates")
        return cls(**fields)

    @cached_property
    def _peaks(self) -> list[Exact]:
        return [max(column) for column in zip(*self.laws, strict=True)]

    def check(
        self, eps: Any, delta: Any = None, beta: Any = 1, ml_accuracy: Any = None
    ) -> Competition:
        """Compare both sides, if ML need only reach `beta` times the maximum likelihood.

        `delta` defaults to the estimator's worst failure probability, and `ml_accuracy` to 2 eps.
        """
        eps, beta = non_negative(eps, "eps"), chance(beta, "beta")
        reach = eps * 2 if ml_accuracy is None else non_negative(ml_accuracy, "the accuracy")
        failures = [
            _mass(law, list(map(farther_than(eps, value), self.estimates)))
            for law, value in zip(self.laws, self.values, strict=True)
        ]
        level = Bounds.largest(failures).upper if delta is None else chance(delta, "delta")
        extremes = [self._extremes(outcome, beta) for outcome in range(len(self.estimates))]
        reaches = operator.gt if delta is None else operator.ge
        errors = []
        for law, value, failure in zip(self.laws, self.values, failures, strict=True):
            misses = farther_than(reach, value)
            wrong = [misses(*ends) for ends in extremes]
            likely = [reaches(probability * beta, level) for probability in law]
            errors.append(
                LawErrors(
                    failure,
                    _mass(law, wrong),
                    [z for z, flag in enumerate(wrong) if likely[z] and flag is not False],
                    _mass(law, [not flag for flag in likely]).upper,
                )
            )
        return Competition(eps, to_exact(level), beta, len(extremes), errors, delta is not None)

    def _extremes(self, outcome: int, beta: fmpq) -> tuple[Real, Real]:
        """The least and the largest value among the laws that ML may choose."""
        floor = self._peaks[outcome] * beta
        pairs = zip(self.laws, self.values, strict=True)
        allowed = [value for law, value in pairs if law[outcome] >= floor]
        return minimum(allowed), maximum(allowed)


def _mass(law: Sequence[Exact], flags: Sequence[bool | None]) -> Bounds:
    certain, possible = fmpq(0), fmpq(0)
    for probability, flag in zip(law, flags, strict=True):
        if flag is not False:
            possible = possible + probability
            certain = certain + probability if flag else certain
    return Bounds(to_exact(certain), to_exact(possible))


def _check_size(laws: int, outcomes: int) -> None:
    what = "the number of laws times the number of outcomes"
    check_limit(what, laws * outcomes, MAX_ENTRIES, "Use fewer of either")


def _listed(items: Any, name: str) -> list[Any]:
    listed = [] if isinstance(items, str | dict) or not isinstance(items, Iterable) else list(items)
    if not listed:
        raise InputError(f"{name} must be a list that is not empty, not {shown(items)}")
    return listed


def _numbers(items: Any, name: str, convert: Callable[[Any], Any]) -> list[Any]:
    listed = _listed(items, name)
    try:
        numbers = list(map(convert, listed))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return [fmpq(number) if isinstance(number, fmpq) else number for number in numbers]
