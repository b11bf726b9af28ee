"""Whole-process times of small commands, large files and refusals, against their budgets."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pmlexact.cli.output import table

REPEATS = 5
# Arguments, exit status, and the budget in seconds.
CASES = [
    ("--help", 0, 1),
    ("prob 3,2,1^5 --dist 1/2,1/16*8", 0, 1),
    ("poly 3,2,1 --support 5", 0, 1),
    ("solve --sequence abac", 0, 1),
    ("solve 4,2,1^8", 0, 1),
    ("solve 10,3,1 --json", 0, 1),
    ("solve 4,2,1 --plot plot.png", 0, 2),
    ("prob --sample coin.txt --dist 1/2*2", 0, 2),
    ("solve 1000000000,1", 2, 2),
    ("poly 5,4,3,2,1 --support 70", 2, 2),
    ("solve --counts book.csv", 2, 2),
    ("solve --sample book.txt", 2, 2),
]


def write_files(folder):
    generator = random.Random(1)
    counts = {f"word{rank}": 1 + 80_000 // rank for rank in range(1, 30_001)}
    words = generator.choices(list(counts), list(counts.values()), k=10**6)
    (folder / "book.csv").write_text("".join(f"{word},{n}\n" for word, n in counts.items()))
    (folder / "book.txt").write_text("\n".join(words))
    (folder / "coin.txt").write_text("\n".join(generator.choices("HT", k=10**6)))


def seconds(arguments, status, folder):
    started = time.perf_counter()
    command = [sys.executable, "-m", "pmlexact", *arguments.split()]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return time.perf_counter() - started


def report_times(cases, repeats, prepare):
    """Runs each case in a folder that `prepare` has filled, and prints its best time."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder))
        for arguments, status, budget in cases:
            best = min(seconds(arguments, status, folder) for _ in range(repeats))
            rows.append((arguments, f"{best:.2f}", budget, "ok" if best < budget else "too slow"))
    print(table(rows, header=("pmlexact ...", "seconds", "budget", "")))


def main():
    report_times(CASES, REPEATS, write_files)


if __name__ == "__main__":
    main()
