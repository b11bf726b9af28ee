import gc
import importlib
import math
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core import config

from pmlexact.support import compile_cache, compiling
from pmlexact.support.compile_inputs import Inputs

pytestmark = pytest.mark.skipif(config.DISABLE_JIT, reason="nothing is compiled")

HEAD = "from pmlexact.support.compiling import compiled, inner\n"
SOURCES = {
    "constants": """
from typing import NamedTuple
import numpy as np
OFFSET, TABLE = 10, np.array([100, 200])
class Pair(NamedTuple):
    first: int
    second: int
""",
    "callee": HEAD
    + """
import constants
from constants import TABLE
@inner
def helper(x, factor=1):
    return factor * x + constants.OFFSET + TABLE[0]
""",
    "caller": HEAD
    + """
import callee
@compiled
def entry(pair):
    return callee.helper(pair.first) + 1000
""",
}
RESULT = 1111


class Project:
    """Three small modules. `run` imports them afresh, so that only the disk remembers them."""

    def __init__(self, folder):
        self.folder = folder
        for name, source in SOURCES.items():
            (folder / f"{name}.py").write_text(source)

    def load(self):
        for name in SOURCES:
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        self.entry = importlib.import_module("caller").entry
        self.pair = sys.modules["constants"].Pair(1, 2)

    def run(self):
        """The result, and whether it took compiling."""
        self.load()
        return self.entry(self.pair), bool(self.entry._cache_misses)

    def edit(self, name, old, new):
        assert old in SOURCES[name]
        (self.folder / f"{name}.py").write_text(SOURCES[name].replace(old, new))

    def files(self):
        return sorted(self.folder.rglob(f"*{compile_cache.SUFFIX}"))

    def start(self, **environment):
        script = "import caller, constants; print(caller.entry(constants.Pair(1, 2)))"
        return subprocess.Popen(
            [sys.executable, "-B", "-c", script],
            cwd=self.folder,
            env=os.environ | {"NUMBA_CACHE_DIR": str(self.folder / "cache")} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(Inputs, "changed_while_running", False)
    monkeypatch.setattr(compile_cache.CodeCache, "_folders", lambda _: [tmp_path / "cache"])
    yield Project(tmp_path)
    for name in SOURCES:
        sys.modules.pop(name, None)


def test_only_the_entry_is_cached(project):
    assert [project.run(), project.run()] == [(RESULT, True), (RESULT, False)]
    assert [file.name.split("-")[0] for file in project.files()] == ["caller.entry"]
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("module", "old", "new", "result"),
    [
        ("caller", "1000", "2000", 2111),
        ("callee", "x + constants", "x - constants", 1091),
        ("callee", "factor=1", "factor=2", 1112),
        ("constants", "= 10,", "= 20,", 1121),
        ("constants", "[100,", "[300,", 1311),
        ("constants", "first: int\n    second", "second: int\n    first", 1112),
    ],
)
def test_no_edit_is_hidden_by_the_cache(project, module, old, new, result):
    project.run()
    project.edit(module, old, new)
    assert project.run() == (result, True)
    assert len(project.files()) == 1


def test_the_digest_covers_the_compiler_but_no_unused_code(project, monkeypatch):
    project.run()
    project.edit("callee", "@inner", "UNUSED = 1\n@inner")
    assert project.run() == (RESULT, False)
    monkeypatch.setattr(compile_cache, "_OWN_SOURCE", "edited")
    assert project.run() == (RESULT, True)


def test_code_that_may_mix_old_and_patched_constants_is_not_saved(project):
    project.run()
    sys.modules["constants"].OFFSET = 20
    project.entry(project.pair._replace(first=1.0))
    assert len(project.files()) == 1


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda content: content[:-99], lambda _: b"junk" * 99, flip_a_bit]
)
def test_a_damaged_file_is_replaced(project, damage):
    project.run()
    [file] = project.files()
    file.write_bytes(damage(file.read_bytes()))
    assert [project.run(), project.run()] == [(RESULT, True), (RESULT, False)]


def test_an_unusable_folder_is_passed_over(project, monkeypatch):
    folders = [project.folder / "caller.py" / "not a folder"]
    monkeypatch.setattr(compile_cache.CodeCache, "_folders", lambda _: folders)
    assert [project.run(), project.run()] == [(RESULT, True), (RESULT, True)]
    folders.append(project.folder / "cache")
    assert [project.run(), project.run()] == [(RESULT, True), (RESULT, False)]


def test_threads_compile_once_and_the_time_is_given_back_once(project, monkeypatch):
    discounts = []
    monkeypatch.setattr(compiling, "discount_compiling", discounts.append)
    project.load()
    started = time.monotonic()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(project.entry, [project.pair] * 4)) == {RESULT}
    assert 0 < sum(discounts) <= time.monotonic() - started
    assert project.entry._cache_misses.total() == 1


def test_processes_share_a_cache_and_announce_only_real_compiling(project):
    cold = [process.communicate() for process in [project.start(), project.start()]]
    assert {output for output, _ in cold} == {f"{RESULT}\n"}
    assert {notice for _, notice in cold} - {""} == {compiling.NOTICE + "\n"}
    assert project.start().communicate() == (f"{RESULT}\n", "")


def test_everything_runs_with_the_compiler_off(project):
    assert project.start(NUMBA_DISABLE_JIT="1").communicate() == (f"{RESULT}\n", "")
    assert not project.files()


@compiling.inner
def _multiply_add(a, b, c):
    return a * b + c


@compiling.compiled
def _arithmetic(a, b, c):
    return _multiply_add(a, b, c), (a + 1e300) - 1e300, a / (b - b)


def test_arithmetic_is_not_fused_or_reordered_and_division_does_not_raise():
    assert _arithmetic(1 + 2.0**-30, 1 - 2.0**-30, -1.0) == (0.0, 0.0, math.inf)


def test_python_may_call_an_inner_function():
    assert _multiply_add(2, 3, c=4) == 10


@compiling.compiled
def _wait_for(flags, seen):
    for _ in range(10**10):
        seen[0] = 1  # which may be flags[0] for all LLVM knows, so that is read each time
        if flags[0]:
            return True
    return False


def test_other_threads_run_beside_compiled_code():
    flags, seen = np.zeros(1, np.int64), np.zeros(1, np.int64)

    def answer():
        while not seen[0]:
            time.sleep(0.001)
        flags[0] = 1

    threading.Thread(target=answer, daemon=True).start()
    assert _wait_for(flags, seen)


class _Arrays(NamedTuple):
    values: np.ndarray
    rows: np.ndarray


@compiling.inner
def _only_borrows(arrays):
    for i, row in enumerate(arrays.rows):
        arrays.values[i] += row[0]


@compiling.inner
def _returns_a_view(arrays):
    return arrays.rows[0]


@compiling.inner
def _makes_arrays(arrays, kept):
    kept.append(arrays.values)
    return (arrays.values * 2)[0] + arrays.values[np.zeros(1, np.int64)][0]


@compiling.compiled
def _owner():
    arrays = _Arrays(np.zeros(2), np.full((2, 2), 3.0))
    kept = [_returns_a_view(arrays)]
    _only_borrows(arrays)
    return _makes_arrays(arrays, kept), kept[0], kept[1]


def test_references_are_counted_wherever_a_function_may_own_an_array():
    total, view, kept = _owner()
    assert (total, list(view), list(kept)) == (9, [3, 3], [3, 3])
    assert view.base.refcount == kept.base.refcount == 1

    def counts(function, *arguments):
        kinds = tuple(map(numba.typeof, arguments))
        function.compile(kinds)  # a cached caller has not done so
        result = function.overloads[kinds]
        return "NRT_incref" in str(result.library.get_function(result.fndesc.mangled_name))

    arrays = _Arrays(np.zeros(2), np.zeros((2, 2)))
    assert counts(_returns_a_view, arrays) and not counts(_only_borrows, arrays)
