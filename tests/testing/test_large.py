"""The shipped large samples, the large proven cases, and grading at their sizes."""

import csv
import io
import json
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner

from pmlexact import Distribution, Profile
from pmlexact.likelihood.enclosure import log_probability_bounds
from pmlexact.testing import grade, vectors, vectors_csv
from pmlexact.testing.vectors import large_build
from pmlexact.testing.vectors.large import large_samples, read_samples
from pmlexact.testing.vectors.laws import LAWS, SIZES, draws
from tests.cli.running import run, run_json
from tests.testing.implementations import empirical
from tests.testing.schema import VALIDATOR


def sample(name):
    return next(each for each in large_samples().values() if each.name == name)


def graded(name, probabilities, **options):
    report = grade([{"profile": sample(name).profile, "probabilities": probabilities}], **options)
    json.dumps(report.to_json(), allow_nan=False)
    return report


def perturbed(atoms, noise):
    atoms = np.array(atoms, float)
    moved = atoms * np.exp(noise * np.random.default_rng(0).normal(size=len(atoms)))
    return moved * atoms.sum() / moved.sum()


def log_probability_under_uniform(profile, atoms):
    """By counting sequences, with none of the package's routes."""
    repeats = [*profile.counts, *Counter(profile.counts).values(), atoms - profile.symbols]
    ways = math.lgamma(profile.n + 1) + math.lgamma(atoms + 1)
    return ways - math.fsum(math.lgamma(k + 1) for k in repeats) - profile.n * math.log(atoms)


def test_the_shipped_samples_are_the_seeded_draws():
    shipped = [(each.name, each.law, profile) for profile, each in large_samples().items()]
    assert shipped == list(draws())
    assert Counter(profile.n for profile in large_samples()) == dict.fromkeys(SIZES, len(LAWS))


@pytest.mark.parametrize(
    "n", [100, 300, *(pytest.param(n, marks=pytest.mark.slow) for n in SIZES[2:])]
)
def test_the_stored_bounds_are_those_of_the_stored_distributions(n):
    for label in LAWS:
        stored = sample(f"{label}-{n}")
        best = stored.solution()
        low, high = map(float, stored.log_probability)
        found = log_probability_bounds(best.profile, best.distribution, 1e-11, 120)
        assert found[0] <= high and low <= found[1] and found[1] - found[0] < 1e-9 > high - low
        assert best.value < best.upper_bound <= 1


def test_the_large_vectors():
    document = run_json("vectors", "--large")
    VALIDATOR.validate(document)
    assert (document["count"], document["unproven_left_out"]) == (40, 0)
    assert {case["status"] for case in document["cases"]} == {"best_known"}
    assert len(vectors_csv(document).splitlines()) == 41
    small = [case for case in document["cases"] if case["n"] <= 300]
    report = run_json("grade", "-", stdin=json.dumps(small))
    assert {case["verdict"] for case in report["cases"]} == {"matches_best_known"}
    assert [case["name"] for case in report["cases"]] == [case["id"] for case in small]


def test_a_uniform_answer_loses_what_counting_says():
    report = grade(lambda counts: [1 / sum(counts)] * sum(counts), large=True)
    assert (len(report.cases), list(report.summary.by_n)) == (40, list(SIZES))
    for case in report.cases:
        best = float(sample(case.name).log_probability[0])
        lost = best - log_probability_under_uniform(case.profile, case.profile.n)
        assert case.score.nats_lost == pytest.approx(lost, abs=1e-7)
    assert report.summary.overall.worst_ratio == 0 < report.summary.overall.worst_nats_lost


@pytest.mark.parametrize("name", ["uniform-300", "geometric-1000", "zipf-10000"])
def test_atoms_that_all_differ_get_a_decided_failure(name):
    counts = Profile.parse(sample(name).profile).counts
    [case] = graded(name, perturbed(empirical(counts), 0.01)).cases
    least, most = case.score.nats_lost_interval
    assert (case.verdict, case.cause) == ("fail", "inaccurate")
    assert 1 < case.score.nats_lost == least < most < math.inf
    assert case.to_json()["better"]["levels"] == sample(name).distribution().to_json()["levels"]


def test_only_bounds_that_straddle_the_threshold_are_undecided():
    atoms = perturbed(empirical(Profile.parse(sample("zipf-1000").profile).counts), 0.2)
    least, most = graded("zipf-1000", atoms).cases[0].score.nats_lost_interval
    low, middle, high = (
        graded("zipf-1000", atoms, min_ratio=math.exp(-nats))
        for nats in (most + 0.01, (least + most) / 2, least - 0.01)
    )
    assert (low.passed, middle.undecided, high.failed) == (1, 1, 1)
    assert (bool(middle), middle.failed, middle.summary.overall.worst_ratio) == (False, 0, None)
    assert "UNDECIDED zipf-1000: between" in str(middle)


def test_a_converged_answer_with_noise_on_every_atom_passes():
    atoms = sample("two-steps-1000").distribution().probabilities
    assert graded("two-steps-1000", perturbed(atoms, 1e-9))


def test_an_answer_may_beat_the_best_known(monkeypatch):
    stored = sample("two-steps-1000")
    profile = Profile.parse(stored.profile)
    bounds = log_probability_bounds(profile, Distribution.uniform(1000), 1e-10)
    worse = stored._replace(levels=[("1/1000", 1000)], log_probability=tuple(map(str, bounds)))
    monkeypatch.setitem(large_samples(), profile, worse)
    line = json.dumps({"profile": stored.profile, **stored.distribution().to_json()})
    [case] = run_json("grade", "-", stdin=line)["cases"]
    assert (case["verdict"], case["ratio"], case["better"]) == ("beats_best_known", 1, None)
    assert case["nats_lost"] == pytest.approx(bounds[0] - float(stored.log_probability[0]))
    assert "1 passed (1 beat the best known)" in run("grade", "-", stdin=line).stdout


def test_the_build_keeps_the_likelier_solution(tmp_path):
    path, shipped = tmp_path / "samples.json", sample("uniform-100")
    found = Fraction(shipped.log_probability[0])
    for shift in (-1, 1):
        claim = shipped._replace(log_probability=[str(found + shift)] * 2)
        path.write_text(json.dumps({"samples": [claim._asdict()]}))
        CliRunner().invoke(large_build.main, [shipped.name, "-o", path], catch_exceptions=False)
        [stored] = read_samples(path).values()
        assert Fraction(stored.log_probability[0]) == pytest.approx(found + max(shift, 0))


def test_the_families_are_proven_and_pass():
    document = vectors(families=True)
    VALIDATOR.validate(document)
    assert (document["count"], document["unproven_left_out"]) == (27, 0)
    rows = list(csv.reader(io.StringIO(vectors_csv(document))))
    assert len(rows) == 28 and max(len(cell) for row in rows for cell in row) < 2**15
    report = grade(json.dumps(document).encode())
    assert {case.verdict for case in report.cases} == {"pass"}


def test_the_families_expose_the_empirical_distribution():
    report = grade(empirical, families=True, up_to=1000)
    assert (report.failed, len(report.cases)) == (18, 18)
    [case] = [case for case in report.cases if str(case.profile) == "2^50,1^900"]
    assert str(case.optimum.distribution) == "uniform on 9654"


def test_large_samples_and_families_have_the_same_fields():
    """Otherwise MATLAB would give a cell array."""
    cases = vectors(large=True, families=True, up_to=100)["cases"]
    assert (len(cases), len({tuple(case) for case in cases})) == (17, 1)
