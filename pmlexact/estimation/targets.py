"""The symmetric properties that the built-in estimators aim at."""

from abc import ABC, abstractmethod
from typing import Any

from flint import fmpq

from pmlexact.core import properties
from pmlexact.core.distribution import Distribution
from pmlexact.numbers import Rational, Real, logarithm, power, shown, whole_number
from pmlexact.support.errors import InputError


class Property(ABC):
    """A property of the form `offset` + the sum of `term(p)` over the atoms, with term(0) = 0."""

    name: str
    unit = ""
    offset = 0
    max_support: int | None = None
    """The form above holds only on this many symbols."""
    needs_alphabet = True
    """Whether the PML plug-in must be confined to an alphabet."""

    @abstractmethod
    def __call__(self, distribution: Distribution) -> Any: ...

    @abstractmethod
    def term(self, probability: fmpq) -> Real: ...


class Entropy(Property):
    """Shannon entropy, in bits by default, or in nats with `base="e"`."""

    name = "entropy"

    def __init__(self, base: Any = 2) -> None:
        self.unit = properties.unit_name(base)
        self.base = properties.logarithm_base(base)

    def __call__(self, distribution: Distribution) -> Any:
        return properties.entropy(distribution, self.base or "e")

    def term(self, probability: fmpq) -> Real:
        return logarithm(probability, self.base) * -probability


class SupportSize(Property):
    """The number of atoms."""

    name = "support size"

    def __call__(self, distribution: Distribution) -> Any:
        return properties.support_size(distribution)

    def term(self, probability: fmpq) -> Real:
        return Rational(1)


class SupportCoverage(Property):
    """The expected number of distinct symbols in `draws` draws."""

    needs_alphabet = False

    def __init__(self, draws: int) -> None:
        self.draws = whole_number(draws, "the number of draws", 1)
        self.name = f"support coverage in {shown(self.draws)} draws"

    def __call__(self, distribution: Distribution) -> Real:
        return properties.support_coverage(distribution, self.draws)

    def term(self, probability: fmpq) -> Real:
        return 1 - power(1 - probability, self.draws)


class DistanceToUniformity(Property):
    """The L1 distance to the uniform distribution on `alphabet_size` symbols."""

    offset = 2
    max_support: int

    def __init__(self, alphabet_size: int) -> None:
        self.max_support = whole_number(alphabet_size, "the alphabet size", 1)
        self.name = f"distance to uniformity on {shown(self.max_support)} symbols"

    def __call__(self, distribution: Distribution) -> Real:
        return properties.distance_to_uniformity(distribution, self.max_support)

    def term(self, probability: fmpq) -> Real:
        return -2 * min(probability, fmpq(1, self.max_support))


def require(target: Any, kinds: Any, estimator: str, wanted: str) -> None:
    if not isinstance(target, kinds):
        given = getattr(target, "name", None) or shown(target)
        raise InputError(f"{estimator} estimates {wanted}, not {given}")
