"""`pmlexact grade` and `pmlexact vectors`, as a user runs them."""

import gzip
import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.cli.running import refusal, run, run_json

LINES = [
    '{"profile": [3,1,1], "probabilities": [0.6]}',
    '{"profile": [2,2,2,1], "probabilities": [0.25, 0.25, 0.25, 0.25]}',
    '{"profile": [1,1], "probabilities": [NaN]}',
    '{"profile": [2], "max_support": 2, "probabilities": [1]}',
]
QUARTERS = '"probabilities": [0.25, 0.25, 0.25, 0.25]'
CLEAN = "\n".join(LINES) + "\n"


def rounded_answers(document):
    for case in document["cases"]:
        atoms = [
            float(f"{float(level['probability']['decimal']):.5g}")
            for level in case["levels"]
            for _ in range(level["count"])
        ]
        question = {key: case[key] for key in ("profile", "max_support")}
        yield json.dumps(question | {"probabilities": atoms[::-1]})


@pytest.mark.parametrize("limits", [[], [f"--max-support={k}" for k in (2, 6)]], ids=["all", "k"])
def test_the_vectors_pass_as_they_are_and_with_five_digits(limits):
    text = run("vectors", "--up-to", 14, "--best-known", *limits).stdout
    document = json.loads(text)
    assert document["count"] == (63 + 387 if limits else 507)
    for answers in (text, "\n".join(rounded_answers(document))):
        report = run_json("grade", "-", stdin=answers)
        assert (report["passed"], report["failed"]) == (document["count"], 0)
        assert all(1 - 1e-6 <= case["ratio"] <= 1 for case in report["cases"])


def test_the_smallest_failure_comes_first():
    report = run_json("grade", "-", stdin=CLEAN, exit_code=1)
    assert [case["profile"] for case in report["cases"]] == [[1, 1], [2, 2, 2, 1], [2], [3, 1, 1]]
    assert (report["passed"], report["failed"]) == (2, 2)
    assert round(report["cases"][1]["ratio"], 4) == 0.9537
    assert run_json("grade", "-", "--min-ratio", 0.95, stdin=CLEAN, exit_code=1)["failed"] == 1


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("}", ', "note": "Müller, 5 €"}').encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        f"# run 7\n```json\n{CLEAN}```\n".encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.rstrip().encode(),
        json.dumps(list(map(json.loads, LINES)), indent=2).encode(),
        CLEAN.replace("[0.6]", '0.6, "max_support": []').replace("[2]", "2").encode(),
        CLEAN.replace(": 2,", ": [2],").replace("[3,1,1]", "[1.0,3.0,0,1.0]").encode(),
        CLEAN.replace("[2,2,2,1]", '"2^3,1"').encode(),
        CLEAN.replace("[2,2,2,1]", '["2^3,1"]').replace("[0.6]", '{"a": [0.6]}').encode(),
        CLEAN.replace(QUARTERS, '"levels": [{"count": [4], "probability": [0.25]}]').encode(),
        CLEAN.replace(QUARTERS, '"levels": {"count": [4, 0], "probability": [0.25, 0]}').encode(),
    ],
    ids=lambda data: f"{len(data)} bytes",
)
def test_a_file_as_really_saved_gives_the_same_report(data):
    assert run("grade", "-", stdin=data).stdout == run("grade", "-", stdin=CLEAN).stdout != ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to grade"),
        (CLEAN + "profile,probabilities", "line 5 is not valid JSON"),
        (CLEAN[:-20], "line 4 is not valid JSON"),
        ('\n{"profile": [2], "probs": [1]}', 'line 2 has no "probabilities"'),
        ('{"profile": [0.5], "probabilities": []}', "line 1: a count must be a whole number"),
        ('{"profile": [1,1], "max_support": 1, "probabilities": []}', "line 1: the maximum"),
        ('{"profile": [2], "profile": [3]}', "line 1: the entry 'profile' is given twice"),
        ("3", "not an object"),
        ("[" * 100_000, "too deep"),
        (b"\x80\x81\x00\x83\x00", "not text"),
    ],
    ids=range(10),
)
def test_an_unreadable_file_is_refused(text, message):
    assert message in refusal("grade", "-", stdin=text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("grade", "give one of"),
        ("grade - --command cat", "give one of"),
        ("grade - --up-to 3", "names its own cases"),
        ("grade - --tolerance 0.1 --min-ratio 0.5", "not both"),
        ("grade --command ./no-such-program", "not found"),
        ("grade --command '\"cat'", "cannot split"),
        ("grade --python adapter", "MODULE:FUNCTION"),
        ("grade --python no_such_module:f --up-to 1", "No module named"),
        ("grade --command cat --up-to 1000", "past the limit of 30"),
        ("grade --command cat --up-to 1 --timeout nan", "number of seconds"),
        ("grade --command cat --evaluator probability --min-ratio 0.5", "do not apply"),
        ("vectors --kind risks --max-support 3", "applies to solutions"),
        ("grade - --large", "names its own cases"),
        ("grade --command cat --large --max-support 5000", "no limit on the support"),
        ("grade --command cat --families --up-to 14", "start at n = 100"),
        ("vectors --large --kind risks", "are solutions"),
        ("vectors --families --random 3", "none are random"),
        ("vectors --seed 3", "needs --random"),
        ("vectors --json --format csv", "does not go with"),
        ("vectors -o no/such/folder.json", "cannot write"),
    ],
)
def test_unusable_arguments_are_refused(arguments, message):
    assert message in refusal(*shlex.split(arguments), stdin=CLEAN)


def test_a_hang_and_a_crash_still_get_a_full_report(tmp_path):
    (tmp_path / "flaky.py").write_text(
        "import os, time\n"
        "def solve(counts):\n"
        "    if counts == [9, 4]: time.sleep(60)\n"
        "    if counts == [7, 7]: os.abort()\n"
        "    return [count / sum(counts) for count in counts]\n"
    )
    result = run("grade", "--python", f"{tmp_path / 'flaky.py'}:solve", "--timeout", 1)
    assert result.exit_code == 1
    assert "\n\nFAIL 1,1: ratio 0.5," in result.stdout
    assert "FAIL 9,4: timeout" in result.stdout
    assert "FAIL 7,7: crash" in result.stdout
    passed, failed = re.search(r"(\d+) passed, (\d+) failed", result.stdout).groups()
    assert int(passed) + int(failed) == 507


def test_single_profiles_can_be_asked():
    command = shlex.join([sys.executable, "-c", "print(input(), '= 1/4*4')"])
    report = run_json("grade", "--command", command, "--profile", "2,1,1", "--max-support", 4)
    assert [(case["profile"], case["ratio"]) for case in report["cases"]] == [([2, 1, 1], 1)]


def test_vectors_are_the_same_bytes_in_every_process():
    command = [sys.executable, "-m", "pmlexact", "vectors", "--random", "40", "--seed", "7"]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second == run(*command[3:]).stdout_bytes


def test_the_output_is_kept_if_the_run_is_refused(tmp_path):
    target = tmp_path / "vectors.csv"
    run("vectors", "--up-to", 2, "-o", target)
    refusal("vectors", "--up-to", 99, "-o", target)
    assert target.read_text() == run("vectors", "--up-to", 2, "--format", "csv").stdout
    assert run_json("vectors", "--schema")["$id"] == "urn:pmlexact:vectors:1"


def boxed(value):
    """As R's jsonlite writes a document that it has read."""
    if isinstance(value, dict):
        return {key: boxed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [boxed(item) if isinstance(item, dict) else item for item in value]
    return {} if value is None else [value]


def test_vectors_that_went_through_jsonlite_still_pass():
    document = run_json("vectors", "--up-to", 5)
    assert run_json("grade", "-", stdin=json.dumps(boxed(document)))["passed"] == 18
