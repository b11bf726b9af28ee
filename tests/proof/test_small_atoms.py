"""The rule D, which pools small atoms and adds the sum of their squares as a variable."""

import itertools
import math

import numpy as np
from flint import fmpq

from pmlexact import Distribution, Profile
from pmlexact.proof.kernel import small_atoms
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import CONTINUOUS, HIGH, LOW, TAIL, Block, Node, unknown_tail
from tests.proof import model
from tests.proof.model import mp
from tests.proof.sampling import PROFILES, bounds_of, draws
from tests.proof.test_rules import apply, claim_of, near, rule

MODEL_ERROR = 1e-20  # of a numerical derivative, over the square of a small atom


def test_the_gain_of_a_small_atom_is_bounded():
    signs = set()
    for rng in draws(80):
        profile, count, tenths = (
            Profile.parse(rng.choice(PROFILES)),
            rng.randint(1, 6),
            rng.randint(3, 10),
        )
        distribution = Distribution([fmpq(tenths, 10 * count)] * count, fmpq(10 - tenths, 10))
        claim, largest = Claim(profile, None, distribution), rng.choice([0.1, 0.5, 1.0])
        point, x = (
            [model.sizes(distribution, profile.n)],
            largest * mp.mpf(rng.choice([0.1, 0.5, 1])),
        )
        at_x, slope = (model.psi(profile.counts, point, *at) for at in [(x, 0), (0, 1)])
        exact, gain = (at_x - x * slope) / x**2, small_atoms._most_gain(claim, largest)
        coefficients = [mp.mpf(int(c.p)) / int(c.q) for c in small_atoms._gain_coefficients(claim)]
        polynomial = mp.fsum(c * x**j for j, c in enumerate(coefficients))
        assert abs(polynomial * mp.exp(-profile.n) - exact) < MODEL_ERROR
        assert gain >= max(exact - MODEL_ERROR, 0)
        signs.add(gain > 0)
    assert signs == {False, True}


def pooled_value(parts, level, pool, mass):
    """G as a polynomial in the share of the pool's squares that is present, at a fixed mass."""
    copies = range(sum(parts) // 2 + 1)
    points = ([level, model.Block(pool * k, mass - k * sum(pool))] for k in copies)
    values = [model.value(parts, point) for point in points]
    return lambda share: mp.fsum(
        value * mp.fprod((share - j) / (k - j) for j in copies if j != k)
        for k, value in zip(copies, values, strict=True)
    )


def test_the_factors_enclose_the_derivatives_in_the_squares():
    for rng in draws(40):
        profile, largest = Profile.parse(rng.choice(PROFILES)), rng.choice([1e-3, 0.1, 0.5])
        pool = [mp.mpf(largest * rng.choice([1, 0.1])) for _ in range(rng.randint(1, 2))]
        bounds, mass, squares = bounds_of(profile), 1.0, mp.fsum(x * x for x in pool)
        level = model.Block([mp.mpf(profile.n - mass) / 4] * 4)
        node = near([4, CONTINUOUS], [profile.n - mass, mass], 0.0)
        factors = small_atoms._factors(bounds.ring, bounds.parts, largest, float(squares) * 1.001)
        value = pooled_value(profile.counts, level, pool, mass)
        for (order, factor), share in itertools.product(enumerate(factors), (0, 1)):
            exact = mp.diff(value, share, order, h=model.STEP) / squares**order
            centres, radii = bounds.derivative_at_corners(node, factor=factor)
            assert abs(exact - centres[0]) <= radii[0] + MODEL_ERROR


def test_the_hessian_has_a_row_for_the_squares_and_is_lifted_at_the_pool(monkeypatch):
    bounds, node = bounds_of(Profile.parse("2,1")), near([1, CONTINUOUS], [2, 1], 0.1)

    def is_concave(matrix, lift=0.0):
        def at_corners(_, *masses, factor):
            i, j = (*masses, *[2] * factor)
            return np.full(4, -float(matrix[i][j])), np.zeros(4)

        monkeypatch.setattr(bounds, "derivative_at_corners", at_corners)
        return bounds.is_concave(node, (0, 1, 2), lift)

    assert is_concave(np.diag([9, 1, 9]), lift=0.99)
    assert not is_concave(np.diag([9, 1, 9]), lift=1.0)
    assert not is_concave(np.diag([1, 1, -1]))
    assert not is_concave([[1, 0, 0], [0, 1, 1], [0, 1, 1]])


def with_small_tail(claim, radius, largest):
    """A node around a claim whose continuous mass may be atoms of up to `largest`."""
    n, levels = claim.profile.n, claim.distribution.levels
    masses = [float(p) * count * n for p, count in levels]
    box = near([*(count for _, count in levels), CONTINUOUS], [*masses, n - sum(masses)], radius)
    *head, pool = box.blocks()
    return Node.of([*head, pool._replace(count=TAIL)], unknown_tail(largest))


def test_it_settles_a_claim_that_neither_gains_nor_loses_at_first():
    claim = claim_of("4,2,1^9")
    node, first = with_small_tail(claim, 1e-4, 1e-4), len(claim.distribution.levels)
    assert small_atoms._gain_coefficients(claim)[0] == 0
    assert apply(claim, node, f"D{first}") == []
    assert all(apply(claim, node, f"D{other}") is None for other in (first - 1, first + 1))


def test_it_needs_a_stationary_rational_claim_and_levels_before_the_pool():
    claim = claim_of("3,1,1")
    node = with_small_tail(claim, 0.01, 0.01)
    assert rule("D1").fits(claim, node)
    assert not rule("D1").fits(claim_of("3,1,1", Distribution(["0.601"], "0.399")), node)
    assert not rule("D2").fits(claim_of("4,1"), near([1, 1, CONTINUOUS], [4, 1, 0], 0.1))
    window = Node.of([Block(5, 3.9, 4.0, 0.0, 0.1, 0.7, 0.9), Block(CONTINUOUS, 0.0, 0.1)])
    assert not rule("D1").fits(claim_of("2,1,1"), window)


def test_it_asks_for_concavity_on_all_that_the_lemma_needs(monkeypatch):
    claim, asked = claim_of("2,1,1"), {}
    monkeypatch.setattr(small_atoms, "_factors", lambda _ring, _parts, *limits: limits)

    def is_concave(node, limits, lift):
        asked.update(box=node.box[:, [LOW, HIGH]], limits=limits, lift=lift)
        return True

    monkeypatch.setattr(claim.bounds, "is_concave", is_concave)
    window, level = Block(2, 0.2, 0.3, 0.0, 0.1, 0.05, 0.25), Block(2, 0.2, 0.5)
    for top, pool_high in [(window, 0.5), (level, 0.7)]:
        node = Node.of([Block(5, 3.3, 3.7), top, Block(TAIL, 0.1, 0.2)], unknown_tail(0.05))
        assert rule("D1").holds(claim, node)
        assert (asked["box"][:, 0] <= (3.3, 0)).all() and (
            asked["box"][:, 1] >= (4, pool_high)
        ).all()
        assert asked["limits"][0] >= 0.25 and asked["limits"][1] >= 0.25 * pool_high
        assert asked["lift"] >= 2 * small_atoms._most_gain(claim, 0.25) > 0


def test_it_never_keeps_continuous_mass_that_would_gain_as_atoms(monkeypatch):
    """One atom cannot show both repeated symbols, so any small atom gains."""
    claim = claim_of("3,2,1,1", Distribution(["1/2"], "1/2"))
    monkeypatch.setattr(Claim, "peak_in", lambda *_: np.array([[3.5, 3.5], [3.5, 3.5]]))
    monkeypatch.setattr(claim.bounds, "is_concave", lambda *_, **__: True)
    assert not rule("D1").holds(claim, with_small_tail(claim, 0.01, 0.01))


def test_a_ceiling_that_is_not_finite_is_not_small():
    claim = claim_of("4,2,1^9")
    for largest in (math.nan, math.inf):
        node = with_small_tail(claim, 1e-4, largest)
        assert not rule(f"D{len(claim.distribution.levels)}").holds(claim, node)
