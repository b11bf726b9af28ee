import os
import subprocess
import sys

from pmlexact.core.compiling import NOTICE

SCRIPT = """
from numba import njit
from pmlexact.core.compiling import announce_compiling
from pmlexact.proof.kernel.rounding import down, up

announce_compiling()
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
