"""The pytest and hypothesis helpers, and the adapters of the manual run for real."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import find, given

from pmlexact import Profile
from pmlexact.testing import (
    Command,
    Function,
    assert_pml,
    assert_probability,
    grade,
    pml_params,
    probability_params,
    vectors,
)
from pmlexact.testing.strategies import distributions, profiles
from pmlexact.testing.vectors.files import KINDS
from tests.cli.running import run
from tests.testing.implementations import documented

needs_octave = pytest.mark.skipif(not shutil.which("octave-cli"), reason="Octave is not installed")


def octave(program, folder):
    done = subprocess.run(["octave-cli", "--eval", program], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr


def copy_from_the_manual(folder, *names):
    for name in names:
        (folder / name).write_text(documented("grading.md", f"$ cat {name}"))


def test_assert_pml_names_the_better_distribution():
    assert_pml([1, 1, 2], [0.2] * 5)
    assert_pml([2, 1, 1], [0.25] * 4, max_support=4)
    with pytest.raises(AssertionError, match=r"(?s)ratio 0\.9766.*uniform on 5"):
        assert_pml([2, 1, 1], [0.25] * 4)


def test_assert_probability_names_the_error():
    assert_probability([2, 1], [0.5, 0.5], 0.25, "pattern_probability")
    with pytest.raises(AssertionError, match=r"relative error 0\.667"):
        assert_probability([2, 1], [0.5, 0.5], 0.25)


def test_parameters():
    assert [p.id for p in pml_params(3, skip=["continuous_mass"])] == ["1", "2", "3", "2,1"]
    assert [p.values for p in pml_params(3, max_support=1)] == [([1],), ([2],), ([3],)]
    assert probability_params(1)[0].values == ([1], [0.25] * 4)
    assert len(probability_params(1, skip=["continuous_mass"])) == 3


@given(profiles(3, 9, max_symbols=4), distributions(2, 3, continuous=False))
def test_strategies_keep_their_limits(profile, distribution):
    assert 3 <= profile.n <= 9 and profile.symbols <= 4
    assert distribution.atom_count <= 6 and not distribution.has_continuous_mass


def test_strategies_reach_the_edges():
    assert find(profiles(), lambda profile: profile.symbols > 2) == Profile([1, 1, 1])
    assert find(distributions(), lambda d: not d.levels).continuous_mass == 1


def test_the_documented_test_suite_passes(tmp_path):
    copy_from_the_manual(tmp_path, "adapter.py", "test_my_pml.py")
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.octave
@needs_octave
def test_the_python_and_octave_adapters_agree(tmp_path):
    copy_from_the_manual(tmp_path, "adapter.py", "adapter.m", "my_pml.m")
    python = grade(Function(f"{tmp_path / 'adapter.py'}:my_pml"))
    counted = f"disp(1); system('echo >> {tmp_path / 'starts'}'); run('{tmp_path / 'adapter.m'}')"
    external = grade(Command(["octave-cli", "--eval", counted]))
    assert len(python.cases) == 507
    assert python.failures[0].profile == Profile([1, 1])
    assert [(c.profile, c.ratio) for c in python.cases] == [
        (c.profile, c.ratio) for c in external.cases
    ]
    assert (tmp_path / "starts").read_text() == "\n"


@pytest.mark.octave
@needs_octave
def test_octave_answers_from_the_vectors_pass(tmp_path):
    run("vectors", "--best-known", "-o", tmp_path / "vectors.json")
    copy_from_the_manual(tmp_path, "write_answers.m")
    (tmp_path / "my_pml.m").write_text(
        "function p = my_pml(counts, k)\nglobal left; p = left{1}; left(1) = [];\nend\n"
    )
    optima = documented("vectors.md", "```matlab")
    octave(f"{optima}\nglobal left; left = optima; write_answers", tmp_path)
    report = grade(tmp_path / "answers.jsonl")
    assert (report.passed, report.failed) == (507, 0)


@pytest.mark.octave
@needs_octave
def test_the_octave_adapters_pass_on_the_limit_and_survive_an_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_from_the_manual(tmp_path, "adapter.m", "write_answers.m")
    (tmp_path / "my_pml.m").write_text(
        "function p = my_pml(counts, k)\n"
        "if isequal(counts, [2; 1]) error('singular'); end\n"
        "p = ones(1, k) / k;\nend\n"
    )
    run("vectors", "--up-to", 3, "--max-support", 7, "-o", "vectors.json")
    octave("write_answers", tmp_path)
    asked = grade(Command("octave-cli adapter.m"), up_to=3, max_support=7, min_ratio=0)
    for report in (asked, grade("answers.jsonl", min_ratio=0)):
        assert [case.headline() for case in report.failures] == [
            "FAIL 2,1 on at most 7 symbols: crash: singular"
        ]
        assert [case.score.answer for case in report.cases[1:]] == ["uniform on 7"] * 5


def as_octave_sees(value):
    """Octave has one value for null and [], and one for x and [x]."""
    if isinstance(value, dict):
        return {key: as_octave_sees(item) for key, item in value.items()}
    if isinstance(value, list):
        items = list(map(as_octave_sees, value))
        return items[0] if len(items) == 1 else items or None
    return value


@pytest.mark.octave
@needs_octave
@pytest.mark.parametrize("kind", KINDS)
def test_octave_reads_the_vectors_intact(tmp_path, kind):
    document = vectors(kind, up_to=3 if kind == "risks" else None)
    (tmp_path / "in.json").write_text(json.dumps(document))
    octave(
        "v = jsondecode(fileread('in.json')); assert(isstruct(v.cases));"
        "f = fopen('out.json', 'w'); fputs(f, jsonencode(v)); fclose(f);",
        tmp_path,
    )
    echoed = json.loads((tmp_path / "out.json").read_text())
    assert as_octave_sees(echoed) == as_octave_sees(document)


@given(profiles(max_support=2), profiles(max_symbols=2))
def test_both_names_limit_the_symbols_of_a_drawn_profile(first, second):
    assert max(first.symbols, second.symbols) <= 2
