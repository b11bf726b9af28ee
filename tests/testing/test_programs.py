"""Functions and commands that misbehave fail their own case, and leave nothing running."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import psutil
import pytest

from pmlexact import InputError
from pmlexact.testing import Command, Function, grade
from pmlexact.testing.grader import protocol
from pmlexact.testing.grader.programs import split_command
from tests.testing.implementations import causes, empirical, survivors

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ANY_ANSWER = {"min_ratio": 0, "up_to": 4}
SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]


def script(tmp_path, body, start=""):
    """A command that runs `body` on each request before it answers. It never flushes."""
    path = tmp_path / "an adapter.py"
    path.write_text(
        "import os, subprocess, sys, time\n"
        f"print(os.getpid(), file=open({str(tmp_path / 'started')!r}, 'a'))\n{start}\n"
        "for line in sys.stdin:\n"
        "    request = line.strip()\n"
        f"    {body}\n"
        "    print(request, '=', [0.25] * 4)\n"
    )
    return Command([sys.executable, "-S", "-E", path])


def starts(tmp_path):
    return len((tmp_path / "started").read_text().split())


def test_each_fault_of_a_closure_fails_one_case(capfd):
    faults = {
        (2,): lambda: sys.exit(0),
        (1, 1): lambda: os._exit(0),
        (2, 1): lambda: time.sleep(60),
        (1, 1, 1): os.abort,
        (3, 1): lambda: 1 / 0,
        (2, 2): input,
        (1, 1, 1, 1): lambda: os.killpg(0, signal.SIGKILL),
    }

    def implementation(counts):
        print("1 = 0.5", end="")
        os.write(1, b"\n4 = nan\n\xff")
        faults.get(tuple(counts), lambda: None)()
        return empirical(counts)

    report = grade(implementation, timeout=1, **ANY_ANSWER)
    crashed = dict.fromkeys(["2", "1,1", "1^3", "3,1", "2,2", "1^4"], "crash")
    assert causes(report) == crashed | {"2,1": "timeout"}
    assert [case.ratio for case in report.cases[7:10]] == [1, 1, 1]
    assert "ZeroDivisionError: division by zero (test_programs.py, line" in str(report)
    assert "killed by signal 6" in str(report)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("ending", ["hang", "crash", "answer"])
def test_no_descendant_survives(tmp_path, ending):
    def implementation(counts):
        children = [subprocess.Popen(SLEEPER, start_new_session=own) for own in (False, True)]
        orphan = f"import subprocess as s; print(s.Popen({SLEEPER}, start_new_session=True).pid)"
        with (tmp_path / "ids").open("w") as ids:
            print(os.getpid(), *(child.pid for child in children), file=ids, flush=True)
            subprocess.run([sys.executable, "-S", "-c", orphan], stdout=ids, check=True)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        return {"hang": signal.pause, "crash": os.abort, "answer": lambda: [1]}[ending]()

    before = psutil.Process().num_fds()
    report = grade(implementation, up_to=1, timeout=2)
    assert report.cases[0].cause == {"hang": "timeout", "crash": "crash", "answer": None}[ending]
    assert len((tmp_path / "ids").read_text().split()) == 4
    assert survivors(tmp_path / "ids") == []
    assert psutil.Process().num_fds() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_nothing_survives_a_stopped_grader(tmp_path, stop):
    (tmp_path / "stuck.py").write_text(
        "import os, subprocess, time\n"
        "def solve(counts):\n"
        f"    child = subprocess.Popen({SLEEPER}, start_new_session=True)\n"
        "    open('part', 'w').write(f'{os.getpid()} {child.pid}')\n"
        "    os.rename('part', 'ids')\n"
        "    time.sleep(60)\n"
    )
    command = [sys.executable, "-m", "pmlexact", "grade", "--python=stuck:solve", "--up-to=1"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as grader:
        while not (tmp_path / "ids").exists() and grader.poll() is None:
            time.sleep(0.02)
        grader.send_signal(stop)
        assert b"Traceback" not in grader.communicate(timeout=20)[1]
    deadline = time.monotonic() + 10
    while survivors(tmp_path / "ids") and time.monotonic() < deadline:
        time.sleep(0.02)
    assert survivors(tmp_path / "ids") == []


def test_a_command_is_restarted_only_after_a_hang_or_a_crash(tmp_path):
    body = "request == '2 1' and time.sleep(60); request == '2 2' and sys.exit('no luck')"
    report = grade(script(tmp_path, body), timeout=1, **ANY_ANSWER)
    assert causes(report) == {"2,1": "timeout", "2,2": "crash"}
    assert report.failures[1].reason == "exited with status 1: no luck"
    assert (report.passed, starts(tmp_path)) == (9, 3)
    assert survivors(tmp_path / "started") == []


def test_a_slow_start_is_not_charged_to_the_first_case(tmp_path):
    assert grade(script(tmp_path, "pass", "time.sleep(1.5)"), timeout=1, **ANY_ANSWER)
    assert starts(tmp_path) == 1


def test_chatter_is_ignored(tmp_path):
    body = "print('ans = 3\\n\\n' * 5000); print('warning\\n' * 20000, file=sys.stderr)"
    report = grade(script(tmp_path, body), **ANY_ANSWER)
    assert [case.score.answer for case in report.cases] == ["uniform on 4"] * 11


def test_endless_output_is_a_hang(tmp_path):
    body = "while request == '2': sys.stdout.write('x' * 1000)"
    assert causes(grade(script(tmp_path, body), timeout=1, **ANY_ANSWER)) == {"2": "timeout"}


def test_a_skipped_or_refused_request_fails_alone(tmp_path):
    body = (
        "if request == '3': continue\n"
        "    if request == '4': print('4 = error: \\x1b[2Jsingular'); continue\n"
        "    if request == '2': print('2 = NA'); continue"
    )
    report = grade(script(tmp_path, body), **ANY_ANSWER)
    assert causes(report) == {"2": "invalid", "3": "crash", "4": "crash"}
    assert "\x1b" not in str(report)
    assert starts(tmp_path) == 1


def test_a_command_may_answer_once_and_end(tmp_path):
    assert grade(script(tmp_path, "print(request, '= 1/4*4', end=''); break"), **ANY_ANSWER)
    assert starts(tmp_path) == 11


def test_a_line_cut_short_by_a_crash_is_no_answer(tmp_path):
    body = "if request == '2': os.write(1, b'2 = 0.2'); os.abort()"
    assert causes(grade(script(tmp_path, body), **ANY_ANSWER)) == {"2": "crash"}


@pytest.mark.parametrize(
    ("body", "start", "reason"),
    [
        ("pass", "import absent", "No module named 'absent'"),
        ("pass", "time.sleep(60)", "before reading any input, no answer in 1.5 s"),
        ("print(1.0); continue", "", "as in '1 = ...'"),
    ],
)
def test_a_command_that_cannot_answer_is_tried_once(tmp_path, monkeypatch, body, start, reason):
    monkeypatch.setattr(protocol, "START_SECONDS", 0.5 if "sleep" in start else 30)
    report = grade(script(tmp_path, body, start), timeout=1, **ANY_ANSWER)
    assert (report.failed, starts(tmp_path)) == (11, 1)
    assert all(reason in case.reason for case in report.cases)


def test_a_long_answer_arrives_whole(tmp_path):
    body = "print(request, '=', *(i / 5000050000 for i in range(100001))); continue"
    [case] = grade(script(tmp_path, body), up_to=1).cases
    assert (case.score.support, case.score.total) == (100_000, pytest.approx(1))


def test_no_shell_sees_the_command(tmp_path):
    trace = tmp_path / "trace"
    assert grade(Command(f"echo 1 = 1 ; touch {trace} > {trace} $(touch {trace})"), up_to=1).failed
    assert not trace.exists()


def test_the_limit_on_the_support_reaches_the_implementation(tmp_path):
    report = grade(lambda counts, k: [1 / k] * k, up_to=3, max_support=2, min_ratio=0)
    assert [case.score.answer for case in report.cases] == ["uniform on 2"] * 5
    assert grade(script(tmp_path, "assert request.endswith(' ; 4')"), max_support=4, **ANY_ANSWER)


def test_a_function_is_loaded_by_module_or_by_path(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("print('hello')\nsolve = lambda counts: [1]\nnumber = 3\n")
    assert grade(Function(f"{tmp_path / 'mine.py'}:solve"), up_to=1)
    monkeypatch.chdir(tmp_path)
    assert grade(Function("mine:solve"), up_to=1)
    assert "mine" not in sys.modules
    for name, reason in [("mine:x", "no attribute"), ("mine:number", "callable"), ("x:y", "'x'")]:
        with pytest.raises(InputError, match=reason):
            grade(Function(name), up_to=1)


def test_a_function_that_cannot_be_pickled_runs_in_this_process():
    lock = threading.Lock()

    def implementation(counts):
        with lock:
            return empirical(counts) if counts != [2] else 1 / 0

    with pytest.warns(RuntimeWarning, match="cannot pickle.*runs in this"):
        report = grade(implementation, **ANY_ANSWER)
    assert (causes(report), report.passed) == ({"2": "crash"}, 10)


def test_a_function_whose_module_cannot_be_imported_runs_in_this_process(monkeypatch):
    module = type(sys)("made_in_memory")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec("def solve(counts): return [1]", vars(module))
    with pytest.warns(RuntimeWarning, match="No module named 'made_in_memory'"):
        assert grade(module.solve, up_to=1)


def test_a_module_that_grades_on_import_is_imported_only_once_more(tmp_path):
    (tmp_path / "eager.py").write_text(
        "from pmlexact.testing import grade\n"
        "def solve(counts): return [1]\n"
        "print(grade(solve, up_to=1).passed, file=open('runs', 'a'), flush=True)\n"
    )
    subprocess.run([sys.executable, "-c", "import eager"], cwd=tmp_path, check=True, timeout=100)
    assert (tmp_path / "runs").read_text().split() == ["1", "1"]


WITHOUT_POSIX = """
import os, sys
for name in "fork forkpty openpty killpg setsid setpgid execvp".split():
    delattr(os, name)
sys.modules.update(dict.fromkeys(["fcntl", "termios", "tty", "pty"]))
"""
UNGUARDED_SCRIPT = """
import json, os, sys, time
from pmlexact.testing import Command, Function, grade

SHARE = 0.25

def in_a_script(counts):
    assert not hasattr(os, "fork")
    if counts == [1, 1]:
        os.abort()
    time.sleep(60 * (counts == [3]))
    return [SHARE] * 4

def command(program):
    return Command([sys.executable, "-u", "-c", program])

implementations = {
    "script": in_a_script,
    "lambda": lambda counts: [SHARE] * 4,
    "by name": Function("mine:solve"),
    "command": command(
        "import sys\\nfor line in sys.stdin: assert line != '1\\\\n'; print(line.strip(), '= 1')"
    ),
    "broken command": command("import absent"),
}
reports = {k: grade(f, up_to=3, min_ratio=0, timeout=1) for k, f in implementations.items()}
print(json.dumps({k: [case.cause for case in r.failures] for k, r in reports.items()}))
"""


def test_everything_runs_without_fork_terminals_or_process_groups(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_POSIX)  # reaches every process
    (tmp_path / "mine.py").write_text("def solve(counts): return [0.25] * 4")
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment)
    assert json.loads(printed) == {
        "script": ["crash", "timeout"],
        "lambda": [],
        "by name": [],
        "command": ["crash"],
        "broken command": ["crash"] * 6,
    }


def test_a_windows_path_keeps_its_backslashes():
    command = r'"C:\Program Files\R\Rscript.exe" code\adapter.R #1'
    words = [r"C:\Program Files\R\Rscript.exe", r"code\adapter.R", "#1"]
    assert split_command(command, "\\") == words
    assert split_command(r"run an\ adapter 'a b'", "/") == ["run", "an adapter", "a b"]


def test_a_host_with_many_open_files(tmp_path):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))
        for _ in range(1100):
            stack.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        assert grade(empirical, **ANY_ANSWER)
        assert grade(script(tmp_path, "pass"), **ANY_ANSWER)


def test_a_wrapped_answer_is_whole_before_a_hang_and_at_the_end(tmp_path):
    body = (
        "time.sleep(60 * (request == '2 1')); print(request, '= [1] 0.25 0.25');"
        "time.sleep(0.01); print('[3] 0.25 0.25'); continue"
    )
    report = grade(script(tmp_path, body), timeout=1, **ANY_ANSWER)
    assert causes(report) == {"2,1": "timeout"}
    assert [case.score.answer for case in report.cases[1:]] == ["uniform on 4"] * 10


def test_a_command_need_not_end_or_read_all_its_input(tmp_path):
    start = "print(sys.stdin.readline().strip(), '= 1'); time.sleep(60)"
    assert grade(script(tmp_path, "pass", start), up_to=1)
    many = [{"profile": [1] * n} for n in range(300, 600)]  # more than a pipe holds
    report = grade(script(tmp_path, "pass", "sys.exit('no licence')"), cases=many)
    assert (report.failed, starts(tmp_path)) == (300, 2)
