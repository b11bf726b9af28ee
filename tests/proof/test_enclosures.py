"""Each enclosure of the kernel holds the true value at random points of random nodes."""

import itertools
import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pmlexact import Profile
from pmlexact.proof.kernel import bounds
from pmlexact.proof.kernel.node import DUST, TAIL, Node, _fit_tail, peel_atom
from pmlexact.proof.kernel.poisson import CELLS_PER_UNIT, chord
from pmlexact.proof.kernel.tables import ANGLES, difference_tables, ring_tables
from pmlexact.proof.kernel.tail import line_above
from tests.proof import model
from tests.proof.model import Block, mp

PROFILES = ["2", "1,1", "2,1", "2,1,1", "4,2,1", "3,2,1^4", "4,3,2,2,1^3", "13,1", "2,1^12"]
PROFILES += ["6,3,1,1", "2^4,1", "9,5,4,1,1"]
WIDTHS = st.sampled_from([0, 0, 1e-9, 1e-4, 1e-2, 0.1, 0.5])
often = settings(max_examples=250)


def around(draw, x, width):
    """An interval with x at an end or inside."""
    low, high = math.nextafter(float(x), -1), math.nextafter(float(x), 99)
    share = draw(st.sampled_from([0, 0.3, 0.5, 1]))
    return [max(low - width * share, 0.0), high + width * (1 - share)]


@st.composite
def cases(draw, endings=(TAIL, TAIL, DUST, None), least_levels=0):
    """A profile, a point with total mass n, and a node that has it."""
    profile, ending = Profile.parse(draw(st.sampled_from(PROFILES))), draw(st.sampled_from(endings))
    weights = sorted(draw(st.lists(st.integers(1, 60), min_size=3, max_size=8)), reverse=True)
    levels = draw(st.integers(max(least_levels, ending != TAIL), 3))
    counts = [draw(st.sampled_from([1, 1, 2, 5])) for _ in range(levels)]
    blocks = [Block([mp.mpf(w)] * count) for w, count in zip(weights, counts, strict=False)]
    if ending is not None:
        atoms = [mp.mpf(w) for w in weights[levels:] for _ in range(draw(st.integers(0, 3)))]
        atoms = atoms if ending == TAIL else []
        blocks.append(Block(atoms, mp.mpf(draw(st.sampled_from([0, 0, 9, 200] if atoms else [9])))))
        counts.append(ending)
    total = sum(block.mass for block in blocks)
    blocks = [block.with_mass(block.mass * profile.n / total) for block in blocks]
    width = draw(WIDTHS)
    box = [around(draw, block.mass, width * draw(st.integers(0, 2))) for block in blocks]
    box = [[low, min(high, profile.n + 0.5)] for low, high in box]
    if ending == TAIL:
        largest = float(max(blocks[-1].atoms, default=0)) * draw(st.sampled_from([1.0001, 1.3]))
        tau = min(largest / float(blocks[-1].mass), 1.0)
        box += [around(draw, z, draw(WIDTHS) * tau) for z in model.stieltjes(blocks[-1])]
        box.append([tau, largest])
    return profile, blocks, Node(np.array(counts), np.array(box))


def poisson_derivatives(mass, order):
    terms = [mp.exp(-mass) * mass**k / math.factorial(k) for k in range(15)]
    for _ in range(order):
        terms = [a - b for a, b in pairwise([0, *terms])]
    return terms


@pytest.mark.parametrize("order", range(3))
def test_the_table_of_bends_holds_between_grid_points(order):
    for cell, ranges in enumerate(ring_tables(Profile.parse("13,1")).bends[order].tolist()):
        exact = poisson_derivatives(mp.mpf(cell + 0.5) / CELLS_PER_UNIT, order + 2)
        assert all(low <= x <= high for x, (low, high) in zip(exact, ranges, strict=True))


@often
@given(st.lists(st.integers(-9, 9), min_size=14, max_size=14), st.floats(-1, 1), WIDTHS)
def test_the_line_is_above_the_polynomial_between_grid_points(coefficients, low, width):
    tables, a = ring_tables(Profile.parse("13,1")), np.array(coefficients, dtype=float)
    height, tilt = line_above(tables, a, low, low + width, np.empty(ANGLES + 1))
    points = np.cos(np.linspace(0, np.pi, 1000))
    assert (height + tilt * points >= np.polynomial.chebyshev.chebval(points, a[3:])).all()


def test_rounding_does_not_make_a_singular_matrix_definite():
    for a, b in itertools.product(range(1, 30), repeat=2):
        assert not bounds._positive_definite(np.array([[a * a, a * b], [a * b, b * b]]) * 7.0)
    assert bounds._positive_definite(np.array([[1.0, 1.0], [1.0, 1.0 + 1e-9]]))


def test_a_sign_of_psi_must_hold_inside_a_piece_too():
    """At the optimum of 2,1,1, psi' is negative at 0 and at 1.2, and has a zero at 0.8."""
    tables, node = ring_tables(Profile.parse("2,1,1")), (np.array([5]), np.array([[4.0, 4.0]]))

    def negative(low, high):
        return bounds.psi_has_signs(tables, *node, np.array([[1.0, -1.0, low, high]]))

    assert negative(0, 0) and negative(1.2, 1.2) and not negative(0, 1.2)


@often
@given(st.floats(0, 14), WIDTHS | st.just(3.0), st.floats(0, 1), st.integers(0, 2))
def test_chord_holds_the_poisson_derivatives(low, width, share, order):
    tables, high = ring_tables(Profile.parse("13,1")), min(low + width, 14.0)
    left, right, radius = chord(tables.bends, tables.epsilon, low, high, order).tolist()
    t = mp.mpf(share)
    for k, exact in enumerate(poisson_derivatives((1 - t) * low + t * high, order)):
        assert abs(exact - (1 - t) * left[k] - t * right[k]) <= radius[k] + 2.0**-300


@often
@given(cases())
def test_the_likelihood_is_enclosed_from_both_sides(case):
    profile, blocks, node = case
    tables, exact = ring_tables(profile), model.value(profile.counts, blocks)
    assert bounds.value_ceiling(tables, *node) >= exact
    weights = bounds.derivative_weights(tables, *node, np.zeros_like(node.counts))
    shape, masses = bounds.last_shape(tables, *node), node.box[: len(blocks)]
    assert -bounds.ceiling(tables, shape, weights, -1.0, masses) <= exact


@given(cases(endings=(DUST, None)))
def test_the_bound_at_a_point_is_sharp(case):
    profile, blocks, node = case
    box = np.array([[float(block.mass)] * 2 for block in blocks])
    exact = model.value(profile.counts, blocks)
    assert abs(bounds.value_ceiling(ring_tables(profile), node.counts, box) - exact) < 1e-11


@often
@given(cases(), st.lists(st.integers(-3, 3), min_size=4, max_size=4))
def test_slopes_are_enclosed(case, moves):
    profile, blocks, node = case
    direction = np.array(moves[: len(blocks)], dtype=float)
    exact = model.along(profile.counts, blocks, direction.tolist())
    assert bounds.slope_floor(ring_tables(profile), *node, direction) <= exact + 1e-25


@often
@given(cases(least_levels=3), st.sampled_from([(0, 2), (1, 2), (0, 3)]))
def test_divided_differences_have_the_sign_found(case, choice):
    (profile, blocks, node), (first, atoms) = case, choice
    x = [block.atoms[0] for block in blocks[first : first + atoms]]
    assume(all(a - b > 1e-9 for a, b in pairwise(x)))
    column = [model.atom_slope(profile.counts, blocks, first + i) for i in range(atoms)]
    for gap in range(1, atoms):
        column = [(a - b) / (x[i] - x[i + gap]) for i, (a, b) in enumerate(pairwise(column))]
    sign = bounds.difference_sign(
        ring_tables(profile), difference_tables(profile, atoms), *node, first
    )
    assert sign * column[0] >= -1e-25
    if np.ptp(node.box[: len(blocks)], axis=1).max() < 1e-8 and node.counts[-1] != TAIL:
        assert sign != 0 or abs(column[0]) < 1e-6


@settings(max_examples=120)
@given(cases(), st.integers(1, 3), st.floats(0, 2), WIDTHS, st.sampled_from([0, 0.4, 1]))
def test_psi_has_the_signs_found(case, order, low, width, share):
    profile, blocks, node = case
    tests = {sign: np.array([[order, sign, low, low + width]], dtype=float) for sign in (-1, 1)}
    for sign, test in tests.items():
        if bounds.psi_has_signs(ring_tables(profile), *node, test):
            assert sign * model.psi(profile.counts, blocks, low + share * width, order) > -1e-25


@often
@given(cases(endings=(DUST, None)))
def test_concavity_is_only_found_where_it_holds(case):
    profile, blocks, node = case
    if bounds.is_concave(ring_tables(profile), *node):
        axes = np.eye(len(blocks))

        def bend(direction):
            return model.along(profile.counts, blocks, direction.tolist(), 2)

        hessian = mp.matrix([[(bend(a + b) - bend(a - b)) / 4 for a in axes] for b in axes])
        assert max(mp.eigsy(hessian, eigvals_only=True)) < 0


@settings(max_examples=600)
@given(cases(endings=(TAIL,)))
def test_whole_atoms_and_whole_counts_keep_every_real_tail(case):
    _, blocks, node = case
    _fit_tail(node.box[len(blocks) - 1], node.box[len(blocks) : -1], node.box[-1])
    assert model.holds(node, blocks)


@settings(max_examples=600)
@given(cases(endings=(TAIL,)), st.sampled_from([0.5, 0.9, 0.999999]))
def test_a_peeled_box_keeps_the_point(case, share):
    _, (*head, tail), node = case
    assume(tail.atoms)
    counts = np.array([*node.counts[:-1], 1, TAIL])
    peeled = Node(counts, peel_atom(node.box, float(tail.atoms[0]) * share))
    assert model.holds(peeled, [*head, Block(tail.atoms[:1]), Block(tail.atoms[1:], tail.dust)])
