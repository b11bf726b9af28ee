"""Each lemma's inequality, in exact numbers, on random distributions."""

import random
from fractions import Fraction
from functools import cache
from math import perm

import pytest

from pmlexact.core.profile import Profile
from pmlexact.proof.families.closed_forms import is_best_uniform, one_more_atom_helps


def weight(counts, atoms, continuous_mass=0):
    """W, by placing one symbol at a time."""

    @cache
    def rest(placed, used):
        if placed == len(counts):
            return 1
        total = continuous_mass * rest(placed + 1, used) if counts[placed] == 1 else 0
        for at, p in enumerate(atoms):
            if at not in used:
                total += p ** counts[placed] * rest(placed + 1, used | {at})
        return total

    return rest(0, frozenset())


@pytest.mark.parametrize("seed", range(60))
def test_averaging_or_merging_does_not_lose(seed):
    draw = random.Random(seed)
    largest, least = draw.choice([(1, 1), (2, 1), (4, 2), (5, 3), (7, 4), (11, 7)])
    counts = [largest, least, *(draw.randint(least, largest) for _ in range(draw.randint(0, 2)))]
    x, y, *others = (draw.randint(1, 30) for _ in range(draw.randint(2, 6)))
    free = draw.choice([0, 9])
    t, mean = Fraction(x - y, x + y) ** 2, Fraction(x + y, 2)
    before, averaged, merged = (
        weight(counts, [*pair, *others], free) for pair in ([x, y], [mean, mean], [x + y])
    )
    assert before <= (1 - t) * averaged + t * merged


@pytest.mark.parametrize("counts", [(3, 1), (6, 3), (3, 2, 1), (10, 6, 6, 8)])
def test_averaging_gains_without_spare_atoms(counts):
    others = [5, 40][: len(counts) - 2]
    for offset in (1, 30, 999):
        parted = weight(counts, [1000 + offset, 1000 - offset, *others])
        assert parted < weight(counts, [1000, 1000, *others])


@pytest.mark.parametrize("seed", range(60))
def test_one_atom_with_the_same_sum_of_squares_gains(seed):
    draw = random.Random(seed)
    counts = [draw.choice([3, 3, 4, 7]), *[1] * draw.randint(2, 6)]
    x, y, z = draw.choice([(21, 20, 29), (4, 3, 5), (60, 11, 61), (120, 119, 169)])
    others = [draw.choice([y, draw.randint(1, y)]) for _ in range(draw.randint(0, 5))]
    free = draw.choice([0, y, 10 * y, 100 * y])
    assert weight(counts, [x, y, *others], free) < weight(counts, [z, *others], free + x + y - z)


@pytest.mark.parametrize("seed", range(60))
def test_merging_gains_where_spare_atoms_are_ruled_out(seed):
    draw = random.Random(seed)
    counts = draw.choice([(3, 2), (3, 1), (3, 2, 1), (3, 3, 3, 3, 1), (3, 2, 2, 1), (3, 2, 2, 2)])
    m = len(counts)
    most = m + (m - 1) // 2 * (2 in counts)
    size = draw.randint(m + 1, most + 1)
    atoms = sorted(
        (draw.randint(60, draw.choice([60, 70, 300])) for _ in range(size)), reverse=True
    )
    if size <= most:
        atoms[-1] = Fraction(atoms[-2], m - 1)
    assert weight(counts, atoms) < weight(counts, [*atoms[:-2], sum(atoms[-2:])])


@pytest.mark.parametrize("text", ["2", "2,1", "2,1^7", "2^3,1^4", "3^4,2^9", "4,4", "1^5"])
@pytest.mark.parametrize("spare", [0, 1, 7, 80])
def test_only_the_best_uniform_distribution_passes(text, spare):
    profile = Profile.parse(text)
    m, limit = profile.symbols, profile.symbols + spare
    values = {k: Fraction(perm(k, m), k**profile.n) for k in range(1, limit + 3)}
    best = max(range(1, limit + 1), key=values.get)
    assert [k for k in values if is_best_uniform(profile, limit, k)] == [best]
    for k in range(m, limit + 2):
        assert one_more_atom_helps(profile, k) == (values[k + 1] > values[k])
