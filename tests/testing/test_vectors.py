"""The vectors against their schema, brute force, and a stored file of version 1."""

import csv
import io
import json
import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from pmlexact import InputError, LimitError, Profile, pml, profiles
from pmlexact.atlas import Atlas
from pmlexact.cli.commands import grade as grade_command
from pmlexact.cli.commands import vectors as vectors_command
from pmlexact.likelihood.probability import probability_value
from pmlexact.proof.families.finding import find
from pmlexact.testing import grade, vectors, vectors_csv
from pmlexact.testing.vectors import kinds
from pmlexact.testing.vectors.files import KINDS
from pmlexact.testing.vectors.quantities import QUANTITIES
from tests import oracle
from tests.testing.schema import VALIDATOR

STORED = Path(__file__).with_name("vectors-1.json")


@cache
def default(kind):
    return vectors(kind, best_known=True)


def by_id(kind):
    return {case["id"]: case for case in default(kind)["cases"]}


def exact(number):
    return Fraction(number["exact"])


def atoms_of(case):
    return [exact(level["probability"]) for level in case["levels"] for _ in range(level["count"])]


@pytest.mark.parametrize("kind", KINDS)
def test_vectors_follow_the_schema(kind):
    document = default(kind)
    VALIDATOR.validate(document)
    assert document["count"] == len(by_id(kind)) > 100
    used = {flag for case in document["cases"] for flag in case.get("flags", [])}
    assert used == {flag["name"] for flag in document["flags"]}


@pytest.mark.parametrize("kind", KINDS)
def test_random_cases_depend_on_the_seed_alone(kind):
    first, again, other = (vectors(kind, random=8, seed=seed) for seed in (1, 1, 2))
    VALIDATOR.validate(first)
    assert first == again != other
    assert len({case["id"] for case in first["cases"]}) == 8


@pytest.mark.parametrize("kind", KINDS)
def test_csv_is_flat_and_complete(kind):
    rows = list(csv.DictReader(io.StringIO(vectors_csv(default(kind)))))
    assert {row["id"] for row in rows} == set(by_id(kind))
    assert not any(set(cell) & set("[]{}\n") for row in rows for cell in row.values())


def test_new_csv_columns_come_after_the_old():
    columns = (
        "id profile n max_support status probability probability_exact pattern_probability "
        "pattern_probability_exact upper_bound upper_bound_exact level_counts level_probabilities "
        "level_probabilities_exact continuous_mass continuous_mass_exact unique flags entropy "
        "renyi_entropy support_size support_coverage distance_to_uniformity log_probability"
    )
    assert vectors_csv(vectors(up_to=1)).split("\n")[0] == columns.replace(" ", ",")


def test_a_solution_in_csv():
    *_, row, _, _, _ = csv.DictReader(io.StringIO(vectors_csv(vectors(up_to=5))))
    assert (row["profile"], row["level_counts"], row["level_probabilities"]) == (
        "3 1 1",
        "1",
        "0.6",
    )
    assert (row["probability_exact"], row["entropy"], row["max_support"]) == ("216/625", "Inf", "")


@pytest.mark.parametrize(
    ("key", "value"),
    [("status", "maybe"), ("probability", 0.5), ("levels", [{"count": 0}]), ("profile", [])],
)
def test_the_schema_rejects_a_damaged_case(key, value):
    document = vectors(up_to=1)
    document["cases"][0][key] = value
    assert not VALIDATOR.is_valid(document)


def test_flags_name_the_known_traps():
    flags = {name: set(case["flags"]) for name, case in by_id("solutions").items()}
    assert flags["2,1"] == set()
    assert flags["2,1,1"] == {"unseen_symbols"}
    assert flags["3,1,1"] == {"unseen_symbols", "continuous_mass"}
    assert flags["4,1"] == {"irrational_optimum"}
    assert flags["4,2,1"] == {"irrational_optimum", "near_tie"}
    assert flags["2,1^12"] == {"unseen_symbols", "huge_support", "near_tie"}
    assert "near_tie" in flags["13,1"]


def test_plug_in_properties():
    values = {each["name"]: each["value"] for each in by_id("solutions")["4,1"]["plug_in"]}
    atoms = [1 / 2 + math.sqrt(3) / 6, 1 / 2 - math.sqrt(3) / 6]
    assert {name: float(value["decimal"]) for name, value in values.items()} == pytest.approx(
        {
            "entropy": -sum(p * math.log2(p) for p in atoms),
            "renyi_entropy": math.log2(3 / 2),
            "support_size": 2,
            "support_coverage": sum(1 - (1 - p) ** 10 for p in atoms),
            "distance_to_uniformity": math.sqrt(3) / 3,
        }
    )


def test_unproved_solutions_are_left_out_by_default(monkeypatch):
    def unproved_for_pairs(profile, max_support, *_, **__):
        solution = pml(profile, max_support)
        return replace(solution, status="best_known") if profile.symbols == 2 else solution

    monkeypatch.setattr("pmlexact.solve.pml", unproved_for_pairs)
    proven, everything = vectors(up_to=3), vectors(up_to=3, best_known=True)
    assert (proven["count"], proven["unproven_left_out"], everything["count"]) == (4, 2, 6)


def test_cases_as_large_as_the_atlas_holds(monkeypatch):
    largest = [(profile, None) for profile in profiles(Atlas().up_to)][::10]
    monkeypatch.setattr(kinds, "questions", lambda *_, **__: largest)
    document = vectors(best_known=True)
    VALIDATOR.validate(document)
    assert grade(json.dumps(document).encode()).passed == len(largest)


def test_an_optimum_known_by_digits_alone(monkeypatch):
    exact = pml(Profile([12, 5]))
    digits, _ = find(exact.profile, None, math.inf)
    solution = replace(exact, distribution=digits, value=probability_value(exact.profile, digits))
    monkeypatch.setattr("pmlexact.solve.pml", lambda *_, **__: solution)
    monkeypatch.setattr(kinds, "questions", lambda *_, **__: [(exact.profile, None)])
    document = vectors()
    VALIDATOR.validate(document)
    [case] = document["cases"]
    assert not digits.is_exact and "irrational_optimum" in case["flags"]
    assert case["probability"] == {"decimal": exact.to_json()["probability"]["decimal"]}
    assert grade(document, tolerance=1e-30) and not grade(document, tolerance=0)
    assert not grade([{"profile": [12, 5], "probabilities": [0.7, 0.3]}])


def test_probabilities_are_those_of_brute_force():
    for case in default("probabilities")["cases"]:
        atoms = atoms_of(case)
        assert all(float(p) == p for p in atoms)
        if case["n"] <= 4:
            law = oracle.profile_law(case["n"], atoms, exact(case["continuous_mass"]))
            assert exact(case["probability"]) == law.get(tuple(case["profile"]), 0)
        if value := exact(case["pattern_probability"]):
            logarithm = math.log(value.numerator) - math.log(value.denominator)
            assert float(case["log_pattern_probability"]["decimal"]) == pytest.approx(logarithm)


def test_polynomials_give_the_probabilities_of_brute_force():
    atoms = [Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)]
    for case in vectors("polynomials", up_to=6)["cases"]:
        value = sum(
            int(term["coefficient"]) * math.prod(sum(p**j for p in atoms) for j in term["orders"])
            for term in case["power_sum_terms"]
        )
        assert value == oracle.profile_law(case["n"], atoms, 0).get(tuple(case["profile"]), 0)
    assert by_id("polynomials")["2,1,1"]["monomial_coefficient"] == "12"


def test_partition_counts():
    counts = {name: case["count"] for name, case in by_id("partitions").items()}
    assert (counts["100"], counts["40 k=10"], counts["7 k=2"]) == ("190569292", "16928", "4")


def test_risks_are_those_of_brute_force():
    def entropy(weights):
        return -sum(w / sum(weights) * math.log2(w / sum(weights)) for w in weights)

    wanted = ("entropy", "sml_plugin", 4)
    cases = [
        c for c in default("risks")["cases"] if (c["property"], c["estimator"], c["n"]) == wanted
    ]
    assert len(cases) == 3
    for case in cases:
        law, errors = oracle.profile_law(4, atoms_of(case), 0), Counter()
        for counts, probability in law.items():
            errors[entropy(counts) - entropy(atoms_of(case))] += probability
        for key, power in (("bias", 1), ("mean_squared_error", 2)):
            moment = sum(error**power * p for error, p in errors.items())
            assert float(case[key]["decimal"]) == pytest.approx(moment)
        failure = sum(p for error, p in errors.items() if abs(error) > 0.25)
        assert exact(case["failure_probability_lower"]) == failure


def test_stored_vectors_of_version_one_stay_readable():
    stored = json.loads(STORED.read_text())
    VALIDATOR.validate(stored)
    assert grade(STORED).passed == stored["count"] == len(stored["cases"])
    assert grade(lambda counts, k=None: [1], cases=STORED).failed == stored["count"] - 1
    with pytest.raises(InputError, match="version 2"):
        grade(json.dumps(stored | {"version": 2}).encode())


@pytest.mark.parametrize(
    "options",
    [
        {"up_to": 10**9},
        {"up_to": 30},
        {"random": 10**9},
        {"kind": "probabilities", "up_to": 101},
        {"kind": "polynomials", "up_to": 21},
        {"kind": "partitions", "up_to": 1001},
        {"kind": "risks", "up_to": 41},
    ],
)
def test_too_much_is_refused(options):
    with pytest.raises(LimitError):
        vectors(**options)


def test_more_random_cases_than_exist_are_refused():
    with pytest.raises(InputError, match="only 6 different"):
        vectors(up_to=3, random=7)


def test_the_command_line_offers_every_choice():
    assert (list(KINDS), list(QUANTITIES)) == (vectors_command.KINDS, grade_command.QUANTITIES)
