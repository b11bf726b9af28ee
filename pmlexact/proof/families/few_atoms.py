"""The rule for profiles whose maximisers have at most five atoms (docs/proofs/few-atoms.md)."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flint import arb

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.core.storage import load_rational
from pmlexact.likelihood.stationary import is_stationary
from pmlexact.numbers import Interval, working_precision
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.proof.families import gaps
from pmlexact.proof.families.concavity import is_concave
from pmlexact.proof.families.gaps import BITS, MAX_HALVINGS, UNIT, Corner
from pmlexact.proof.families.support import has_few_symbols, most_atoms
from pmlexact.support.errors import InputError
from pmlexact.support.json_input import check_keys, listed
from pmlexact.support.limits import check_limit

MAX_ATOMS = 5
MAX_STEPS = 200_000
MAX_EXACT_SAMPLE_SIZE = 100  # for an exact claim with several levels, whose slopes grow with n
BELOW, INSIDE = "b", "r"


def possible_supports(profile: Profile, max_support: int | None) -> range:
    """The numbers of atoms that a maximiser can have; empty if the rule does not apply."""
    applies = has_few_symbols(profile) or max_support == profile.symbols > 1
    most = most_atoms(profile, max_support) if applies else None
    return range(profile.symbols, most + 1 if most and most <= MAX_ATOMS else 0)


def check(
    profile: Profile, max_support: int | None, distribution: Distribution, evidence: dict[str, Any]
) -> None:
    """Confirm that each box of each tree is below the claim, or in the region that it tops."""
    check_keys(evidence, ["family", "region", "pairs", "trees"])
    region = [_interval(ends) for ends in listed(evidence, "region", list)]
    pairs, trees = listed(evidence, "pairs", int), listed(evidence, "trees", str)
    check_limit("the number of steps in the trees", sum(map(len, trees)), MAX_STEPS)
    supports, claimed_atoms = possible_supports(profile, max_support), distribution.atom_count
    require(bool(supports), f"a maximiser is not known to have at most {MAX_ATOMS} atoms")
    require(len(trees) == len(supports), "there must be one tree for each possible support")
    require(
        claimed_atoms in supports and not distribution.has_continuous_mass,
        "the distribution does not have a possible support",
    )
    if distribution.is_exact and len(distribution.levels) > 1:
        check_limit("n, for an exact claim", profile.n, MAX_EXACT_SAMPLE_SIZE)
        require(is_stationary(profile, distribution), "the distribution is not stationary")
    with working_precision(BITS):
        _check_region(profile, distribution, region, pairs)
        value = gaps.score(profile, gaps.enclosed_atoms(distribution))
        for atoms, tree in zip(supports, trees, strict=True):
            _check_tree(profile, atoms, tree, value, region if atoms == claimed_atoms else None)


def require(holds: bool, otherwise: str) -> None:
    """Reject the certificate, with the reason `otherwise`, unless the condition holds."""
    if not holds:
        raise FalseCertificateError(otherwise)


def _interval(ends: list[Any]) -> Interval:
    if len(ends) != 2:
        raise InputError("each interval of the region must have two ends")
    return load_rational(ends[0]), load_rational(ends[1])


def _check_region(
    profile: Profile, distribution: Distribution, region: Sequence[Interval], pairs: Sequence[int]
) -> None:
    """Confirm that the distribution is higher than every other point of the region."""
    atoms = gaps.enclosed_atoms(distribution)
    level_of = [at for at, level in enumerate(distribution.levels) for _ in range(level.count)]
    require(len(region) == len(atoms) - 1, "the region must have one interval for each gap")
    require(
        all(0 <= gap < len(region) for gap in pairs)
        and all(later - gap > 1 for gap, later in pairwise(pairs)),
        "the pairs must be gaps, in ascending order, that share no atom",
    )
    for gap, (size, (start, end)) in enumerate(zip(gaps.gaps_of(atoms), region, strict=True)):
        require(
            (start == 0 or 0 < start < size) and size < end,
            "the distribution is not inside the region",
        )
        if gap in pairs and level_of[gap] == level_of[gap + 1]:
            require(gaps.pull_apart(profile, atoms, gap) <= 0, "two equal atoms gain by parting")
    require(is_concave(profile, region, pairs), "the score is not proved concave on the region")


def inner_box(region: Sequence[Interval]) -> tuple[Corner, Corner]:
    """The lowest and the highest corner that a box in the region can have."""
    return (
        tuple(int((start * UNIT).ceil()) for start, _ in region),
        tuple(int((end * UNIT).floor()) for _, end in region),
    )


def _check_tree(
    profile: Profile, atoms: int, tree: str, value: arb, region: Sequence[Interval] | None
) -> None:
    ceilings, root = gaps.Ceilings(profile, atoms), gaps.root_box(profile, atoms)
    lowest, highest = inner_box(region or [])
    halvings = {str(gap): gap for gap in range(atoms - 1)}
    if not set(tree) <= {BELOW, INSIDE, *halvings}:
        raise InputError(f"the tree for {atoms} atoms has an unknown step")
    waiting = deque([root])
    for step in tree:
        require(bool(waiting), "a tree has more steps than boxes")
        low, high = waiting.popleft()
        if step == BELOW:
            require(ceilings.is_below(low, high, value), "a box is not proved below the claim")
        elif step == INSIDE:
            sides = zip(lowest, low, high, highest, strict=True)
            require(
                region is not None and all(a <= b and c <= d for a, b, c, d in sides),
                "a box is not inside the region",
            )
        else:
            gap = halvings[step]
            times = (root[1][gap] // (high[gap] - low[gap])).bit_length()
            check_limit("the number of halvings of one gap", times, MAX_HALVINGS)
            middle = (low[gap] + high[gap]) // 2
            waiting.append((low, (*high[:gap], middle, *high[gap + 1 :])))
            waiting.append(((*low[:gap], middle, *low[gap + 1 :]), high))
    require(not waiting, "a tree leaves boxes open")
