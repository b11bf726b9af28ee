"""The checker's enclosures, against direct sums at a point of each box."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from mpmath import mp

from pmlexact.checker.boxes import CONTINUUM, LEVEL, TAIL, WINDOW, Batch, Node
from pmlexact.checker.claim import Claim
from pmlexact.checker.conditions import Conditions
from pmlexact.checker.interval import Interval

PROFILE = (3, 2, 2, 1, 1, 1)
N = sum(PROFILE)


def likelihood(atoms, q):
    """G, by giving each atom in turn no symbol or one."""
    states = Counter({PROFILE: mp.exp(-sum(atoms) - q)})
    for x in atoms:
        for left, value in list(states.items()):
            for a in set(left):
                i = left.index(a)
                states[left[:i] + left[i + 1 :]] += value * x**a / mp.factorial(a)
    return sum(v * q ** len(s) / mp.factorial(len(s)) for s, v in states.items() if set(s) <= {1})


def slope(atoms, q, x, order=1):
    """A derivative of psi: that of G with one more atom, when one at x is divided out."""

    def psi(y):
        return mp.diff(lambda t: powered(atoms, q, y, t), 0)

    return mp.diff(psi, x, order)


def powered(atoms, q, y, times):
    """G with `times` more atoms of y. Apart from their mass, it is a polynomial in `times`."""
    nodes = range(len(PROFILE) + 1)
    return mp.exp(-times * y) * sum(
        likelihood([*atoms, *[y] * k], q)
        * mp.exp(k * y)
        * mp.fprod((times - j) / (k - j) for j in nodes if j != k)
        for k in nodes
    )


def tail_numbers(atoms, q):
    y = np.array(atoms) / (sum(atoms) + q)
    z1 = (y**2).sum()
    mu = (y**3).sum() / z1
    third, fourth = ((y**power * (y - mu) ** 2).sum() for power in (2, 3))
    z3 = third / (z1 * (mu - z1))
    return [z1, mu - z1, z3, fourth / third - z3, y.max()]


def sample(seed, width):
    """A level of 2, a window of 3, and a tail or continuous mass, in a box of this width."""
    random = np.random.default_rng(seed)
    # No coordinate fixes the higher moments, so only nearly equal atoms have a narrow enclosure.
    varied = random.random(7) * min(0.5, 1000 * width)
    sizes = np.array([2, 2, *(1 + varied[:3]), *(0.7 - varied[3:])])
    sizes *= N / sizes.sum()
    sizes = sizes.tolist()
    level, window = sizes[:2], sizes[2:5]
    tail, q = (sizes[5:8], sizes[8]) if seed % 3 else ([], sum(sizes[5:]))
    spread = ((np.array(window) / np.mean(window) - 1) ** 2).sum()
    point = np.zeros((3, 8))
    point[0, :3], point[1, :3] = (sum(level), 0, level[0]), (sum(window), spread, min(window))
    point[2] = [sum(tail) + q, 0, 0, *(tail_numbers(tail, q) if tail else [0] * 5)]
    lo, hi = (point * (1 + s * width * (0.01 + random.random(point.shape) ** 4)) for s in (-1, 1))
    hi[1, 2] = max(window) * (1 + width)
    layout = ((LEVEL, 2), (WINDOW, 3), (TAIL if tail else CONTINUUM, 0))
    return Batch.of([Node(layout, Interval(lo, hi))]), level, window, tail, q


@pytest.fixture(scope="module")
def conditions():
    claim = Claim(PROFILE, {"levels": [["1/8", "8"]], "continuous_mass": "0"})
    with np.errstate(all="ignore"), mp.workdps(30):
        yield Conditions(claim, claim.probability)


@pytest.mark.parametrize("width", [1e-5, 0.03, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_enclosures_hold_the_true_value_and_narrow_to_it(conditions, seed, width):
    batch, level, window, tail, q = sample(seed, width)
    level, window, tail = ([mp.mpf(x) for x in group] for group in (level, window, tail))
    atoms, mean = [*level, *window, *tail], sum(window) / 3

    def expect(value, test, *numbers, shared=()):
        """With the sign -1 a test bounds its quantity from above, and with 1 its negative."""
        for sign in (-1, 1):
            upper = test(batch, np.array([[sign, *numbers]], dtype=float), *shared)[0]
            assert upper >= -sign * value
            assert width > 1e-5 or upper < -sign * value + 1e-4

    def gradient(batch, sign):
        return conditions.gradient(batch, sign * np.array([[2.0, 0, -1]]))

    def moved(t):
        grown, shrunk = 1 + 2 * t / sum(level), 1 - t / (sum(tail) + q)
        return likelihood(
            [x * grown for x in level] + window + [x * shrunk for x in tail], q * shrunk
        )

    def stretched(t):
        return likelihood([*level, *(mean + t * (x - mean) for x in window), *tail], q)

    def parted(t):
        return likelihood([level[0] + t, level[1] - t, *window, *tail], q)

    value = likelihood(atoms, q)
    for goal in (0.0, float(value)):
        upper = conditions.bound(batch, np.zeros((1, 0)), goal)[0] + goal
        assert value <= upper and (width > 1e-5 or upper < value * 1.001)
    expect(mp.diff(moved, 0), gradient)
    spread = sum((x / mean - 1) ** 2 for x in window)
    expect(mp.diff(stretched, 1) / spread, conditions.stretch, shared=(1,))
    expect(mp.diff(parted, 0, 2) / 2, conditions.difference, shared=(0, 0))
    if tail:
        for order in (1, 2, 3):
            piece = 0.7 - width, 0.7 + width
            expect(slope(atoms, q, mp.mpf(0.7), order), conditions.piece, *piece, shared=(order,))


def test_the_difference_of_three_atoms(conditions):
    atoms = [mp.mpf(x) for x in (2.5, 2.5, 1.5, 1, 1)]
    points = np.array([[5, 0, 2.5], [1.5, 0, 1.5], [2, 0, 1], [1.5, 0, 0]])
    box = Interval(np.pad(points, ((0, 0), (0, 5))))
    batch = Batch.of([Node(((LEVEL, 2), (LEVEL, 1), (LEVEL, 2), (CONTINUUM, 0)), box)])
    slopes = [(x, slope(atoms, 1.5, x)) for x in atoms[1:4]]
    first, second = ((f - g) / (x - y) for (x, f), (y, g) in pairwise(slopes))
    upper = conditions.difference(batch, np.array([[-1.0]]), 0, 1, 2)[0]
    assert 0 <= upper - (first - second) / 1.5 < 1e-10


def test_the_claim_s_probability():
    levels = [["1/10", "3"], ["1/5", "2"], ["3/20", "1"]]
    claim = Claim(PROFILE, {"levels": levels, "continuous_mass": "3/20"})
    poisson = mp.exp(-N) * N**N / mp.factorial(N)
    direct = likelihood([2, 2, 1.5, 1, 1, 1], 1.5) / poisson
    assert float(claim.probability) == pytest.approx(float(direct), rel=1e-12)
