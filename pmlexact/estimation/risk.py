"""The exact risk of an estimator under one distribution."""

from collections.abc import Callable, Iterator
from typing import Any

from flint import arb

from pmlexact.core.distribution import Distribution
from pmlexact.core.partitions import profile_count
from pmlexact.core.profile import Profile
from pmlexact.estimation.differences import bounded_difference, mcdiarmid_bound
from pmlexact.estimation.estimators import LinearEstimator, Target, as_estimator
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
from pmlexact.numbers import BITS, Exact, Real, combine, to_real, working_precision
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
        checked_count(self.n, self._symbols, self.estimator.max_profiles)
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
    def _closed_form(self) -> tuple[Real, Real] | None:
        """The bias and variance, where they are not summed over profiles."""
        if not isinstance(self.estimator, LinearEstimator):
            return None
        if self.n <= FEW_PROFILES and profile_count(self.n, self._symbols) <= FEW_PROFILES:
            return None
        if self._symbols == 1:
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
        if isinstance(self.estimator, LinearEstimator):
            return {}
        unproved = (not self.estimator.is_proven(profile) for profile in self._profiles())
        listed = self._profile_law.profiles
        return {listed[i]: self._mass([i]) for i, flagged in enumerate(unproved) if flagged}

    @cached_property
    def bounded_difference(self) -> Real:
        """The most that changing one draw, within the support, can move the estimate."""
        support = None if self.distribution.has_continuous_mass else self.distribution.atom_count
        return bounded_difference(self.estimator, self.n, support, self._progress)

    def mcdiarmid_bound(self, eps: Any) -> Real:
        """McDiarmid's upper bound on the failure probability, from the exact bias and constant."""
        return mcdiarmid_bound(self.n, self.bounded_difference, self.bias, eps)

    def __repr__(self) -> str:
        return f"<risk of {self.estimator.name} at n = {self.n} under {self.distribution}>"
