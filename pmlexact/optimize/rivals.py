"""Comparisons that the prover needs between two distributions for one small profile."""

from collections.abc import Sequence

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.enclosure import probability_enclosure
from pmlexact.numbers import BITS, enclose, working_precision
from pmlexact.optimize.candidate import Candidate
from pmlexact.optimize.refinement import refine
from pmlexact.optimize.searching import improve

# In the logarithm. Floats cannot rank a near tie, so another shape gets a rigorous comparison even
# if it seems a little worse, while the same shape must seem better.
SAME_SHAPE_GAIN, OTHER_SHAPE_GAIN = 1e-13, -1e-12


def likelier_near(
    profile: Profile,
    max_support: int | None,
    effort: int,
    held: Distribution,
    levels: Sequence[tuple[float, int]],
    continuous_mass: float,
) -> Distribution | None:
    """A distribution that is provably likelier than `held`, if one is found from this start."""
    if max_support is not None:
        continuous_mass = 0.0
    start = Candidate(levels, continuous_mass)
    if max_support is not None and not start.fits(max_support):
        return None
    found, to_beat = (
        improve(profile, start, max_support),
        probability_enclosure(profile, held, BITS),
    )
    same_shape = [count for _, count in found.levels] == [count for _, count in held.levels]
    with working_precision(BITS):
        gain = found.log_probability - float(to_beat.log())
    if gain < (SAME_SHAPE_GAIN if same_shape else OTHER_SHAPE_GAIN):
        return None
    rival = refine(profile, found, effort)
    return rival if probability_enclosure(profile, rival, BITS) > to_beat else None


def agree(first: Distribution, second: Distribution) -> bool:
    """Whether they have the same counts, and probabilities that `BITS` bits cannot tell apart."""
    return len(first.levels) == len(second.levels) and all(
        count == other_count and enclose(p, BITS).overlaps(enclose(other, BITS))
        for (p, count), (other, other_count) in zip(first.levels, second.levels, strict=True)
    )
