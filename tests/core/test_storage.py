import copy
import json

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from pmlexact import Distribution, InputError, LimitError
from pmlexact.core.storage import dump_distribution, dump_number, load_distribution, load_number
from pmlexact.numbers import NumberField, to_exact
from tests.core.strategies import masses

# Certificates hold this format, so it must load in every later release.
STORED = {
    "levels": [[{"scaled": ["2"], "over": "1"}, "1"], [{"scaled": ["-1", "1"], "over": "1"}, "2"]],
    "continuous_mass": "0",
    "field": {"polynomial": ["-7", "0", "1"], "interval": ["2", "3"]},
}
ROOT = 1 / sympy.sqrt(7)


def through_json(data):
    return json.loads(json.dumps(data))


def test_the_stored_format_loads():
    assert load_distribution(STORED) == Distribution([ROOT, (1 - ROOT) / 2, (1 - ROOT) / 2])


def test_plain_coefficients_load():
    level = {"plain": ["0", "1"], "over": "7"}
    data = {**STORED, "levels": [[level, "1"], STORED["levels"][1]]}
    assert load_distribution(data) == load_distribution(STORED)


def test_minimal_polynomials_are_believed_only_on_request():
    data = dump_distribution(load_distribution(STORED), minimal=True)
    data["levels"][0][0]["minimal"]["polynomial"] = ["-2", "0", "14"]
    with pytest.raises(InputError, match="minimal"):
        load_distribution(data)
    assert load_distribution(data, True).levels[0].probability.polynomial.coeffs() == [-2, 0, 14]


def test_a_field_too_costly_to_check_is_refused():
    field = {
        "polynomial": ["-2", *["0"] * 399, "1"],
        "interval": ["1", "2" * 9999 + "/" + "7" * 9998],
    }
    with pytest.raises(LimitError):
        load_distribution({**STORED, "field": field})


@given(masses())
def test_rational_distributions_round_trip(mass):
    distribution = Distribution(*mass)
    assert load_distribution(through_json(dump_distribution(distribution))) == distribution


@given(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=7), min_size=1, max_size=3))
def test_algebraic_distributions_round_trip(weights):
    field = NumberField([1, -7, 0, 2, 0, 3], (0, "1/2"))
    distribution = Distribution.from_weights([1, *map(field.element, weights)])
    data = through_json(dump_distribution(distribution))
    assert load_distribution(data) == distribution
    assert dump_distribution(load_distribution(data)) == data


@pytest.mark.parametrize("value", ["-3/5", "1e-5000", ROOT, sympy.cbrt(2) - sympy.sqrt(3)], ids=str)
def test_numbers_round_trip(value):
    assert load_number(through_json(dump_number(to_exact(value)))) == to_exact(value)


def places(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield data, key
        yield from places(data[key])


@pytest.mark.parametrize(
    "damage",
    [None, 1.5, True, "", "1/0", "1e9", "x", "-9", "9" * 10**5, [], ["1"] * 999, {}, {"scaled": 1}],
    ids=lambda damage: str(damage)[:9],
)
def test_damage_anywhere_is_an_input_error(damage):
    data = copy.deepcopy(STORED)
    for container, key in list(places(data)):
        original, container[key] = container[key], damage
        with pytest.raises(InputError):
            load_distribution(data)
        container[key] = original


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ((), "status"),
        (("field",), "root"),
        (("levels", 0, 0), "times"),
        (("levels", 0, 0), "plain"),
    ],
)
def test_an_entry_that_would_be_ignored_is_refused(path, key):
    data = inner = copy.deepcopy(STORED)
    for step in path:
        inner = inner[step]
    inner[key] = ["2"]
    with pytest.raises(InputError, match=key):
        load_distribution(data)


@pytest.mark.parametrize("digits", [5_000, 29_000])
def test_a_long_denominator_is_refused_without_being_factored(digits):
    data = copy.deepcopy(STORED)
    data["levels"][0][0]["over"] = "9" * digits
    with pytest.raises(InputError, match=r"sum to 0\.622035\d+\.\.\., not 1"):
        load_distribution(data)
