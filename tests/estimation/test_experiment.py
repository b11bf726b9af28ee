import json
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import InputError
from pmlexact.estimation import Entropy, Experiment, WorstCase, grid, sml_plugin

TWO_COINS = {"laws": [[0.6, 0.4], [0.4, 0.6]], "values": [0, 2], "estimates": [1, 1]}
small = st.integers(0, 5)
laws = st.lists(small, min_size=3, max_size=3).filter(any)


@given(
    st.lists(st.tuples(laws, small), min_size=1, max_size=4),
    st.tuples(small, small, small),
    st.sampled_from([0, Fraction(1, 2), 1, 2]),
    st.sampled_from([1, Fraction(1, 2)]),
)
def test_both_sides_equal_a_search_over_every_ml_rule(rows, estimates, eps, beta):
    table = [[Fraction(weight, sum(row)) for weight in row] for row, _ in rows]
    values = [value for _, value in rows]

    def worst(answers, accuracy):
        return max(
            sum(p for p, answer in zip(law, answers, strict=True) if abs(answer - f) > accuracy)
            for law, f in zip(table, values, strict=True)
        )

    allowed = [
        [f for p, f in zip(column, values, strict=True) if p >= beta * max(column)]
        for column in zip(*table, strict=True)
    ]
    result = Experiment(table, values, estimates).check(eps, beta=beta)
    assert result.ml_failure.upper == max(worst(rule, 2 * eps) for rule in product(*allowed))
    assert result.bound == worst(estimates, eps) * 3 / Fraction(beta)
    assert result.premise and result.conclusion
    assert not any(law.likely_failures for law in result.laws)


def test_a_given_delta_is_a_strict_premise():
    experiment = Experiment([[0.9, 0.1], [0.1, 0.9]], [0, 5], [0, 5])
    assert not experiment.check(1, 0.1).premise
    result = experiment.check(1, 0.11)
    assert result.premise and result.conclusion
    assert (result.ml_failure.lower, result.slack) == (Fraction(1, 10), Fraction(12, 100))


def test_profiles_as_outcomes():
    family, estimator = grid(3, 6), sml_plugin(Entropy())
    result = Experiment.on_profiles(family, 9, estimator).check("1/2")
    assert result.outcomes == 12
    assert result.delta == WorstCase(family, 9, estimator).failure_probability("1/2").value.upper
    assert result.conclusion


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_exactly(tmp_path, encoding):
    path = tmp_path / "coins.json"
    path.write_text(json.dumps(TWO_COINS, indent=1), encoding, newline="\r\n")
    result = Experiment.read(path).check(1, 0.1, ml_accuracy=1)
    assert (result.ml_failure.upper, result.bound) == (Fraction(2, 5), Fraction(1, 5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("laws: 1", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "exactly the fields"),
        ({"laws": [[0.33, 0.66], [1, 0]]}, "law 1 sums to 99/100"),
        ({"laws": [[1, 0], [2, -1]]}, "law 2 has the negative"),
        ({"laws": [[1, 0], [1]]}, "law 2 has 1 outcomes"),
        ({"laws": [0.5, 0.5]}, "law 1 must be a list"),
        ({"laws": []}, "not empty"),
        ({"values": [0]}, "2 laws but 1 values"),
        ({"values": [0, None]}, "values: None is not a number"),
        ({"estimates": [0, "__import__('os')"]}, "estimates: .* is not a number"),
        ({"laws": [[0] * 600] * 600}, "past the limit"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named(tmp_path, text, message):
    path = tmp_path / "bad.json"
    path.write_text(text if isinstance(text, str) else json.dumps(TWO_COINS | text))
    with pytest.raises(InputError, match=message):
        Experiment.read(path)
