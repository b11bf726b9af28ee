"""`pmlexact atlas`, with real processes that are killed, and a real cluster on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from pmlexact.atlas.archive import FILE_NAME
from pmlexact.atlas.saved import SAVED_FOLDER
from tests.atlas.samples import write_sample
from tests.cli.running import refusal, run, run_json

UP_TO = 8
PATIENCE = 600  # seconds; the first run compiles


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    report = run_json("atlas", "build", "--up-to", UP_TO, "-o", folder, "--jobs", 1)
    return (folder / FILE_NAME).read_bytes(), report["searches"]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def saved(folder):
    return list((folder / SAVED_FOLDER).glob("*.json"))


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def build_under_way(folder, *options):
    """A build in its own process group, once it has finished a few profiles."""
    command = ["atlas", "build", "--up-to", str(UP_TO), "-o", folder, "--json", *options]
    with psutil.Popen(
        [sys.executable, "-m", "pmlexact", *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            wait_until(lambda: len(saved(folder)) >= 3 or process.poll() is not None)
            assert process.poll() is None, process.stderr.read()
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def assert_finishes(process, folder, undisturbed):
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    assert ((folder / FILE_NAME).read_bytes(), json.loads(output)["searches"]) == undisturbed


def test_build_then_verify_and_show(tmp_path):
    folder = tmp_path / "new" / "atlas"
    result = run("atlas", "build", "--up-to", 3, "-o", folder, "--jobs", 1)
    assert result.stdout == f"Wrote {folder / FILE_NAME}: 15 certificates, 15 proven\n"
    assert run_json("verify", "--up-to", 3, "--atlas", folder)["proven"] == 15
    assert "| `2,1` | uniform on 2 | 3/4 | 1 |" in run("atlas", "table", "--atlas", folder).stdout
    assert len(run_json("atlas", "table", "--atlas", folder)["cases"]) == 15


def test_a_short_time_limit_leaves_named_gaps(tmp_path):
    arguments = "--up-to", 5, "-o", tmp_path, "--jobs", 1, "--time-limit", 1e-9
    report = run_json("atlas", "build", *arguments)
    assert report["unproved"]
    replay = run_json("verify", "--up-to", 5, "--atlas", tmp_path)
    assert (replay["proven"], replay["unproved"]) == (report["proven"], len(report["unproved"]))
    assert run_json("atlas", "build", *arguments, "--assemble") == report | {"searches": 0}


def test_refusals(tmp_path):
    sample = write_sample(tmp_path, 4)
    assert "smaller" in refusal("atlas", "build", "--up-to", 3, "-o", sample)
    assert "is a file" in refusal("atlas", "build", "-o", sample / FILE_NAME)
    assert "Not a directory" in refusal("atlas", "build", "-o", sample / FILE_NAME / "inside")
    assert "range" in refusal("atlas", "build", "--up-to", 33, "-o", sample)
    assert "No such file" in refusal("atlas", "table", "--atlas", tmp_path / "nothing")


def test_a_cluster_needs_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with socket.create_server(("127.0.0.1", 0)) as ours:
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        arguments = "atlas", "build", "--up-to", 2, "-o", tmp_path, "--scheduler", address
        assert "pmlexact[cluster]" in refusal(*arguments)
        assert "--jobs" in refusal(*arguments, "--jobs", 2)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_stopped_build_leaves_no_process_and_resumes(tmp_path, undisturbed, how):
    before = (write_sample(tmp_path, 3) / FILE_NAME).read_bytes()
    with build_under_way(tmp_path, "--jobs", "2") as process:
        children = process.children(recursive=True)
        assert len(children) >= 2
        if how == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == {"kill": -signal.SIGKILL, "ctrl-c": 130}[how]
        assert "Traceback" not in errors
        wait_until(lambda: all(map(ended, children)))
    assert (tmp_path / FILE_NAME).read_bytes() == before
    done = sum(len(json.loads(path.read_text())["cases"]) for path in saved(tmp_path))
    report = run_json("atlas", "build", "--up-to", UP_TO, "-o", tmp_path, "--jobs", 1)
    assert ((tmp_path / FILE_NAME).read_bytes(), report["searches"] + done) == undisturbed


@pytest.mark.slow
def test_a_lost_local_worker_loses_nothing(tmp_path, undisturbed):
    with build_under_way(tmp_path, "--jobs", "2") as process:
        process.children(recursive=True)[-1].kill()
        assert_finishes(process, tmp_path, undisturbed)


@pytest.mark.slow
def test_a_lost_cluster_worker_loses_nothing(tmp_path, undisturbed):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path / "dask"),
        ) as cluster,
        build_under_way(tmp_path, "--scheduler", cluster.scheduler_address) as process,
    ):
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert_finishes(process, tmp_path, undisturbed)


@pytest.mark.slow
def test_a_scheduler_that_is_not_there(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("pmlexact.atlas.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # reserved, and not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        message = refusal("atlas", "build", "--up-to", 2, "-o", tmp_path, "--scheduler", address)
    assert "cannot reach a Dask scheduler" in message
    message = refusal("atlas", "build", "--up-to", 2, "-o", tmp_path, "--scheduler", address + "x")
    assert "cannot reach a Dask scheduler" in message


@pytest.mark.slow
def test_only_the_workers_of_a_cluster_need_pmlexact(tmp_path):
    distributed = pytest.importorskip("distributed")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        port = ours.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    hidden = "import sys; sys.modules['pmlexact'] = None"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    verify = "verify", "--up-to", 4, "--scheduler", address

    @contextmanager
    def dask(*arguments):
        with subprocess.Popen([sys.executable, "-m", "dask", *arguments, *local]) as process:
            try:
                yield
            finally:
                process.kill()

    worker = "worker", address, "--no-nanny", "--local-directory", str(tmp_path)
    with (
        dask("scheduler", "--port", str(port), "--preload", hidden),
        distributed.Client(address, timeout=PATIENCE, set_as_default=False) as client,
    ):
        with dask(*worker, "--preload", hidden):
            assert "cannot import pmlexact" in refusal(*verify)
        wait_until(lambda: not client.nthreads())
        with dask(*worker):
            assert run_json(*verify) == run_json("verify", "--up-to", 4)
            (tmp_path / "broken").write_text("{}")
            assert "broken: " in refusal("verify", tmp_path / "broken", "--scheduler", address)
            client.run(exec, "import pmlexact; pmlexact.__version__ = '0'")
            assert "has pmlexact 0; install" in refusal(*verify)
