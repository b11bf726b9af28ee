"""Recognising a profile's family, and proposing its optimum with evidence. Not trusted."""

from bisect import bisect_left
from typing import Any

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.proof.families import closed_forms
from pmlexact.proof.families.few_atoms import possible_supports
from pmlexact.proof.families.rules import FEW_ATOMS, NEARLY_EQUAL, ONE_REPEATED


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
    if supports := possible_supports(profile, max_support):
        return _among_few_atoms(profile, supports, deadline)
    return None


def _among_few_atoms(
    profile: Profile, supports: range, deadline: float
) -> tuple[Distribution, dict[str, Any]] | None:
    # Only this family needs numpy, which is slow to import.
    import numpy as np

    from pmlexact.proof.families.climbing import best_point
    from pmlexact.proof.families.covering import cover

    with np.errstate(all="ignore"):
        distribution = best_point(profile, supports, deadline)
        if distribution is None:
            return None
        evidence = cover(profile, supports, distribution, deadline)
    return None if evidence is None else (distribution, {"family": FEW_ATOMS, **evidence})


def _best_uniform_support(profile: Profile, max_support: int | None) -> int:
    if max_support is not None and closed_forms.one_more_atom_helps(profile, max_support - 1):
        return max_support
    # With any repeat, the best support is below m^2 + m.
    sizes = range(profile.symbols, profile.symbols * (profile.symbols + 1))
    return sizes[
        bisect_left(sizes, True, key=lambda k: not closed_forms.one_more_atom_helps(profile, k))
    ]
