"""Estimators as functions of a profile."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile, as_profile
from pmlexact.estimation.binomial import binomial_tail
from pmlexact.estimation.targets import Entropy, Property, SupportCoverage, require
from pmlexact.numbers import BITS, Real, combine, from_nats, rough, shown, to_real, whole_number
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError

Target = Callable[[Distribution], Any]


class Estimator:
    """A function of the profile that aims at `target`. Each estimate is computed once."""

    max_profiles = 300_000
    """The most profiles on which one risk may evaluate it."""

    def __init__(
        self,
        function: Callable[[Profile], Any],
        target: Target | None = None,
        name: str | None = None,
        max_support: int | None = None,
    ) -> None:
        self._function = function
        self._known: dict[Profile, Real] = {}
        self.target, self.max_support = target, max_support
        self.name = name or getattr(function, "__name__", "the estimator")

    def __call__(self, profile: Profile) -> Real:
        profile = as_profile(profile)
        if profile not in self._known:
            self.check_symbols(profile.symbols)
            value = self._function(profile)
            try:
                self._known[profile] = to_real(value)
            except InputError as error:
                raise InputError(f"{self.name} on the profile {profile}: {error}") from None
        return self._known[profile]

    @property
    def label(self) -> str:
        """The name as it heads a column."""
        return self.name.removeprefix("the ").removesuffix(" plug-in")

    def check_symbols(self, seen: int) -> None:
        if self.max_support is not None and seen > self.max_support:
            raise InputError(
                f"{self.name} is set up for at most {self.max_support} symbols, "
                f"but a sample can show {seen}; give it a larger alphabet"
            )

    def ball(self, profile: Profile) -> arb:
        """A quick enclosure of the estimate."""
        return rough(self(profile), BITS)

    def is_proven(self, profile: Profile) -> bool:
        """False if the estimate rests on a PML distribution that is only best known."""
        return True

    def __repr__(self) -> str:
        return f"<estimator: {self.name}>"


def as_estimator(function: Callable[[Profile], Any]) -> Estimator:
    if not callable(function):
        raise InputError(f"an estimator is a function of a profile, not {shown(function)}")
    return function if isinstance(function, Estimator) else Estimator(function)


class Rule(NamedTuple):
    """For one sample size: the estimate is `constant` plus weight(count) for each symbol seen."""

    constant: Any
    weight: Callable[[int], Real]


class LinearEstimator(Estimator):
    """An estimator that is linear in the fingerprint; `rule(n)` gives its weights."""

    def __init__(
        self, rule: Callable[[int], Rule], target: Target, name: str, max_support: int | None = None
    ) -> None:
        super().__init__(self._estimate, target, name, max_support)

        @lru_cache(maxsize=4)
        def remembered(n: int) -> Rule:
            constant, weight = rule(n)
            return Rule(to_real(constant), cache(lambda j: to_real(weight(j) if j else 0)))

        @lru_cache(maxsize=4)
        def balls(n: int) -> tuple[arb, list[arb]]:
            constant, weight = remembered(n)
            return rough(constant, BITS), [rough(weight(j), BITS) for j in range(n + 1)]

        self.rule, self._balls = remembered, balls

    def _estimate(self, profile: Profile) -> Real:
        constant, weight = self.rule(profile.n)
        seen = ((symbols, weight(count)) for count, symbols in profile.fingerprint.items())
        return combine([(1, constant), *seen])

    def ball(self, profile: Profile) -> arb:
        constant, weights = self._balls(profile.n)
        return sum(map(weights.__getitem__, profile.counts), constant)


def sml_plugin(target: Target) -> Estimator:
    """The property of the empirical distribution."""
    name = "the SML plug-in"
    if not isinstance(target, Property):
        return Estimator(lambda profile: target(Distribution.empirical(profile)), target, name)

    def rule(n: int) -> Rule:
        return Rule(target.offset, lambda count: target.term(fmpq(count, n)))

    return LinearEstimator(rule, target, name, target.max_support)


class PmlPlugin(Estimator):
    max_profiles = 1_000

    def __init__(self, target: Target, max_support: int | None) -> None:
        def estimate(profile: Profile) -> Any:
            return target(_solve(profile, max_support).distribution)

        super().__init__(estimate, target, "the PML plug-in", max_support)

    def is_proven(self, profile: Profile) -> bool:
        return _solve(profile, self.max_support).status == "proven"


@lru_cache(maxsize=4096)
def _solve(profile: Profile, max_support: int | None) -> Solution:
    from pmlexact.solve import pml

    return pml(profile, max_support)


def pml_plugin(target: Target, max_support: int | None = None) -> Estimator:
    """The property of the PML distribution, among those on at most `max_support` symbols."""
    if max_support is not None:
        return PmlPlugin(target, whole_number(max_support, "max_support", 1))
    if not isinstance(target, Property):
        return PmlPlugin(target, None)
    if target.needs_alphabet and target.max_support is None:
        raise InputError(
            f"the PML plug-in for {target.name} needs max_support: with no limit on the symbols, "
            "a sample of singletons has an infinite estimate"
        )
    return PmlPlugin(target, target.max_support)


def miller_madow(target: Entropy) -> LinearEstimator:
    """The empirical entropy plus (symbols seen - 1) / 2n nats."""
    require(target, Entropy, "Miller-Madow", "entropy")

    def rule(n: int) -> Rule:
        correction = from_nats(fmpq(1, 2 * n), target.base)
        return Rule(-correction, lambda count: target.term(fmpq(count, n)) + correction)

    return LinearEstimator(rule, target, "Miller-Madow")


def good_toulmin(target: SupportCoverage) -> LinearEstimator:
    """The smoothed Good-Toulmin estimator of support coverage.

    With t = draws / n - 1, a symbol seen j times adds 1 - (-t)^j Pr(L >= j). Up to t = 1, L is
    infinite. Past it the weights would explode, so L is binomial, with chance 1 / (t + 1) and
    floor(log2(n t^2 / (t - 1)) / 2) trials.
    """
    require(target, SupportCoverage, "Good-Toulmin", "support coverage")

    def rule(n: int) -> Rule:
        t = fmpq(target.draws, n) - 1
        if t <= 1:
            return Rule(0, lambda count: 1 - (-t) ** count)
        trials = ((n * t**2 / (t - 1)).floor().bit_length() - 1) // 2
        return Rule(0, lambda count: 1 - (-t) ** count * binomial_tail(trials, 1 / (t + 1), count))

    return LinearEstimator(rule, target, "smoothed Good-Toulmin")
