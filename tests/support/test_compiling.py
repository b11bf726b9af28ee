import os
import subprocess
import sys

from pmlexact.support.compiling import NOTICE

SCRIPT = """
from numba import njit
from pmlexact.proof.kernel.rounding import down, up

njit(lambda: 1)()  # a user's own function is not announced
up(1.0), down(1.0)
"""


def test_compiling_is_announced_once_and_only_with_a_cold_cache(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    cold, warm = (
        subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True)
        for _ in range(2)
    )
    assert (cold.stderr.decode().splitlines(), warm.stderr) == ([NOTICE], b"")


def test_an_edit_to_a_callee_in_another_file_is_not_hidden_by_the_cache(tmp_path):
    start = "from pmlexact.support.compiling import compiled\n"
    caller = "from callee import inner\n@compiled\ndef outer(): return inner()\n"
    (tmp_path / "caller.py").write_text(start + caller)
    command = [sys.executable, "-B", "-c", "import caller; print(caller.outer())"]
    for value in (1, 2):
        (tmp_path / "callee.py").write_text(f"{start}@compiled\ndef inner(): return {value}\n")
        assert subprocess.check_output(command, cwd=tmp_path, text=True) == f"{value}\n"
