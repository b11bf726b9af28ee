"""The trusted check of a proof by a family's lemmas (docs/proofs/families.md)."""

from collections.abc import Callable
from typing import Any

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile, check_max_support
from pmlexact.likelihood.stationary import StationaryPoint
from pmlexact.numbers import shown
from pmlexact.proof.families import closed_forms, few_atoms
from pmlexact.proof.families.few_atoms import require
from pmlexact.support.errors import InputError
from pmlexact.support.json_input import check_keys, entry

NEARLY_EQUAL, ONE_REPEATED, FEW_ATOMS = "nearly_equal", "one_repeated", "few_atoms"

Rule = Callable[[Profile, int | None, Distribution, dict[str, Any]], None]


def check(
    profile: Profile, max_support: int | None, distribution: Distribution, evidence: Any
) -> bool | None:
    """Confirm that the distribution is optimal, and return whether it is the only optimum.

    Raises `FalseCertificateError` if the evidence does not prove that, and `InputError` if it
    cannot be read.
    """
    family = entry(evidence, "family", str)
    if family not in _RULES:
        raise InputError(f"the family {shown(family)} is unknown; upgrade pmlexact")
    if not distribution.is_exact:
        point = StationaryPoint.of(distribution)
        require(
            point is not None and point.profile == profile,
            "the distribution is neither exact nor a stationary point for this profile",
        )
    _RULES[family](profile, check_max_support(profile, max_support), distribution, evidence)
    return True


def _nearly_equal(
    profile: Profile, max_support: int | None, distribution: Distribution, evidence: dict[str, Any]
) -> None:
    check_keys(evidence, ["family"])
    require(
        closed_forms.has_nearly_equal_counts(profile, max_support),
        "the counts are not nearly equal",
    )
    require(
        len(distribution.levels) == 1
        and not distribution.has_continuous_mass
        and closed_forms.is_best_uniform(profile, max_support, distribution.atom_count),
        "the distribution is not the best uniform one in the class",
    )


def _one_repeated(
    profile: Profile, max_support: int | None, distribution: Distribution, evidence: dict[str, Any]
) -> None:
    check_keys(evidence, ["family"])
    require(
        closed_forms.has_one_repeated_symbol(profile, max_support),
        "the claim is not for r,1^u with r >= 3 and u >= 2 among all distributions",
    )
    share = fmpq(profile.counts[0], profile.n)
    require(
        distribution.atom_count == 1
        and distribution.has_continuous_mass
        # This shape has just one stationary point.
        and (not distribution.is_exact or distribution.levels[0].probability == share),
        f"the distribution is not one atom of {share} and continuous mass",
    )


_RULES: dict[str, Rule] = {
    NEARLY_EQUAL: _nearly_equal,
    ONE_REPEATED: _one_repeated,
    FEW_ATOMS: few_atoms.check,
}
