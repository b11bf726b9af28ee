"""Each enclosure of the kernel holds the true value at random points of random nodes."""

import itertools
import math
from itertools import pairwise

import numpy as np
import pytest

from pmlexact import Profile
from pmlexact.proof.kernel import bounds as kernel
from pmlexact.proof.kernel import node as nodes
from pmlexact.proof.kernel.expansion import ANGLES, expansion_of
from pmlexact.proof.kernel.node import CONTINUOUS, TAIL, Node
from pmlexact.proof.kernel.poisson import CELLS_PER_UNIT, CENTRE, RADIUS, chord
from pmlexact.proof.kernel.tables import ring_of, sub_profiles
from pmlexact.proof.kernel.tail import LEAST, MOST, line_above, tail_ceiling
from tests.proof import model
from tests.proof.model import mp
from tests.proof.sampling import LEVEL, WIDTHS, WINDOW, bounds_of, draws, random_case

MODEL_ERROR = 1e-25  # of a numerical derivative
NO_TAIL = (CONTINUOUS, None)


def enclosure(bounds, of):
    """Both ends, each improved as far as the kernel can."""
    low, high = (sign * bounds.ceiling(of, sign, -math.inf).value for sign in (-1.0, 1.0))
    assert math.isfinite(high - low)
    return low, high


def assert_encloses(case, of, exact, error=MODEL_ERROR):
    low, high = enclosure(case.bounds, of)
    assert low - error <= exact <= high + error, case


def levels(rng, least=1):
    return [LEVEL] * rng.randint(least, 3)


def poisson_derivatives(mass, order):
    terms = [mp.exp(-mass) * mass**k / math.factorial(k) for k in range(15)]
    for _ in range(order):
        terms = [a - b for a, b in pairwise([0, *terms])]
    return terms


@pytest.mark.parametrize("order", range(3))
def test_the_table_of_bends_holds_between_grid_points(order):
    for cell, (least, most) in enumerate(ring_of((13, 1)).bends[order].tolist()):
        exact = poisson_derivatives(mp.mpf(cell + 0.5) / CELLS_PER_UNIT, order + 2)
        assert all(low <= x <= high for low, x, high in zip(least, exact, most, strict=True))


def test_the_line_is_above_the_polynomial_between_grid_points():
    cosines, points = expansion_of((13, 1)).cosines, np.cos(np.linspace(0, np.pi, 1000))
    for rng in draws(250):
        a, low = np.array([float(rng.randint(-9, 9)) for _ in range(14)]), rng.uniform(-1, 1)
        height, tilt = line_above(cosines, a, low, low + rng.choice(WIDTHS), np.empty(ANGLES + 1))
        assert (height + tilt * points >= np.polynomial.chebyshev.chebval(points, a[3:])).all()


def test_chord_holds_the_poisson_derivatives():
    ring = ring_of((13, 1))
    for rng in draws(250):
        low, order = rng.choice([0.0, rng.uniform(0, 14), rng.uniform(0, 14)]), rng.randrange(3)
        high, t = min(low + rng.choice(WIDTHS), 14.0), mp.mpf(rng.choice([0, 1, rng.random()]))
        centres, radii = chord(ring.decay, ring.bends, ring.epsilon, low, high, order).tolist()
        exact = poisson_derivatives((1 - t) * low + t * high, order)
        for x, (left, right), radius in zip(exact, centres, radii, strict=True):
            reach = (1 - t) * radius[0] + t * radius[1] + 2.0**-300
            assert abs(x - (1 - t) * left - t * right) <= reach


def test_the_likelihood_is_enclosed_from_both_sides():
    for case in map(random_case, draws(400)):
        bounds, exact = case.bounds, model.value(case.profile.counts, case.blocks)
        assert bounds.ceiling(bounds.value(case.node), 1.0, -math.inf).value >= exact, case
        assert_encloses(case, bounds.derivative(case.node), exact, error=0)


def test_a_bound_does_not_depend_on_those_before_it():
    """Neighbouring nodes share work, through what `Bounds` remembers."""
    for rng in draws(30):
        case = random_case(rng, [TAIL], [WINDOW])
        node, used = case.node, case.bounds
        for row, column in [(0, 0), (0, 2), (1, 0), (2, 0), (3, 0), (-1, 0)]:
            middle = node.box[row, column : column + 2].mean()
            for half in node.halves(row, column, middle, middle):
                first, second = (
                    bounds.ceiling(bounds.value(half), 1.0, -math.inf)
                    for bounds in (used, bounds_of(case.profile))
                )
                assert first == second


def test_the_bound_at_a_point_is_sharp():
    for rng in draws(50):
        profile, blocks, node = random_case(rng, NO_TAIL, levels(rng))
        bounds, masses = bounds_of(profile), [float(block.mass) for block in blocks]
        point = Node.of([nodes.Block(k, m, m) for k, m in zip(node.counts, masses, strict=True)])
        # The masses may miss n by a rounding, and then a further price would prove the box empty.
        found = bounds.ceiling(bounds.value(point), 1.0, math.inf).value
        assert abs(found - model.value(profile.counts, blocks)) < 1e-11


def test_slopes_are_enclosed():
    for rng in draws(250):
        case = random_case(rng)
        direction = [rng.randint(-3, 3) for _ in case.blocks]
        direction[rng.randrange(len(direction))] = rng.choice([-1, 2])
        exact = model.along(case.profile.counts, case.blocks, direction)
        assert_encloses(case, case.bounds.slope(case.node, direction), exact)


def second_derivative(case, i, j):
    a, b = np.eye(len(case.blocks))[[i, j]]
    bends = [model.along(case.profile.counts, case.blocks, d.tolist(), 2) for d in (a + b, a - b)]
    return (bends[0] - bends[1]) / 4


def test_second_derivatives_are_enclosed():
    for rng in draws(80):
        case = random_case(rng)
        i, j = rng.choices(range(len(case.blocks)), k=2)
        exact = second_derivative(case, i, j)
        assert_encloses(case, case.bounds.derivative(case.node, i, j), exact)


def test_divided_differences_are_enclosed():
    """Also where two or three of the atoms come from one level."""
    shared = 0
    for rng in draws(250):
        before, run = rng.choice([[], [], [WINDOW]]), levels(rng, 2)
        case = random_case(rng, kinds=before + run + rng.choice([[], [], [WINDOW]]))
        atoms = [i for i in range(len(before), len(before + run)) for _ in case.blocks[i].atoms[:3]]
        first = rng.randrange(len(atoms) - 1)
        chosen = atoms[first : first + rng.choice([2, 3])]
        shared += len(set(chosen)) < len(chosen)
        exact = model.divided_difference(case.profile.counts, case.blocks, chosen)
        is_nudged = len({case.blocks[i].atoms[0] for i in chosen}) < len(chosen)
        error = 100 * model.NUDGE if is_nudged else MODEL_ERROR
        assert_encloses(case, case.bounds.difference(case.node, chosen), exact, error)
    assert 50 < shared < 220


def test_a_narrow_box_gives_the_sign_of_a_divided_difference():
    for rng in draws(40):
        case = random_case(rng, NO_TAIL, [LEVEL] * 3, widths=[0, 1e-9])
        chosen = rng.choice([[0, 1], [1, 2], [0, 1, 2]])
        exact = model.divided_difference(case.profile.counts, case.blocks, chosen)
        of, sign = case.bounds.difference(case.node, chosen), 1 if exact > 0 else -1
        assert case.bounds.has_sign(of, sign) or abs(exact) < 1e-6
        assert not case.bounds.has_sign(of, -sign)


def test_psi_is_between_its_bernstein_coefficients_and_has_the_signs_found():
    for rng in draws(120):
        case, order, low = random_case(rng), rng.randint(1, 3), rng.choice([0.0, rng.uniform(0, 2)])
        bounds, high = case.bounds, low + rng.choice(WIDTHS)
        x = low + rng.choice([0, 0.4, 1]) * (mp.mpf(high) - low)
        exact = model.psi(case.profile.counts, case.blocks, x, order)
        indices = range(max(case.profile.n - order, 0) + 1)
        ends = [enclosure(bounds, bounds.psi(case.node, order, low, high, i)) for i in indices]
        assert np.min(ends) - MODEL_ERROR <= exact <= np.max(ends) + MODEL_ERROR, case
        for sign in (-1, 1):
            if bounds.psi_has_sign(case.node, order, sign, low, high):
                assert sign * exact > -MODEL_ERROR


def test_a_sign_of_psi_must_hold_inside_a_piece_too():
    """At the optimum of 2,1,1, psi' is negative at 0 and at 1.2, and has a zero at 0.8."""
    bounds, node = bounds_of(Profile.parse("2,1,1")), Node.of([nodes.Block(5, 4.0, 4.0)])

    def negative(low, high):
        return bounds.psi_has_sign(node, 1, -1, low, high)

    assert negative(0.0, 0.0) and negative(1.2, 1.2) and not negative(0.0, 1.2)


def some_sub_profiles(rng, profile, count):
    """With their numbers. The whole profile is always among them."""
    *smaller, whole = enumerate(sub_profiles(tuple(profile.counts)))
    return [whole, *rng.sample(smaller, min(count, len(smaller)))]


def test_a_tail_has_its_chances_and_any_signed_sum_of_them():
    for rng in draws(400):
        case = random_case(rng, [TAIL], [])
        of, exact = case.bounds.derivative(case.node), 0
        weights = np.zeros((1, len(case.bounds.ring.size), 1))
        for s, parts in some_sub_profiles(rng, case.profile, rng.randrange(4)):
            chance = model.shape(parts, case.blocks[0])
            least, most = of.shape.chances[[LEAST, MOST], s].tolist()
            assert least - model.NOISE <= chance <= most + model.NOISE, case
            weights[CENTRE, s] = weight = rng.uniform(-1, 1)
            exact += weight * chance
        box = Node.of([nodes.Block(1, *[case.profile.n] * 2)]).box
        assert_encloses(case, kernel.Sum(of.shape, np.tile(weights, 2), box), exact, model.NOISE)


def tail_moments(tail, tau, c, count):
    """e_0, e_1, ... of the lemma on a tail's shape, with shares in units of tau."""
    shares = [x / tail.mass for x in tail.atoms]

    def basis(k, y):
        return y * (y - c) ** (k - 1) if k < 3 else y * (y - c) ** 2 * mp.chebyt(k - 3, 2 * y - 1)

    return [1] + [mp.fsum(y * basis(k, y / tau) for y in shares) for k in range(1, count)]


def test_each_term_of_a_tail_is_bounded_on_its_own():
    """In a real sum, the slack of one term can hide a fault in another."""
    for rng in draws(600):
        case = random_case(rng, [TAIL], [])
        n, bounds, (tail,) = case.profile.n, case.bounds, case.blocks
        shape, monomials = bounds.value(case.node).shape, bounds.expansion.monomials.tolist()
        if not tail.atoms:
            continue
        c, *centre = shape.centre.tolist()
        moments = tail_moments(tail, case.node.tail_rows()[-1][0], c, n)
        values = [mp.mpf(1)]
        for parent, k, exponent, _ in monomials[1:]:
            values.append(values[parent] * (moments[k] - centre[k - 1]) / exponent)
        terms, weight = np.zeros_like(shape.terms), np.zeros(len(bounds.ring.size))
        whole, weight[-1] = terms[-len(values) :], 1 / math.factorial(n)
        linear = bounds.expansion.linear[1:].tolist()
        chosen = rng.choice([linear, linear[:2], linear[1:2], rng.choices(range(len(values))[:12])])
        whole[chosen] = [rng.uniform(-1, 1) for _ in chosen]
        if chosen == linear[:2] and n > 2 and rng.random() < 0.5:
            whole[chosen] = centre[0], -1.0  # this peaks inside the interval of z1
        found = tail_ceiling(bounds.expansion, shape._replace(terms=terms), weight)
        assert found >= mp.fdot(whole.tolist(), values), case


@pytest.mark.parametrize("stretching", [False, True])
def test_a_window_has_its_shape_and_its_stretch(stretching):
    for rng in draws(400):
        case = random_case(rng, [None], [WINDOW])
        (window,), (row,) = case.blocks, case.node.blocks()
        hull = case.bounds.window(row.count, case.node.box[0].tobytes(), stretching)
        t = (window.spread - row.spread_low) / (mp.mpf(row.spread_high) - row.spread_low)
        for s, parts in some_sub_profiles(rng, case.profile, 2):
            exact = model.shape(parts, window)
            if stretching:
                exact = model.stretch(lambda block, parts=parts: model.shape(parts, block), window)
            centre, radius = ((1 - t) * a + t * b for a, b in hull[[CENTRE, RADIUS], s].tolist())
            error = 1e3 * model.STEP if stretching and not window.spread else MODEL_ERROR
            assert abs(exact - centre) <= radius + error, (case, parts)


def test_the_stretch_of_a_window_is_enclosed_wherever_it_stands():
    for rng in draws(150):
        kinds = rng.choices([LEVEL, WINDOW], k=rng.randint(1, 3))
        kinds[at := rng.randrange(len(kinds))] = WINDOW
        case = random_case(rng, (TAIL, CONTINUOUS, None, None), kinds)
        parts, others = case.profile.counts, case.blocks[:at] + case.blocks[at + 1 :]
        exact = model.stretch(
            lambda block, parts=parts, others=others: model.value(parts, [*others, block]),
            case.blocks[at],
        )
        error = MODEL_ERROR if case.blocks[at].spread else 1e3 * model.STEP
        assert_encloses(case, case.bounds.stretch(case.node, at), exact, error)


def is_concave_at(case):
    size = len(case.blocks)
    hessian = mp.matrix(size)
    for i, j in itertools.combinations_with_replacement(range(size), 2):
        hessian[i, j] = hessian[j, i] = second_derivative(case, i, j)
    return max(mp.eigsy(hessian, eigvals_only=True)) < 0


def test_concavity_is_only_found_where_it_holds():
    cases = (random_case(rng, NO_TAIL, levels(rng)) for rng in draws(250))
    concave = [case for case in cases if case.bounds.is_concave(case.node)]
    assert len(concave) > 20
    assert all(map(is_concave_at, concave))


def test_the_corners_of_a_hessian_enclose_it():
    for rng in draws(60):
        case = random_case(rng, NO_TAIL, levels(rng))
        i, j = rng.choices(range(len(case.blocks)), k=2)
        centres, radii = (
            side.tolist() for side in case.bounds.derivative_at_corners(case.node, i, j)
        )
        shares = [mp.mpf(1)]
        for row, block in zip(case.node.blocks(), case.blocks, strict=True):
            t = (block.mass - row.low) / (mp.mpf(row.high) - row.low)
            shares = [share * factor for factor in (1 - t, t) for share in shares]
        miss = abs(second_derivative(case, i, j) - mp.fdot(shares, centres))
        assert miss <= mp.fdot(shares, radii) + MODEL_ERROR


def is_definite(monkeypatch, matrix, radius=0.0):
    """The kernel's verdict on a Hessian that is minus this matrix at all four corners."""
    bounds = bounds_of(Profile.parse("2,1"))

    def at_corners(_, i, j, factor):
        return np.full(4, -float(matrix[i][j])), np.full(4, radius)

    monkeypatch.setattr(bounds, "derivative_at_corners", at_corners)
    return bounds.is_concave(Node.of([nodes.Block(1, 1.0, 2.0)] * 2))


def test_rounding_does_not_make_a_singular_matrix_definite(monkeypatch):
    for a, b in itertools.product(range(1, 30), repeat=2):
        assert not is_definite(monkeypatch, np.array([[a * a, a * b], [a * b, b * b]]) * 7.0)
    assert is_definite(monkeypatch, [[1.0, 1.0], [1.0, 1.0 + 1e-9]])


def test_concavity_allows_for_the_radius_of_each_entry(monkeypatch):
    """Within 0.5 of each entry of the identity lies a singular matrix."""
    assert is_definite(monkeypatch, np.eye(2), radius=0.49)
    assert not is_definite(monkeypatch, np.eye(2), radius=0.5)


@pytest.mark.parametrize("number", [math.nan, math.inf])
def test_a_hessian_that_is_not_finite_is_not_definite(monkeypatch, number):
    with np.errstate(all="ignore"):
        assert not is_definite(monkeypatch, [[number, 0], [0, 1]])
        assert not is_definite(monkeypatch, [[1, number], [number, 1]])
        assert not is_definite(monkeypatch, np.eye(2), radius=number)
