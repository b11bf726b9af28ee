"""Recognising a profile's family, and proposing its optimum with evidence. Not trusted."""

from bisect import bisect_left
from typing import Any

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.proof.families import closed_forms
from pmlexact.proof.families.rules import NEARLY_EQUAL, ONE_REPEATED


def find(
    profile: Profile, max_support: int | None, deadline: float
) -> tuple[Distribution, dict[str, Any]] | None:
    """The optimum and the evidence for `rules.check`.

    None if the profile is in no family, or if no evidence was found by the `clock` time `deadline`.
    """
    if closed_forms.has_nearly_equal_counts(profile, max_support):
        atoms = _best_uniform_support(profile, max_support)
        return Distribution.uniform(atoms), {"family": NEARLY_EQUAL}
    if closed_forms.has_one_repeated_symbol(profile, max_support):
        share = fmpq(profile.counts[0], profile.n)
        return Distribution([share], 1 - share), {"family": ONE_REPEATED}
    return None


def _best_uniform_support(profile: Profile, max_support: int | None) -> int:
    if max_support is not None and closed_forms.one_more_atom_helps(profile, max_support - 1):
        return max_support
    # With any repeat, the best support is below m^2 + m.
    sizes = range(profile.symbols, profile.symbols * (profile.symbols + 1))
    return sizes[
        bisect_left(sizes, True, key=lambda k: not closed_forms.one_more_atom_helps(profile, k))
    ]
