"""The worst and the median score, overall and for each sample size."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

from pmlexact.support.text import text_table
from pmlexact.testing.grader.scores import AnswerResult, json_value, nats_text, ratio_text

HEADER = ("n", "cases", "passed", "worst ratio", "median ratio", "worst nats", "median nats")
MAX_ROWS = 20


class Standing:
    """How a group of cases fared. The figures are None if none of them has a decided score."""

    def __init__(self, cases: Sequence[AnswerResult]) -> None:
        self.cases = len(cases)
        self.passed = sum(case.passed for case in cases)
        self.scores = [case.score for case in cases if case.score and case.verdict != "undecided"]
        ratios, nats = [s.ratio for s in self.scores], [s.nats_lost for s in self.scores]
        self.worst_ratio, self.worst_nats_lost = min(ratios, default=None), max(nats, default=None)
        self.median_ratio = median(ratios) if ratios else None
        self.median_nats_lost = median(nats) if nats else None

    def to_json(self) -> dict[str, Any]:
        figures = ("worst_ratio", "median_ratio", "worst_nats_lost", "median_nats_lost")
        counts = {"cases": self.cases, "passed": self.passed, "scored": len(self.scores)}
        return counts | {name: json_value(getattr(self, name)) for name in figures}

    def cells(self) -> list[str]:
        counts = [f"{self.cases:,}", f"{self.passed:,}"]
        if self.worst_nats_lost is None or self.median_nats_lost is None:
            return [*counts, *"----"]
        # In nats, since a ratio may be far below the smallest double.
        nats = sorted(max(score.nats_lost, 0) for score in self.scores)
        lower, upper = nats[(len(nats) - 1) // 2], nats[len(nats) // 2]
        of_median_ratio = lower
        if lower < upper:
            of_median_ratio -= math.log1p(math.expm1(lower - upper) / 2)
        return [
            *counts,
            ratio_text(nats[-1]),
            ratio_text(of_median_ratio),
            nats_text(self.worst_nats_lost),
            nats_text(self.median_nats_lost),
        ]


class Summary:
    """The standing of all the cases, and of those of each n."""

    def __init__(self, cases: Sequence[AnswerResult]) -> None:
        self._cases_of: dict[int, list[AnswerResult]] = defaultdict(list)
        for case in cases:
            if case.profile is not None:
                self._cases_of[case.profile.n].append(case)
        self.overall = Standing(cases)
        self.by_n = {n: Standing(self._cases_of[n]) for n in sorted(self._cases_of)}

    def to_json(self) -> dict[str, Any]:
        by_n = [{"n": n, **standing.to_json()} for n, standing in self.by_n.items()]
        return self.overall.to_json() | {"by_n": by_n}

    def rows(self) -> list[list[str]]:
        """Under `HEADER`. Neighbouring sizes share a row if there are many."""
        sizes, rows = list(self.by_n), []
        step = max(1, math.ceil(len(sizes) / MAX_ROWS))
        for start in range(0, len(sizes), step):
            group = sizes[start : start + step]
            label = f"{group[0]:,}" if len(group) == 1 else f"{group[0]:,}-{group[-1]:,}"
            standing = Standing([case for n in group for case in self._cases_of[n]])
            rows.append([label, *standing.cells()])
        return rows if len(rows) == 1 else [*rows, ["all", *self.overall.cells()]]

    def __repr__(self) -> str:
        return text_table(self.rows(), HEADER)
