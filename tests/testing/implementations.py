"""Implementations to grade, and ways to look at a report."""

from pathlib import Path

import psutil

DOCS = Path(__file__).parents[2] / "docs"


def empirical(counts, max_support=None):
    return [count / sum(counts) for count in counts]


def causes(report):
    """The cause of each failure, by profile."""
    return {str(case.profile): case.cause for case in report.failures}


def survivors(path):
    """The processes still alive among those whose ids the file lists."""
    ids = [int(word) for word in path.read_text().split()]
    assert ids
    return [pid for pid in ids if psutil.pid_exists(pid)]


def documented(page, opening):
    """The lines of a page that follow `opening`, up to the next command or the block's end."""
    rest = (DOCS / page).read_text(encoding="utf-8").partition(f"{opening}\n")[2]
    assert rest
    return rest.partition("```")[0].partition("\n$ ")[0].rstrip("\n") + "\n"
