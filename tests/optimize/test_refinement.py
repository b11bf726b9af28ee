import pytest
from flint import fmpq

from pmlexact import Distribution, Profile, decimal
from pmlexact.likelihood.stationary import StationaryPoint, is_stationary
from pmlexact.optimize import FULL_EFFORT, Candidate, refine, rounded, search


@pytest.mark.parametrize(
    ("text", "max_support", "degree"),
    [("4,2,1", None, 2), ("7,3,1^4", None, 4), ("6,3,1,1", 5, 40), ("9,3,1", None, 72)],
)
def test_elimination_and_newton_give_the_same_digits(text, max_support, degree):
    profile = Profile.parse(text)
    candidate = search(profile, max_support)
    exact, computed = (refine(profile, candidate, e) for e in (FULL_EFFORT, 0))
    assert exact.field.degree == degree
    assert StationaryPoint.of(computed) is not None
    for ours, theirs in zip(exact.levels, computed.levels, strict=True):
        assert decimal(ours.probability, 300) == decimal(theirs.probability, 300)


def test_digits_that_only_look_rational_are_not_called_exact():
    profile = Profile([999, 1])
    found = refine(profile, search(profile))
    assert float(found.levels[0].probability) == 0.999
    assert not found.is_exact


def test_large_separated_counts_skip_the_costly_exact_check():
    profile = Profile([36_000, 18_000, 12_000, 9000, 7000, 6000, 5000, 4000])
    found = refine(profile, search(profile))
    assert [float(p) * profile.n for p, _ in found.levels] == pytest.approx(profile.counts)
    assert StationaryPoint.of(found) is not None


def test_a_large_rational_optimum_is_exact():
    profile = Profile([1000, 1, 1])
    assert refine(profile, search(profile)) == Distribution(["500/501"], "1/501")


def test_a_rough_candidate_is_polished():
    profile = Profile([5, 2])
    assert refine(profile, Candidate([(0.67, 1), (0.33, 1)])) == Distribution(["2/3", "1/3"])


def test_no_digits_are_claimed_where_there_is_no_stationary_point():
    profile, candidate = Profile([3, 3]), Candidate([(0.45, 2)], 0.1)
    found = refine(profile, candidate)
    assert found == Distribution(["9/20", "9/20"], "1/10")
    assert not is_stationary(profile, found)


def test_rounding_keeps_the_shape_and_the_total():
    found = rounded(Candidate([(0.3, 2), (1 / 70, 7)], 0.3000000000000007))
    assert found == Distribution.from_levels([("3/10", 2), (fmpq(1, 70), 7)], "3/10")
