"""Random small inputs, as plain Python numbers that the oracle can use too."""

from fractions import Fraction

from hypothesis import strategies as st


def counts(max_part=4, max_symbols=6):
    return st.lists(st.integers(1, max_part), min_size=1, max_size=max_symbols)


@st.composite
def masses(draw, max_atoms=4):
    """Atoms, often with ties and zeros, and a continuous mass."""
    weights = draw(st.lists(st.integers(0, 5), max_size=max_atoms))
    continuous = draw(st.sampled_from([0, 0, 1, 4])) or int(not any(weights))
    total = sum(weights) + continuous
    return [Fraction(weight, total) for weight in weights], Fraction(continuous, total)


def levels(max_count=12):
    """Pairs of an integer weight and a count."""
    return st.lists(st.tuples(st.integers(1, 9), st.integers(1, max_count)), min_size=1, max_size=4)
