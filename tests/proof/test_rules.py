"""Each rule at the cases that decide whether it is sound."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import sympy
from flint import fmpq, fmpz_poly

from pmlexact import Distribution, Profile, optimize
from pmlexact.likelihood.stationary import StationaryPoint
from pmlexact.proof.kernel import algebra, collapse, replay, rules
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import CONTINUOUS, HIGH, LOW, TAIL, Block, Node, unknown_tail
from pmlexact.proof.kernel.rule import MalformedStepError
from pmlexact.proof.limits import MAX_BLOCKS
from pmlexact.proof.steps import Step
from tests.proof import model
from tests.proof.model import mp
from tests.proof.sampling import optimal_point, optimum


def claim_of(text, distribution=None, limit=None):
    profile = Profile.parse(text)
    return Claim(profile, limit, distribution or optimum(profile, limit))


def near(counts, masses, radius):
    pairs = zip(counts, masses, strict=True)
    return Node.of([Block(count, max(m - radius, 0), m + radius) for count, m in pairs])


def rule(word):
    return rules.rule_of(Step.parse(word))


def apply(claim, node, word):
    """The children in a replay, or None if the step is not valid."""
    return replay.checked_children(claim, node, rule(word))


def keeps(children, atoms, continuous=0):
    point = list(map(mp.mpf, atoms)), mp.mpf(continuous)
    return any(child and model.has_point(child, point) for child in children)


def test_a_gradient_keeps_a_child_for_every_block_that_it_lowers():
    claim = claim_of("2,1,1")
    node = Node.of([Block(5, 3.999, 4.0), Block(CONTINUOUS, 0.0, 0.001)])
    assert keeps(apply(claim, node, "G-2,-1"), *optimal_point(claim.profile, None))


def test_a_claim_fits_only_blocks_that_have_room_for_its_continuous_mass():
    claim = claim_of("3,1,1", Distribution(["3/5"], continuous_mass="2/5"))
    assert claim.shares_in(np.array([1, CONTINUOUS])) == [(1, fmpq(3, 5)), (1, fmpq(2, 5))]
    for counts in ([1], [1, 1], [1, 40], [1, TAIL], [2, CONTINUOUS], [CONTINUOUS]):
        assert claim.shares_in(np.array(counts)) is None


def test_concavity_needs_the_slope_towards_continuous_mass():
    claim = claim_of("3,3,2,1^4", Distribution.uniform(8))
    assert apply(claim, near([8], [12], 0.01), "C") == []
    assert apply(claim, near([8, CONTINUOUS], [12, 0], 0.01), "C") is None


def test_a_stationary_point_needs_that_slope_too_and_its_own_profile():
    profile = Profile.parse("9,5,1,1,1")
    point = StationaryPoint.of(optimize.refine(profile, optimize.search(profile, 5), effort=0))
    counts, distribution = list(point.counts), point.distribution()
    claim = Claim(profile, None, distribution)
    assert claim.peak_in(np.array(counts)) is not None
    assert claim.peak_in(np.array([*counts, CONTINUOUS])) is None
    assert Claim(Profile.parse("8,6,1,1,1"), None, distribution).peak_in(np.array(counts)) is None


def test_concavity_settles_a_slope_of_exactly_zero():
    claim = claim_of("3,3,1,1", Distribution.uniform(4))
    assert apply(claim, near([4, CONTINUOUS], [8, 0], 0.01), "C") == []


def test_concavity_must_reach_the_claim():
    """Two equal atoms are a saddle for 5,1, and G is concave around the optimum far from it."""
    claim = claim_of("5,1", Distribution.uniform(2))
    node = near([1, 1], list(map(float, optimal_point(claim.profile, None).atoms)), 0.01)
    assert apply(claim_of("5,1"), node, "C") == []
    assert apply(claim, node, "C") is None


def test_concavity_and_algebra_do_not_take_a_window_for_a_level():
    claim = claim_of("3,3,1,1", Distribution.uniform(4))
    node = Node.of([Block(2, 3.99, 4.01, 0.0, 1e-4, 1.9, 2.1), Block(2, 3.99, 4.01)])
    assert not any(rule(word).fits(claim, node) for word in ("C", "A", "M-1,0,1", "M1,0,0"))


def test_an_eliminant_of_zero_shows_nothing():
    half, interval = fmpq(1, 2), (fmpq(0), fmpq(1))
    assert algebra._only_root(fmpz_poly([-1, 2]) ** 3, half, *interval)
    assert not algebra._only_root(fmpz_poly([-1, 2]) * fmpz_poly([-1, 0, 2]), half, *interval)
    assert not algebra._only_root(fmpz_poly(), half, *interval)


def test_only_algebra_settles_a_singular_hessian():
    claim = claim_of("6,3,1,1", Distribution(["9/22"] * 2, fmpq(2, 11)))
    node = near([1, 1, CONTINUOUS], [4.5, 4.5, 2], 0.05)
    assert apply(claim, node, "C") is None
    assert apply(claim, node, "A") == []


def test_algebra_sees_another_critical_point():
    claim = claim_of("5,2", Distribution.uniform(2))
    assert apply(claim, near([1, 1], [3.5, 3.5], 0.5), "A") == []
    assert apply(claim, near([1, 1], [3.5, 3.5], 1.5), "A") is None


def test_a_merge_keeps_the_cases_that_its_sign_allows():
    claim, node = claim_of("3,2,1"), Node.of([Block(1, 0.0, 6.0)] * 3)
    allowed = {
        "M-1,0,1": [[2.5, 2.5, 1], [2, 2, 2], [3, 3]],
        "M1,1,2": [[4, 2], [6]],
        "M-1,0,1,2": [[2.5, 2.5, 1], [4, 2], [6], [2, 2, 2]],
        "M1,0,1,2": [[4, 1, 1], [6], [2, 2, 2]],
    }
    for word, points in allowed.items():
        assert all(keeps(rule(word).children(claim, node), atoms) for atoms in points)


def test_a_block_without_mass_leaves_the_continuous_mass():
    claim, node = claim_of("3,1,1"), near([1, 1, CONTINUOUS], [3, 0, 2], 0.01)
    for word in ("G0,-1,0", "M1,0,1"):
        assert keeps(rule(word).children(claim, node), [3], 2)


def test_a_merge_takes_only_atoms_that_are_there():
    claim, node = claim_of("3,2,1"), near([2, 1, CONTINUOUS], [4, 1, 1], 0.1)
    assert rule("M1,0,0,1").fits(claim, node)
    assert not any(rule(word).fits(claim, node) for word in ("M1,1,1", "M1,1,2", "M-1,0,1,1"))


def five_equal_atoms_as_a_tail():
    rows = [(0.19, 0.21), (0.0, 0.01), (0.0, 0.1), (0.0, 0.1), (0.25, 0.99)]
    return Node.of([Block(TAIL, 4.0, 4.0)], rows)


def collapse_word(signs, head="1,1,9"):
    return f"T{head}," + ",".join(f"{sign},{end}" for end, sign in enumerate(signs, 1))


def test_collapse_needs_a_permitted_word(monkeypatch):
    claim, node = claim_of("2,1,1"), five_equal_atoms_as_a_tail()
    monkeypatch.setattr(collapse, "has_sign", lambda *_: True)
    assert apply(claim, node, collapse_word((-1, 3, 2, -3, -2, -1)))
    for signs in [(-3, 3), (1, 3), (1, -1, 1), (1, -1, 2), (-3, -1, -3)]:
        assert apply(claim, node, collapse_word(signs)) is None
    assert apply(claim, node, collapse_word((-1, 3, 1), "1,0,0"))
    for signs in [(1, -2), (-1, -3), (1, -1)]:
        assert apply(claim, node, collapse_word(signs, "1,0,0")) is None


def test_a_full_class_does_not_make_psi_start_low(monkeypatch):
    """On at most k symbols, psi' may fall from a positive start, through a level of any size."""
    claim, node = claim_of("2,1,1", limit=20), five_equal_atoms_as_a_tail()
    monkeypatch.setattr(collapse, "has_sign", lambda *_: True)
    assert apply(claim, node, collapse_word((-2,), "0,0,0")) is None
    assert apply(claim, node, collapse_word((3, -2), "0,1,9")) is None
    assert apply(claim, node, collapse_word((-1, 3, -2), "0,1,9"))
    assert keeps(apply(claim, node, collapse_word((-2,), "0,1,9")), ["0.8"] * 5)


def test_collapse_must_cover_the_atoms_the_counts_and_the_continuous_mass(monkeypatch):
    claim, node = claim_of("2,1,1"), five_equal_atoms_as_a_tail()
    monkeypatch.setattr(collapse, "has_sign", lambda _claim, _node, _sign, _low, high: high > 0)
    assert apply(claim, node, "T1,3,5,1,0.5,-2,1")
    for word in ("T1,3,5,1,0.5,-2,0.9", "T1,4,5,1,0.5,-2,1", "T1,3,4,1,0.5,-2,1"):
        assert apply(claim, node, word) is None
    assert apply(claim, node, "T0,3,5,1,0.5,-2,1") is None


def test_collapse_keeps_a_level_that_fills_the_class():
    claim, node = claim_of("2,1,1", limit=5), five_equal_atoms_as_a_tail()
    assert keeps(rule("T0,5,5,1,0.5,-2,1").children(claim, node), ["0.8"] * 5)


def test_counting_needs_a_case_for_every_number_that_fits():
    claim, node = claim_of("2,1,1"), rules.root(claim_of("2,1,1"))
    assert keeps(apply(claim, node, "N0,0.79,5"), ["0.8"] * 5)
    assert apply(claim, five_equal_atoms_as_a_tail(), "N0,0.79,4") is None
    assert keeps(apply(claim_of("2,1,1", limit=4), node, "N0,0.5,4"), [1] * 4)
    last_atom_left = rule("N0,1.1,3").children(claim_of("2,1,1", limit=4), node)
    assert keeps(last_atom_left, [1.25, 1.25, 1.25, 0.25])
    window = Node.of([Block(5, 4.0, 4.0, 0.0, 0.1, 0.5, 1.0)])
    assert keeps(apply(claim, window, "N0,0.7,5"), ["0.8"] * 5)
    assert apply(claim, window, "N0,0.7,4") is None


def test_peeling_keeps_the_last_atom_of_a_class():
    claim = claim_of("4,1", limit=2)
    assert keeps(apply(claim, rules.root(claim), "P3"), *optimal_point(claim.profile, 2))


def test_a_new_window_allows_any_spread():
    claim = claim_of("13,1")
    assert keeps(rule("N0,0.25,56").children(claim, rules.root(claim)), [13, 0.25, 0.25, 0.5])


def test_a_threshold_is_exact_although_no_float_equals_it():
    """0.8 is just below its nearest float, and 0.7 just above."""
    claim = claim_of("2,1,1")
    for point in ("0.8", "0.7"):
        lower, upper = rule(f"S0,{point}").children(claim, Node.of([Block(1, 0.0, 4.0)]))
        assert upper.box.item(0, LOW) <= mp.mpf(point) <= lower.box.item(0, HIGH)


def test_flattening_needs_the_sign_that_it_names():
    claim, node = claim_of("2,1,1"), Node.of([Block(5, 3.99, 4.01, 0.0, 1e-3, 0.7, 0.9)])
    assert keeps(apply(claim, node, "L-1,0"), ["0.8"] * 5)
    assert apply(claim, node, "L1,0") is None


def test_few_atoms_needs_at_most_one_singleton_or_a_small_class():
    for claim in map(claim_of, ("3,1,1", "1,1,1")):
        assert apply(claim, rules.root(claim), "F") is None
    for claim in (claim_of("2,1,1", limit=7), claim_of("2^5,1")):  # each has unseen atoms
        point = optimal_point(claim.profile, claim.max_support)
        assert keeps(apply(claim, rules.root(claim), "F"), *point)


def test_a_node_of_too_many_corners_is_refused():
    claim = claim_of("2^16", Distribution.uniform(20))
    windows = [Block(2, 2.0, 5.0, 0.0, 0.1, 1.0, 3.0)] * (MAX_BLOCKS // 2 + 1)
    assert apply(claim, Node.of(windows[1:]), "S0,4")
    assert apply(claim, Node.of(windows), "S0,4") is None


def test_a_condition_must_hold_in_every_part_of_a_node():
    claim = claim_of("5,1", Distribution.uniform(2))
    first, second = map(float, optimal_point(claim.profile, None).atoms)
    for radius, side in itertools.product((0.01, 0.3), (-0.9, -0.4, 0, 0.4, 0.9)):
        node = near([1, 1], [first + side * radius, second - side * radius], radius)
        assert all(apply(claim, node, word) is None for word in ("B", "E", "G1,-1", "G-1,1"))


def test_a_bound_of_the_optimum_itself_closes_no_node_that_has_it():
    claim = replace(claim_of("2,1,1", Distribution.uniform(4)), upper_bound=fmpq(72, 125))
    node = near([5], [4.0], 0.0)
    assert apply(claim, node, "B") is None
    assert apply(replace(claim, upper_bound=fmpq(72, 125) + fmpq(1, 10**10)), node, "B") == []


MALFORMED = """X B1 S S0 S-1,1 S0,-1 S0.5,1 S0,1,2 Z1 V0 P P0 P-1 P1,2 N0,1 N0,0,3 N0,1,-1 N0,1,65
N0,1,2.5 U U0.5 L0,0 L2,0 L1 G G0,0 G0.5 M1,0 M0,0,1 M1,0,2 M1,1,0 M1,-1,0 M-1,0,0 M-1,0,0,1
M1,0,1,1 M1,0,1,2,3 T T0,0,0 T0,0,0,1 T2,0,0,1,1 T0,0,0,4,1 T0,0,0,0,1 T0,0,1,1,1 T0,2,1,1,1
T0,1,65,1,1 T0,0,0,1,65 T0,0,0,1,0 T0,0,0,1,2,1,1 F1 C1 A1 D D-1 D0.5"""


@pytest.mark.parametrize("word", MALFORMED.split())
def test_arguments_of_the_wrong_kind_are_malformed(word):
    with pytest.raises(MalformedStepError):
        rule(word)


@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf])
def test_a_mass_that_is_not_finite_shows_no_condition(number):
    """The claim is a bound of 1, so that only the number stands between the node and `B`."""
    claim = replace(claim_of("3,1,1"), upper_bound=fmpq(1))
    rows = [(0.0, 0.01)] * 4 + [(0.1, 0.2)]
    window = Block(2, 2.0, 2.01, 0.0, 0.01, 0.9, 1.1)
    valid = {
        "B": Node.of([Block(1, 2.99, 3.01), Block(TAIL, 1.99, 2.01)], rows),
        "G1,-1": near([1, CONTINUOUS], [2.5, 2.5], 0.01),
        "C": near([1, CONTINUOUS], [3, 2], 0.01),
        "M1,0,1": near([1, 1, CONTINUOUS], [3, 1, 1], 0.01),
        "L1,1": Node.of([Block(1, 2.99, 3.0), window]),
        "T1,0,0,-2,0.21": Node.of([Block(1, 2.99, 3.01), Block(TAIL, 1.99, 2.01)], rows),
    }
    for word, node in valid.items():
        if not rule(word).holds(claim, node):  # either sign serves
            word = word.replace("1", "-1", 1)
        assert rule(word).holds(claim, node), word
        for block, end in itertools.product(range(len(node.counts)), (LOW, HIGH)):
            if word == "C" and number == (math.inf, -math.inf)[end]:
                continue  # an empty interval, which the claim's own mass replaces
            box = node.box.copy()
            box[block, end] = number
            with np.errstate(all="ignore"):
                assert not rule(word).holds(claim, Node(node.counts, box)), (word, block, end)


@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf])
def test_one_weight_that_is_not_finite_spoils_the_bound(number):
    claim = claim_of("3,1,1")
    of = claim.bounds.derivative(Node.of([Block(1, 2, 3), Block(TAIL, 2, 3)], unknown_tail(1.0)))
    assert claim.bounds.ceiling(of, 1.0, -math.inf).value < 1
    for index, sign in itertools.product(np.ndindex(of.weights.shape), (-1.0, 1.0)):
        weights = of.weights.copy()
        weights[index] = number
        assert claim.bounds.ceiling(of._replace(weights=weights), sign, 1e9).value == math.inf


def test_a_nan_neither_empties_a_node_nor_lets_a_bound_lose_its_optimum():
    claim = claim_of("2,1,1", Distribution.uniform(4))
    window = Block(2, 1.5, 1.7, 0.0, 0.1, 0.7, 0.9)
    rows = [(0.3, 0.4), (0.0, 0.1), (0.0, 0.1), (0.0, 0.1), (0.4, 0.9)]
    node = Node.of([window, Block(TAIL, 2.3, 2.5)], rows)
    for index in [*np.argwhere(node.box > 0).tolist(), [0, 2], [3, 0], [4, 0], [5, 0]]:
        broken = Node(node.counts, node.box.copy())
        broken.box[tuple(index)] = math.nan
        with np.errstate(all="ignore"):
            assert not rule("B").holds(claim, broken), index
            assert claim.shrunk(broken), index
            assert apply(claim, broken, "E") is None, index


def test_the_moment_identities_of_the_lemmas():
    z1, z2, z3, z4, tau, y, c = sympy.symbols("z1:5 tau y c")
    mean = z1 + z2
    moments = [1, z1, z1 * mean, z1 * (mean**2 + z2 * z3)]
    moments.append(z1 * (mean**3 + z2 * z3 * (2 * mean + z3 + z4)))

    def expect(polynomial):
        return sum(k * moments[j] for (j,), k in sympy.Poly(polynomial, y).terms())

    quadratic, d = (y - z1) * (y - z3) - z2 * y, mean - c
    w, q = z1 * z2 * z3, z1 * d**2
    hankel = expect(tau - y) * expect((tau - y) * y**2) - expect((tau - y) * y) ** 2
    for left, right in [
        (expect(quadratic**2), w * z4),
        # With the number of atoms as E 1/y, this gives z2 + z3 <= atoms z1 z3.
        (expect(sympy.cancel((quadratic**2 - (z1 * z3) ** 2) / y)), -z1 * z3 * (z2 + z3)),
        (hankel, z1 * z2 * quadratic.subs(y, tau)),
        (expect(y * (y - c) ** 2), w + q),
        (
            expect(y * (y - c) ** 2 * (2 * y - 1)),
            w * (2 * (z3 + z4 + 2 * d) - 1) + q * (2 * mean - 1),
        ),
    ]:
        assert sympy.expand(left - right) == 0
