"""The exact risk of an estimator under one distribution."""

from collections.abc import Callable, Iterator
from typing import Any

from flint import arb

from pmlexact.core.distribution import Distribution
from pmlexact.core.partitions import profile_count
from pmlexact.core.profile import Profile
from pmlexact.estimation.differences import bounded_difference, mcdiarmid_bound
from pmlexact.estimation.estimators import LinearEstimator, PmlPlugin, Target, as_estimator
from pmlexact.estimation.law import RandomEstimate
from pmlexact.estimation.moments import linear_moments
from pmlexact.estimation.weights import (
    ProfileLaw,
    checked_count,
    exact_distribution,
    most_symbols,
    sample_size,
    weigh_profiles,
)
from pmlexact.numbers import (
    BITS,
    Computed,
    Exact,
    Rational,
    Real,
    combine,
    compare,
    difference,
    to_real,
    total,
    working_precision,
)
from pmlexact.support.caching import cached_property
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress, reported

# Up to here, even a linear estimator's moments are summed over profiles, which keeps an entropy's
# bias exact; past it the closed form is faster.
FEW_PROFILES = 200


class Risk(RandomEstimate):
    """How `estimator` errs on n draws from `distribution`. Each figure is computed on first use.

    `estimator` is any function of a `Profile`. `target` is any function of a `Distribution`; the
    built-in estimators know theirs.
    """

    def __init__(
        self,
        distribution: Distribution,
        n: int,
        estimator: Callable[[Profile], Any],
        target: Target | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.distribution, self.n = exact_distribution(distribution), sample_size(n)
        self.estimator, self._progress = as_estimator(estimator), progress
        self._symbols = most_symbols(self.distribution, self.n)
        self.estimator.check_symbols(self._symbols)
        target = self.estimator.target if target is None else target
        if not callable(target):
            raise InputError("say what is estimated: pass a target, such as Entropy()")
        truth = target(self.distribution)
        if isinstance(truth, float) and truth == float("inf"):
            raise InputError(
                f"the {getattr(target, 'name', 'property')} of this distribution is infinite, "
                "so every estimate has an infinite error"
            )
        self.truth = to_real(truth)

    @cached_property
    def _profile_law(self) -> ProfileLaw:
        self.profiles_visited(needs_law=True)
        return weigh_profiles(self.distribution, self.n, self._progress)

    @property
    def _weights(self) -> list[Any]:
        return self._profile_law.weights

    @property
    def _scale(self) -> int:  # type: ignore[override]
        return self._profile_law.scale

    def _estimate(self, index: int) -> Real:
        return self.estimator(self._profile_law.profiles[index])

    def _profiles(self) -> Iterator[Profile]:
        return reported(self._profile_law.profiles, f"estimates at n = {self.n}", self._progress)

    @cached_property
    def _estimates(self) -> list[Real]:
        return list(map(self.estimator, self._profiles()))

    @cached_property
    def _balls(self) -> list[arb]:
        with working_precision(BITS):
            return list(map(self.estimator.ball, self._profiles()))

    @cached_property
    def _has_closed_form(self) -> bool:
        if not isinstance(self.estimator, LinearEstimator) or self._symbols == 1:
            return False
        return self.n > FEW_PROFILES or profile_count(self.n, self._symbols) > FEW_PROFILES

    def profiles_visited(self, needs_law: bool) -> int:
        """How many profiles the bias and error take, or with `needs_law` any figure."""
        if self._has_closed_form and not needs_law:
            return 0
        return checked_count(self.n, self._symbols, self.estimator.max_profiles)

    @cached_property
    def _closed_form(self) -> tuple[Real, Real] | None:
        """The bias and variance, where they are not summed over profiles."""
        if not (self._has_closed_form and isinstance(self.estimator, LinearEstimator)):
            return None
        constant, weight = self.estimator.rule(self.n)
        mean, variance = linear_moments(self.distribution, self.n, weight, self._progress)
        return combine([(1, constant), (1, mean), (-1, self.truth)]), variance

    @cached_property
    def bias(self) -> Real:
        """The mean of the estimate, less the truth."""
        return self._closed_form[0] if self._closed_form else super().bias

    @cached_property
    def mean_squared_error(self) -> Real:
        if not self._closed_form:
            return super().mean_squared_error
        bias, variance = self._closed_form
        return combine([(bias, bias), (1, variance)])

    @cached_property
    def best_known(self) -> dict[Profile, Exact]:
        """The profiles whose estimate rests on an unproved PML, each with its probability."""
        if not isinstance(self.estimator, PmlPlugin):
            return {}
        unproved = (not self.estimator.is_proven(profile) for profile in self._profiles())
        listed = self._profile_law.profiles
        return {listed[i]: self._mass([i]) for i, flagged in enumerate(unproved) if flagged}

    @property
    def unproved_probability(self) -> Real:
        """The probability of the profiles in `best_known`."""
        return total(self.best_known.values())

    @property
    def unproved_share(self) -> Real:
        """The part of the mean squared error that comes from the profiles in `best_known`."""
        if not self.best_known or compare(self.mean_squared_error, 0) != 1:
            return Rational(0)
        if self.unproved_probability == 1:
            return Rational(1)
        errors = {p: difference(self.estimator(p), self.truth) for p in self.best_known}
        part = combine((self.best_known[p], error * error) for p, error in errors.items())
        return part / self.mean_squared_error if isinstance(part, Computed) or part else part

    @cached_property
    def bounded_difference(self) -> Real:
        """The most that changing one draw, within the support, can move the estimate."""
        support = None if self.distribution.has_continuous_mass else self.distribution.atom_count
        return bounded_difference(self.estimator, self.n, support, self._progress)

    def mcdiarmid_bound(self, eps: Any) -> Real:
        """McDiarmid's upper bound on the failure probability, from the exact bias and constant."""
        return mcdiarmid_bound(self.n, self.bounded_difference, self.bias, eps)

    @property
    def _title(self) -> str:
        return f"{self.estimator.name} at n = {self.n} under {self.distribution.describe()}"

    def __repr__(self) -> str:
        return f"<risk of {self._title}>"

    def _figures(self) -> list[tuple[str, Real]]:
        unproved = [("probability of a PML that is only best known", self.unproved_probability)]
        return super()._figures() + unproved * bool(self.best_known)
