"""The rules reject what is false, and these tests notice when a rule is made unsound."""

import inspect
import math
import random
from functools import cache
from itertools import product

import pytest
from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.likelihood.stationary import StationaryPoint
from pmlexact.numbers import Computed, working_precision
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.proof.families import closed_forms, concavity, few_atoms, gaps, rules, support
from pmlexact.proof.families.finding import find
from pmlexact.support.errors import InputError, LimitError
from tests.proof.families import definitions
from tests.proof.families.definitions import mp

EQUAL, REPEATED = {"family": "nearly_equal"}, {"family": "one_repeated"}
uniform = Distribution.uniform


@cache
def found(text, max_support=None):
    return find(Profile.parse(text), max_support, math.inf)


def changed(text, **entries):
    """A true claim, with some of its evidence replaced."""
    distribution, evidence = found(text)
    return text, None, distribution, evidence | entries


def point(text, sizes, *centre):
    return StationaryPoint(
        Profile.parse(text), sizes, [fmpq(*c) for c in centre], 30
    ).distribution()


def few(region, pairs, *trees):
    return {"family": "few_atoms", "region": region, "pairs": pairs, "trees": list(trees)}


@cache
def forgeries():
    """Each is a profile, a limit on the support, a distribution and evidence."""
    best, evidence = found("20,13")
    [tree], [(start, end)] = evidence["trees"], evidence["region"]
    limited, larger = found("9,2,2,1", 4), found("9,2,2,1")
    # These two atoms barely part, and the region that is concave in the squared gap reaches 0.
    parted = found("5051,4949")[1]
    return [
        ("2^50,1^900", None, uniform(9653), EQUAL),
        ("2^50,1^900", None, uniform(9655), EQUAL),
        ("2^50,1^900", 9000, uniform(9654), EQUAL),
        ("2^50,1^900", 9999, uniform(9999), EQUAL),
        ("2,1,1", None, uniform(2), EQUAL),
        ("2,1,1", None, Distribution(["1/6"] * 5, "1/6"), EQUAL),
        ("2,1", None, Distribution(["1/3", "2/3"]), EQUAL),
        ("1", 3, uniform(3), EQUAL),
        ("4,1", None, uniform(2), EQUAL),
        ("5051,4949", None, uniform(2), EQUAL),
        ("3,1,1", None, uniform(3), EQUAL),
        ("3,1,1", 9, uniform(3), EQUAL),
        ("2,1,1", None, Distribution(["1/2"], "1/2"), REPEATED),
        ("3,1", None, Distribution(["3/4"], "1/4"), REPEATED),
        ("3,2,1,1", None, Distribution(["3/7"], "4/7"), REPEATED),
        ("3,1,1", 9, Distribution(["3/5"], "2/5"), REPEATED),
        ("3,1,1", None, Distribution(["1/2"], "1/2"), REPEATED),
        ("3,1,1", None, Distribution(["3/5", "1/5"], "1/5"), REPEATED),
        ("3,1,1", None, point("4,1,1", [1], (2, 3), (1, 3)), REPEATED),
        ("3,1,1", None, Distribution([Computed(lambda _: arb(0.5))], "1/2"), REPEATED),
        ("20,13", None, Distribution(["59/100", "41/100"]), evidence),
        ("20,13", None, uniform(2), evidence),
        ("20,13", None, uniform(2), few([["0", "7"]], [], "r")),
        ("20,13", None, uniform(2), few([["0", "7"]], [0], "r")),
        ("20,13", None, uniform(3), few([["0", "1/99"]] * 2, [], "b")),
        ("5051,4949", None, uniform(2), parted),
        ("21,13", None, best, evidence),
        ("9,2,2,1", None, *limited),
        ("9,2,2,1", 4, *larger),
        ("9,2,2,1", None, larger[0], larger[1] | {"trees": ["r", larger[1]["trees"][1]]}),
        ("500,300,1,1", None, *found("500,300,1,1", 4)),
        ("500,300,1,1", 5, *found("500,300,1,1", 4)),
        changed("20,13", trees=["b"]),
        changed("20,13", trees=["r"]),
        changed("20,13", trees=[""]),
        changed("20,13", trees=[]),
        changed("20,13", trees=[tree[:-1]]),
        changed("20,13", trees=[tree + "b"]),
        changed("20,13", trees=[tree.replace("r", "b")]),
        changed("20,13", trees=[tree.replace("b", "r")]),
        changed("20,13", region=[]),
        changed("20,13", region=[[start, "3/8"]]),
        changed("20,13", region=[["35/96", end]]),
        changed("20,13", region=[["-1", end]]),
        changed("20,13", region=[["0", "7"]]),
        changed("20,13", pairs=[1]),
        changed("20,13", pairs=[-1]),
        changed("500,300,200", pairs=[0, 1]),
    ]


def forgeries_are_rejected():
    for text, max_support, distribution, evidence in forgeries():
        try:
            rules.check(Profile.parse(text), max_support, distribution, evidence)
        except FalseCertificateError:
            continue
        raise AssertionError(f"accepted {distribution} for {text} with {evidence}")


def regions_hold_their_claim():
    profile, (best, _) = Profile([20, 13]), found("20,13")
    for ends in ((37, 40), (33, 36)):  # the gap is 0.3686
        try:
            few_atoms._check_region(profile, best, [tuple(fmpq(end, 100) for end in ends)], [])
        except FalseCertificateError:
            continue
        raise AssertionError(f"accepted a region from {ends[0]} to {ends[1]} hundredths")


def optima_are_in_the_root_boxes():
    for text in ("9999,1", "9,2,2,1", "9000,900,2,1"):
        profile, (best, _) = Profile.parse(text), found(text)
        assert best.atom_count in few_atoms.possible_supports(profile, None)
        _, high = gaps.root_box(profile, best.atom_count)
        sizes = gaps.gaps_of(gaps.enclosed_atoms(best))
        assert all(size * gaps.UNIT < end for size, end in zip(sizes, high, strict=True))
    assert fmpq(gaps.root_box(Profile([9, 2, 2, 1]), 5)[1][-1], gaps.UNIT) > arb(3).log()


@cache
def boxes():
    """Boxes of many sizes around an optimum, where a ceiling has the least room."""
    draw, cases = random.Random(0), []
    for text in ("20,13", "6000,4000", "9999,1", "12,9,6", "30,20,2", "9,2,2,1"):
        profile, (best, _) = Profile.parse(text), found(text)
        with working_precision(gaps.BITS):
            peak = [
                max(int(float(g) * gaps.UNIT), 0) for g in gaps.gaps_of(gaps.enclosed_atoms(best))
            ]
        height = definitions.score(profile.counts, [mp.mpf(g) / gaps.UNIT for g in peak])
        for scale in range(10):
            reach = [int(gaps.UNIT * draw.uniform(1, 2) / 2**scale) for _ in peak]
            low = tuple(max(g - r, 0) for g, r in zip(peak, reach, strict=True))
            high = tuple(g + r for g, r in zip(peak, reach, strict=True))
            corner = [mp.mpf(draw.choice(ends)) / gaps.UNIT for ends in zip(low, high, strict=True)]
            variances = [definitions.variance(profile.counts, corner, at) for at in range(len(low))]
            cases.append((profile, low, high, str(height), list(map(str, variances))))
    return cases


def ceilings_hold():
    for profile, low, high, height, variances in boxes():
        ceilings = gaps.Ceilings(profile, len(low) + 1)
        assert not ceilings.is_below(low, high, arb(height))
        for least, true in zip(ceilings._least_variances(low, high), variances, strict=True):
            assert not least > arb(true) + 1e-40


@cache
def greatest_bend(counts, corner, pairs):
    return definitions.greatest_bend(counts, [mp.mpf(int(g.p)) / int(g.q) for g in corner], pairs)


def concave_regions_are_concave():
    """Each family of regions crosses the border of concavity."""
    passed = 0
    for counts, pairs, start, direction in [
        ((20, 13), (), [0], [0.3]),
        ((6, 2), (), [0], [0.7]),
        ((6, 3), (0,), [0], [3]),
        ((3, 1), (0,), [0], [8]),
        ((12, 9, 5), (), [0, 0], [0.2, 0.3]),
        ((12, 9, 5), (1,), [0, 0], [0.1, 0.6]),
        ((9, 3, 1), (1,), [0.2, 0.2], [0.9, 0.1]),
    ]:
        for position, width in product(range(25), (1, 10, 100, 300)):
            low = [
                fmpq(round(1000 * (s + d * position / 24)), 1000)
                for s, d in zip(start, direction, strict=True)
            ]
            region = [(end, end + fmpq(width, 1000)) for end in low]
            if concavity.is_concave(Profile(counts), region, pairs):
                passed += 1
                for corner in zip(*region, strict=True):
                    assert greatest_bend(counts, corner, pairs) < 0
    assert passed > 100


def pair_terms_are_derivatives():
    for difference, square in product((0, 1, 5), (0, 1, 9)):
        term = concavity._pair_term(difference, fmpq(square, 4))

        def exponent(v, difference=difference):
            return mp.re(mp.log(mp.cosh(difference * mp.sqrt(v) / 2)))

        for order, part in enumerate(term):
            true = float(mp.diff(exponent, mp.mpf(square) / 4, order))
            assert float(part) == pytest.approx(true, abs=1e-12)


PROPERTIES = [
    forgeries_are_rejected,
    regions_hold_their_claim,
    optima_are_in_the_root_boxes,
    ceilings_hold,
    concave_regions_are_concave,
    pair_terms_are_derivatives,
]
FORGERIES, REGIONS, ROOTS, CEILINGS, CONCAVE, TERMS = PROPERTIES


@pytest.mark.parametrize("holds", PROPERTIES)
def test_the_rules_are_sound(holds):
    with working_precision(gaps.BITS):
        holds()


UNSOUND_EDITS = [
    (closed_forms, "symbols else 2", "symbols else 0", FORGERIES),
    (closed_forms, "allowance = 0", "allowance = -4", FORGERIES),
    (closed_forms, " or profile.symbols == 1", "", FORGERIES),
    (closed_forms, "atoms <= max_support", "True", FORGERIES),
    (closed_forms, "one_more_atom_helps(profile, atoms - 1)", "True", FORGERIES),
    (closed_forms, "not one_more_atom_helps(profile, atoms)", "True", FORGERIES),
    (closed_forms, "len(counts) >= 3", "len(counts) >= 2", FORGERIES),
    (closed_forms, "counts[0] >= 3", "counts[0] >= 2", FORGERIES),
    (closed_forms, "counts[1] == 1", "counts[-1] == 1", FORGERIES),
    (closed_forms, "return max_support is None and ", "return ", FORGERIES),
    (rules, " and point.profile == profile", "", FORGERIES),
    (rules, "len(distribution.levels) == 1", "True", FORGERIES),
    (rules, "not distribution.has_continuous_mass", "True", FORGERIES),
    (rules, "distribution.atom_count == 1", "True", FORGERIES),
    (rules, "probability == share", "probability > 0", FORGERIES),
    (support, "counts[-2] > 1", "True", FORGERIES),
    (support, "(profile.symbols - 1) // 2", "0", FORGERIES),
    (support, "min(most, max_support)", "most", FORGERIES),
    (few_atoms, "is_stationary(profile, distribution)", "True", FORGERIES),
    (few_atoms, "gaps.pull_apart(profile, atoms, gap) <= 0", "True", FORGERIES),
    (few_atoms, "is_concave(profile, region, pairs)", "True", FORGERIES),
    (few_atoms, "require(not waiting", "require(True", FORGERIES),
    (few_atoms, "a <= b and c <= d", "a <= b", FORGERIES),
    (few_atoms, "a <= b and c <= d", "c <= d", FORGERIES),
    (few_atoms, "0 < start < size", "0 < start", REGIONS),
    (few_atoms, " and size < end", "", REGIONS),
    (gaps, "(2 * profile.n).bit_length()", "(profile.n.bit_length() // 2)", ROOTS),
    (gaps, "UNIT * 9 // 8", "UNIT", ROOTS),
    (gaps, "8 * UNIT**2", "9 * UNIT**2", CEILINGS),
    (
        gaps,
        "self._masses(low), self._masses(high)",
        "self._masses(high), self._masses(low)",
        CEILINGS,
    ),
    (gaps, "all(score < level", "any(score < level", CEILINGS),
    (gaps, "(b - v).max", "(b - 2 * v).max", CEILINGS),
    (gaps, "list(map(truediv, weights, swings))", "list(map(mul, weights, swings))", CEILINGS),
    (gaps, "list(map(abs, centred))", "[0] * len(centred)", CEILINGS),
    (concavity, "-outcome.most_share", "-outcome.least_share", CONCAVE),
    (concavity, "n * one.least_share", "2 * n * one.least_share", CONCAVE),
    (concavity, "slope * reach", "0", CONCAVE),
    (concavity, "-= sum(outcome.least_share", "-= 2 * sum(outcome.least_share", CONCAVE),
    (concavity, "+= n * sum(", "+= 0 * sum(", CONCAVE),
    (concavity, "b - row[0] * a / pivot", "b", CONCAVE),
    (concavity, "-(scale**2) / 6", "-(scale**2) / 5", TERMS),
    (concavity, "/ (4 * z)", "/ (2 * z)", TERMS),
]


@pytest.mark.parametrize(("module", "old", "new", "holds"), UNSOUND_EDITS)
def test_an_unsound_edit_is_caught(module, old, new, holds, monkeypatch):
    with working_precision(gaps.BITS):
        forgeries(), boxes(), optima_are_in_the_root_boxes()  # found by the unedited code
    source = inspect.getsource(module)
    assert source.count(old) == 1
    edited = {"__name__": module.__name__}
    exec(source.replace(old, new), edited)
    for user in (closed_forms, concavity, few_atoms, gaps, rules, support):
        for name, value in list(vars(user).items()):
            if getattr(value, "__module__", None) == module.__name__:
                monkeypatch.setattr(user, name, edited[name])
    monkeypatch.setitem(rules._RULES, rules.FEW_ATOMS, few_atoms.check)
    with working_precision(gaps.BITS), pytest.raises(AssertionError):
        holds()


@pytest.mark.parametrize(
    "entries",
    [
        {"family": "other"},
        {"family": 3},
        {"probability": "1/2"},
        {"region": [["0"]]},
        {"region": [[0, 1]]},
        {"region": None},
        {"pairs": [True]},
        {"trees": "b"},
        {"trees": ["1bb"]},
        {"trees": ["0 bb"]},
    ],
)
def test_unreadable_evidence_is_refused(entries):
    _, _, distribution, evidence = changed("20,13", **entries)
    with pytest.raises(InputError):
        rules.check(Profile([20, 13]), None, distribution, evidence)


@pytest.mark.parametrize("evidence", [None, [], {}, EQUAL | {"k": 2}, REPEATED | {"r": 2}])
def test_a_closed_form_takes_no_other_evidence(evidence):
    with pytest.raises(InputError):
        rules.check(Profile([2, 1]), None, uniform(2), evidence)


def test_a_long_tree_is_refused_at_once():
    _, _, distribution, evidence = changed("20,13", trees=["0" * (few_atoms.MAX_STEPS + 1)])
    with pytest.raises(LimitError):
        rules.check(Profile([20, 13]), None, distribution, evidence)


def test_closed_forms_may_be_given_as_stationary_points():
    assert rules.check(Profile([2, 1, 1]), None, point("2,1,1", [5], (1, 5)), EQUAL)
    assert rules.check(Profile([3, 1, 1]), None, point("3,1,1", [1], (3, 5), (2, 5)), REPEATED)
