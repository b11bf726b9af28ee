"""Whole-process times of `grade` and `vectors`, against their budgets."""

from tests.benchmarks.bench_cli import report_times

REPEATS = 2
IMPLEMENTATIONS = """
import numpy as np

def empirical(counts):
    return np.array(counts) / sum(counts)

def all_different(counts):
    atoms = np.array(counts) * np.random.default_rng(0).uniform(0.9, 1.1, len(counts))
    return atoms / atoms.sum()
"""
# Arguments, exit status, and the budget in seconds.
CASES = [
    ("vectors -o small.json", 0, 2),
    ("grade small.json", 0, 2),
    ("grade --python mine:empirical", 1, 3),
    ("vectors --large -o large.json", 0, 5),
    ("grade large.json", 0, 60),
    ("grade --large --python mine:empirical", 1, 60),
    ("grade --large --python mine:all_different", 1, 60),
    ("grade --families --python mine:empirical", 1, 15),
]


def write_implementations(folder):
    (folder / "mine.py").write_text(IMPLEMENTATIONS)


def main():
    report_times(CASES, REPEATS, write_implementations)


if __name__ == "__main__":
    main()
