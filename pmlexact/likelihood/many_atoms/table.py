"""The atoms, and the counts that they must be given."""

from dataclasses import dataclass, replace

import numpy as np
from flint import arb

from pmlexact.support.caching import cached_property


@dataclass(frozen=True)
class Table:
    """Stands for a sum, over the ways to give the counts to the atoms, of prod atom^count."""

    fingerprint: dict[int, int]
    logs: np.ndarray
    """The logarithm of each level's probability, in descending order."""
    counts: list[int]
    continuous_mass: arb | None = None

    @cached_property
    def atoms(self) -> int:
        return sum(self.counts)

    @cached_property
    def spare_atoms(self) -> int:
        """Atoms less symbols. It is negative if the continuous mass must give some singletons."""
        return self.atoms - sum(self.fingerprint.values())

    @cached_property
    def quotas(self) -> dict[int, int]:
        """The fingerprint in ascending order, led by the count 0 if an atom can go unseen."""
        can_go_unseen = self.spare_atoms > 0 or self.continuous_mass is not None
        unseen = {0: self.spare_atoms} if can_go_unseen else {}
        return unseen | dict(sorted(self.fingerprint.items()))

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of atoms in each level, as doubles."""
        return np.array(self.counts, float)

    @cached_property
    def log_powers(self) -> np.ndarray:
        """log(atom^count), with a row for each level and a column for each count."""
        return np.outer(self.logs, np.array(list(self.quotas), float))

    @property
    def continuous_range(self) -> tuple[int, int]:
        """The fewest and the most singletons that the continuous mass can give."""
        return max(0, -self.spare_atoms), self.fingerprint[1]

    def without_continuous_mass(self, singletons: int) -> tuple[arb, "Table"]:
        """The terms in which it gives so many singletons: the log of their factor, and the rest."""
        assert self.continuous_mass is not None
        left = self.fingerprint | {1: self.fingerprint[1] - singletons}
        left = {count: symbols for count, symbols in left.items() if symbols}
        factor = singletons * self.continuous_mass.log() - arb(singletons + 1).lgamma()
        return factor, replace(self, fingerprint=left, continuous_mass=None)
