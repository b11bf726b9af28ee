"""The command as a whole process: start-up, signals, pipes and progress."""

import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pmlexact.cli import output
from tests.cli.running import refusal, run, run_json

PMLEXACT = [sys.executable, "-m", "pmlexact"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.mark.parametrize(
    "arguments",
    ["--help", "prob 2,1 --dist 1/2*2", "poly 2,1", "solve 4,2,1", "solve 3,1,1 --json"],
)
def test_small_commands_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "pmlexact", *arguments.split()]
    result = subprocess.run(command, **PIPES, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert loaded & {"sympy", "numba", "matplotlib"} == set()


def test_unknown_command():
    assert "No such command" in refusal("slove", "2,1")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_silent(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with subprocess.Popen([*PMLEXACT, "poly", "3,2,1", "--support", "40"], **PIPES) as process:
        assert process.stdout.read(7) == "Profile"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["poly", "2,1"], ["--help"]])
def test_a_full_disk_is_one_message(arguments):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*PMLEXACT, *arguments], **PIPES | {"stdout": full})
    assert (result.returncode, result.stderr) == (2, "Error: No space left on device\n")


def test_ctrl_c_ends_cleanly_and_writes_nothing(tmp_path):
    command = [*PMLEXACT, "solve", "--sample", "-", "--plot", tmp_path / "plot.png"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **PIPES,
    ) as process:
        process.stdin.write("a\n" * 2**20)  # more than a pipe holds, so the command has started
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "Interrupted.\n")
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])


def test_ctrl_c_during_compiled_code_ends_cleanly(monkeypatch, tmp_path):
    def wrapped_by_numba(*_):
        raise SystemError from KeyboardInterrupt()

    monkeypatch.setattr("pmlexact.solve._certain", wrapped_by_numba)
    result = run("prove", "2,1", "-o", str(tmp_path / "proof.json"))
    assert (result.exit_code, result.stderr, list(tmp_path.iterdir())) == (
        130,
        "Interrupted.\n",
        [],
    )


def test_ctrl_c_inside_a_callback_from_c_ends_cleanly():
    script = (
        "import ctypes, pmlexact.solve\n"
        "from pmlexact.cli.main import main\n"
        "def interrupted(): raise KeyboardInterrupt\n"
        "pmlexact.solve.pml = lambda *_, **__: ctypes.CFUNCTYPE(None)(interrupted)()\n"
        "main()"
    )
    result = subprocess.run([sys.executable, "-c", script, "solve", "2,1"], **PIPES)
    assert (result.returncode, result.stderr) == (130, "Interrupted.\n")


@pytest.mark.parametrize(("terminal", "shown"), [(True, "3/10"), (False, "proving: 3 of 10\n")])
def test_progress_appears_only_on_long_work(monkeypatch, terminal, shown):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    for quiet_seconds in (3600, 0):
        assert screen.getvalue() == ""
        monkeypatch.setattr(output, "QUIET_SECONDS", quiet_seconds)
        with output.progress_bar() as progress:
            progress("proving", 3, 10)
    assert shown in screen.getvalue()


@pytest.mark.parametrize(
    ("line", "status", "printed"),
    [("solve 2,1 2>&-", 0, True), ("solve 2,1 >&-", 0, False), ("poly --counts - <&-", 2, False)],
)
def test_a_closed_standard_stream_acts_as_an_empty_one(line, status, printed):
    result = subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *PMLEXACT], **PIPES)
    assert (result.returncode, bool(result.stdout)) == (status, printed)
    assert "Traceback" not in result.stderr


def test_a_dash_is_never_a_file_to_write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(run_json("vectors", "--up-to", 2, "-o", "-")["cases"]) == 3
    assert "file name" in refusal("prove", "2,1", "-o", "-")
    assert list(tmp_path.iterdir()) == []


def crash(error, **environment):
    script = (
        "import click, pmlexact.solve\n"
        "from pmlexact.cli.main import main\n"
        f"def broken(*_, **__): raise {error}\n"
        "pmlexact.solve.pml = broken\n"
        "main()"
    )
    command = [sys.executable, "-c", script, "solve", "2,1"]
    return subprocess.run(command, **PIPES, env=os.environ | environment)


@pytest.mark.parametrize(
    ("error", "status", "named"),
    [
        ("KeyError('x')", 3, "Internal error: KeyError: 'x'"),
        ("EOFError('cut short')", 3, "cut short"),
        ("SystemError('x')", 3, "Internal error"),
        ("MemoryError", 3, "out of memory"),
        ("click.FileError('x.json')", 2, "x.json"),
        ("click.Abort", 130, "Interrupted"),
    ],
)
def test_only_a_failed_check_exits_1(error, status, named):
    result = crash(error, PMLEXACT_TRACEBACK="")
    assert (result.returncode, result.stdout) == (status, "")
    assert named in result.stderr
    assert "Traceback" not in result.stderr


def test_the_traceback_is_there_on_request():
    assert "in broken" in crash("KeyError", PMLEXACT_TRACEBACK="1").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_file_names_that_are_not_utf_8(tmp_path):
    name = os.fsdecode(b"ch\xeane")
    strict = {"cwd": tmp_path, "env": os.environ | {"PYTHONIOENCODING": "utf-8:strict"}, **PIPES}
    (tmp_path / f"{name}.csv").write_text("oak,2\nash,1\n")
    shutil.copy(Path(__file__).parents[1] / "proof/version-1/certain.json", tmp_path / name)
    for arguments, status, printed in [
        (["solve", "--counts", f"{name}.csv"], 0, "Profile 2,1"),
        (["solve", "--counts", f"{name}.csv", "--column", name], 2, "no column"),
        (["solve", "--counts", f"{name}.txt"], 2, "no file"),
        (["verify", name], 0, "ch\\udceane: proven"),
    ]:
        result = subprocess.run([*PMLEXACT, *arguments], **strict)
        assert (result.returncode, printed in result.stdout + result.stderr) == (status, True)
