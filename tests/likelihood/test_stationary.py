import pickle

import pytest
import sympy
from flint import arb, ctx, fmpq

from pmlexact import Distribution, InputError, Profile, decimal
from pmlexact.likelihood import stationary
from pmlexact.likelihood.stationary import StationaryPoint, is_stationary, slope_signs, slopes

ROOT = 1 / sympy.sqrt(7)
CENTRE = [fmpq(37796447301, 10**11), fmpq(31101776350, 10**11)]


def test_the_point_refines_to_any_precision():
    point = StationaryPoint(Profile([4, 2, 1]), [1, 2], CENTRE, 30)
    first, second = point.enclosure(3000)
    with ctx.workprec(8000):
        assert first.overlaps(1 / arb(7).sqrt())
        assert second.overlaps((1 - 1 / arb(7).sqrt()) / 2)
    assert min(first.rel_accuracy_bits(), second.rel_accuracy_bits()) >= 3000


def test_a_slower_refinement_does_not_undo_a_finer_one(monkeypatch):
    point = StationaryPoint(Profile([4, 2, 1]), [1, 2], CENTRE, 30)
    step = stationary.newton_step

    def overtaken_step(*arguments):
        monkeypatch.setattr(stationary, "newton_step", step)
        point.enclosure(3000)  # as another thread might
        return step(*arguments)

    monkeypatch.setattr(stationary, "newton_step", overtaken_step)
    assert all(ball.rel_accuracy_bits() >= 200 for ball in point.enclosure(200))
    assert all(ball.rel_accuracy_bits() >= 3000 for ball in point.enclosure(1))


def test_a_point_with_continuous_mass_is_recovered_from_its_distribution():
    centre = [fmpq(3, 5) + fmpq(1, 10**12), fmpq(2, 5)]
    point = StationaryPoint(Profile([3, 1, 1]), [1], centre, 24)
    distribution = pickle.loads(pickle.dumps(point.distribution()))
    assert float(distribution.continuous_mass) == 0.4
    recovered = StationaryPoint.of(distribution)
    assert (recovered.counts, recovered.centre, recovered.radius_bits) == ((1,), tuple(centre), 24)
    assert StationaryPoint.of(Distribution.uniform(3)) is None


def test_digits_are_those_of_the_exact_point():
    computed = StationaryPoint(Profile([4, 2, 1]), [1, 2], CENTRE, 30).distribution()
    assert decimal(computed.levels[0].probability, 200) == decimal(ROOT, 200)


@pytest.mark.parametrize(
    ("parts", "counts", "centre", "bits"),
    [
        ([4, 2, 1], [1, 2], CENTRE, 60),  # the point is outside so small a box
        ([4, 2, 1], [1, 2], [fmpq(1, 2), fmpq(1, 4)], 20),
        ([4, 2, 1], [2, 1], CENTRE[::-1], 30),  # ascending
        ([4, 2, 1], [1, 2], [fmpq(1, 3), fmpq(1, 3)], 30),  # degenerate
        ([3, 1], [1, 1], [fmpq(1, 2), fmpq(1, 2)], 30),
        ([2, 1], [1, 1], [fmpq(1, 2), fmpq(1, 2)], 30),  # regular, but one level
        ([2, 2, 2], [1, 1], [fmpq(2, 3), fmpq(1, 3)], 30),  # every slope is 0: too few atoms
        ([3, 3], [2], [fmpq(1, 2), fmpq(1, 10**20)], 30),
        ([4, 2, 1], [1, 2], [*CENTRE, fmpq(0)], 30),
        ([4, 2, 1], [1, 0], CENTRE, 30),
        ([4, 2, 1], [1, 2], CENTRE[:1], 30),
        ([4, 2, 1], [], [], 30),
        ([4, 2, 1], [1, 2], CENTRE, 10**9),
    ],
)
def test_a_false_claim_is_refused(parts, counts, centre, bits):
    with pytest.raises(InputError):
        StationaryPoint(Profile(parts), counts, centre, bits)


@pytest.mark.parametrize(
    ("text", "distribution", "signs"),
    [
        ("3,3,1,1", Distribution.uniform(4), [0, 0]),
        ("3,3,2,1,1", Distribution.uniform(5), [0, 0]),
        ("3,3,2,1^4", Distribution.uniform(8), [0, 1]),
        ("3,1,1", Distribution(["3/5"], "2/5"), [0, 0]),
        ("3,1,1", Distribution(["1/2"], "1/2"), [1, -1]),
        ("1,1,1", Distribution([], 1), [0]),
        ("4,2,1", Distribution([ROOT, (1 - ROOT) / 2, (1 - ROOT) / 2]), [0, 0, -1]),
        ("4,1,1", Distribution([ROOT, (1 - ROOT) / 2, (1 - ROOT) / 2]), [1, -1, 1]),
    ],
)
def test_exact_signs(text, distribution, signs):
    profile = Profile.parse(text)
    assert slope_signs(profile, distribution) == signs
    assert is_stationary(profile, distribution) == (signs[0] == 0)
    generic = slopes(profile, distribution.levels, distribution.continuous_mass)
    assert [(slope > 0) - (slope < 0) for slope in generic] == signs
