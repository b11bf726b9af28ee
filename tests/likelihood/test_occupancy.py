from fractions import Fraction

from flint import fmpq, fmpz_mpoly_ctx
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Profile
from pmlexact.likelihood.occupancy import pattern_gradient, pattern_weight
from tests import oracle

PARTS = st.sampled_from([parts for n in range(1, 6) for parts in oracle.partitions(n)])
LEVELS = st.lists(st.tuples(st.integers(1, 9), st.integers(1, 2)), min_size=1, max_size=2)


@given(PARTS, LEVELS, st.integers(0, 5))
def test_weight_agrees_with_enumeration(parts, levels, continuous):
    values, counts = zip(*levels, strict=True)
    atoms = [value for value, count in levels for _ in range(count)]
    weight = pattern_weight(parts, counts, [fmpq(value) for value in values], fmpq(continuous))
    expected = oracle.profile_law(sum(parts), atoms, continuous)[parts]
    assert Fraction(str(weight * Profile(parts).pattern_count)) == expected


@given(PARTS, st.lists(st.integers(1, 4), min_size=3, max_size=3))
def test_gradient_is_the_derivative_of_the_weight(parts, counts):
    *values, continuous = fmpz_mpoly_ctx.get(("x", "y", "z", "q")).gens()
    weight, gradient = pattern_gradient(parts, counts, values, continuous)
    assert weight == pattern_weight(parts, counts, values, continuous)
    assert all(weight.derivative(at) == gradient[at] for at in range(4))
