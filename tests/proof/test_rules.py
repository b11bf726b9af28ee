"""No rule loses the optimum, even when the claim is another distribution."""

from functools import cache

import numpy as np
import pytest
import sympy
from flint import fmpq, fmpz_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from pmlexact import Distribution, Profile, optimize
from pmlexact.likelihood.stationary import StationaryPoint
from pmlexact.proof.kernel import collapse, rules
from pmlexact.proof.kernel.algebra import _only_root
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import DUST, TAIL, Node
from pmlexact.proof.strategy import PEEL, Survey, proposals
from pmlexact.proof.survey import survey
from tests.proof import model

# Each with a rival that is stationary, or nearly optimal, or both.
RIVALS = {
    ("4,2,1", None): Distribution.uniform(3),
    ("2,1^12", None): Distribution.uniform(87),
    ("13,1", None): Distribution(["13/14"], continuous_mass="1/14"),
    ("3,3,2,1^4", None): Distribution.uniform(8),
    ("3,2,1^4", None): Distribution.uniform(8),
    ("3,2,1^3", None): Distribution.uniform(7),
    ("3,3,1,1", None): Distribution.from_levels([("0.2499", 4)], continuous_mass="0.0004"),
    ("3,1,1", None): Distribution(["0.601"], continuous_mass="0.399"),
    ("6,3,1,1", None): Distribution(["0.41", "0.408"], continuous_mass="0.182"),
    ("5,3,2,1^3", None): Distribution.from_levels([("1/4", 3)], continuous_mass="1/4"),
    ("4,2,2,1,1", None): Distribution.uniform(6),
    ("3,1,1", 4): Distribution.uniform(4),
    ("4,4,2,1^3", 6): Distribution.uniform(6),
    ("5,2", 3): Distribution.uniform(2),
}
ANY_STEP = st.one_of(
    st.tuples(st.just("S"), st.tuples(st.integers(0, 8), st.integers(1, 31))),
    st.tuples(st.just("P"), st.tuples(st.integers(16, 31))),
    st.tuples(st.just("M"), st.tuples(st.integers(0, 3), st.integers(2, 3))),
    st.tuples(st.just("G"), st.lists(st.integers(-2, 2), min_size=1, max_size=4).map(tuple)),
    st.tuples(st.just("T"), st.lists(st.integers(-3, 3), min_size=1, max_size=3).map(tuple)),
    st.tuples(st.sampled_from("FCA"), st.just(())),
)


@cache
def optimum(text, limit):
    profile = Profile.parse(text)
    return model.sizes(optimize.refine(profile, optimize.search(profile, limit)), profile.n)


def holding(children, point):
    fitted = ((child, model.as_blocks(child.counts, *point)) for child in children)
    return next((child for child, blocks in fitted if blocks and model.holds(child, blocks)), None)


@pytest.mark.parametrize(("text", "limit"), RIVALS)
@settings(max_examples=12)
@given(detours=st.dictionaries(st.integers(0, 40), ANY_STEP, max_size=8), floor=st.floats(0.9, 2.5))
def test_some_child_always_holds_the_optimum(text, limit, detours, floor):
    claim, point = Claim(Profile.parse(text), limit, RIVALS[text, limit]), optimum(text, limit)
    node = rules.root(claim)
    for depth in range(90):
        for closing in "BCA":
            assert rules.apply(claim, node, (closing, ())) is None
        steps = [detours[depth]] if depth in detours else []
        steps += [PEEL] if node.box[-1, 1] > floor else []
        steps += proposals(claim, node, Survey(*survey(claim.tables, *node)))
        outcomes = [kids for step in steps if (kids := rules.apply(claim, node, step)) is not None]
        followed = [holding(children, point) for children in outcomes]
        assert None not in followed, (node, steps)
        node = followed[0] if followed else node


def near(counts, masses, radius):
    return Node(np.array(counts), np.array([[max(m - radius, 0), m + radius] for m in masses]))


def test_concavity_needs_the_slope_towards_dust():
    node = near([8, DUST], [12, 0], 0.01)
    claim = Claim(Profile.parse("3,3,2,1^4"), None, Distribution.uniform(8))
    assert rules.apply(claim, near([8], [12], 0.01), ("C", ())) == []
    assert rules.apply(claim, node, ("C", ())) is None


def test_a_stationary_point_needs_that_slope_too_and_its_own_profile():
    profile = Profile.parse("9,5,1,1,1")
    point = StationaryPoint.of(optimize.refine(profile, optimize.search(profile, 5), effort=0))
    counts, distribution = list(point.counts), point.distribution()
    claim = Claim(profile, None, distribution)
    assert claim.peak_in(np.array(counts)) is not None
    assert claim.peak_in(np.array([*counts, DUST])) is None
    assert Claim(Profile.parse("8,6,1,1,1"), None, distribution).peak_in(np.array(counts)) is None


def test_collapse_needs_a_permitted_word(monkeypatch):
    box = [[4, 4], [0.19, 0.21], [0, 0.01], [0, 0.1], [0, 0.1], [0.25, 1]]
    node = Node(np.array([TAIL]), np.array(box, dtype=float))
    claim = Claim(Profile.parse("2,1,1"), None, Distribution.uniform(5))
    monkeypatch.setattr(collapse, "psi_has_signs", lambda *_: True)
    assert rules.apply(claim, node, ("T", (-1, 3, 2, -3, -2, -1)))
    for signs in [(-3, 3), (1, 3), (1, -1, 1), (1, -1, 2), (-3, -1, -3), (4,)]:
        assert rules.apply(claim, node, ("T", signs)) is None


def test_an_eliminant_of_zero_shows_nothing():
    half, interval = fmpq(1, 2), (fmpq(0), fmpq(1))
    assert _only_root(fmpz_poly([-1, 2]) ** 3, half, *interval)
    assert not _only_root(fmpz_poly([-1, 2]) * fmpz_poly([-1, 0, 2]), half, *interval)
    assert not _only_root(fmpz_poly(), half, *interval)


def test_concavity_settles_a_slope_of_exactly_zero():
    claim = Claim(Profile.parse("3,3,1,1"), None, Distribution.uniform(4))
    assert rules.apply(claim, near([4, DUST], [8, 0], 0.01), ("C", ())) == []


def test_only_algebra_settles_a_singular_hessian():
    claim = Claim(Profile.parse("6,3,1,1"), None, Distribution(["9/22"] * 2, fmpq(2, 11)))
    node = near([1, 1, DUST], [4.5, 4.5, 2], 0.05)
    assert rules.apply(claim, node, ("C", ())) is None
    assert rules.apply(claim, node, ("A", ())) == []


def test_algebra_sees_another_critical_point():
    claim = Claim(Profile.parse("5,2"), None, Distribution.uniform(2))
    assert rules.apply(claim, near([1, 1], [3.5, 3.5], 0.5), ("A", ())) == []
    assert rules.apply(claim, near([1, 1], [3.5, 3.5], 1.5), ("A", ())) is None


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
        (hankel, z1 * z2 * quadratic.subs(y, tau)),
        (expect(y * (y - c) ** 2), w + q),
        (
            expect(y * (y - c) ** 2 * (2 * y - 1)),
            w * (2 * (z3 + z4 + 2 * d) - 1) + q * (2 * mean - 1),
        ),
    ]:
        assert sympy.expand(left - right) == 0
