"""Verdicts, and the report that collects them."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from pmlexact.core.profile import Profile

Verdict = Literal["pass", "fail", "matches_best_known", "beats_best_known"]
Cause = Literal["inaccurate", "invalid", "crash", "timeout"]
SHOWN = 10


@dataclass(frozen=True)
class Failure:
    """Why a case has no answer that could be scored."""

    cause: Cause
    reason: str


class NotStarted(Failure):
    """The program never came to its first request, so asking again would not help."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict on one case. `cause` is None unless it failed."""

    profile: Profile
    verdict: Verdict
    reason: str
    cause: Cause | None = None

    @property
    def passed(self) -> bool:
        return self.verdict != "fail"

    @property
    def title(self) -> str:
        return str(self.profile)

    def details(self) -> list[tuple[str, str]]:
        """Labelled lines that explain the verdict."""
        return []

    def remarks(self) -> list[str]:
        """Predicates, such as "renormalised", whose cases the report counts."""
        return []

    def to_json(self) -> dict[str, Any]:
        return {
            "profile": list(self.profile.counts),
            "verdict": self.verdict,
            "cause": self.cause,
            "reason": self.reason,
        }

    def headline(self) -> str:
        label = self.verdict.replace("_", " ").upper()
        cause = "" if self.cause in (None, "inaccurate") else f"{self.cause}: "
        return f"{label} {self.title}: {cause}{self.reason}"

    def __str__(self) -> str:
        return "\n".join([self.headline(), *(f"  {key:<10}{text}" for key, text in self.details())])


class Report:
    """The results of a run: failures first, and in each group the smallest profile first."""

    def __init__(self, results: Iterable[Result], criterion: str) -> None:
        self.cases = sorted(results, key=lambda case: (case.passed, case.profile))
        self.failures = [case for case in self.cases if not case.passed]
        self.failed = len(self.failures)
        self.passed = len(self.cases) - self.failed
        self.criterion = criterion

    def __bool__(self) -> bool:
        """Whether every case passed, so that `assert grade(...)` means what it says."""
        return not self.failed

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "failed": self.failed,
            "criterion": self.criterion,
            "cases": [case.to_json() for case in self.cases],
        }

    def __repr__(self) -> str:
        lines = [str(case) for case in self.failures[:1]]
        # A crash or a hang is news even behind hundreds of small inaccuracies.
        room: Counter[Cause | None] = Counter(case.cause for case in self.failures[:1])
        for case in self.failures[1:]:
            room[case.cause] += 1
            if room[case.cause] <= SHOWN:
                lines.append(case.headline())
        if hidden := self.failed - len(lines):
            lines.append(f"... and {hidden} more failures; the JSON report has them all")
        lines += [str(case) for case in self.cases if case.verdict == "beats_best_known"]
        causes = ", ".join(f"{count} {cause}" for cause, count in room.items())
        failed = f"{self.failed} failed" + f" ({causes})" * bool(causes)
        lines += [""] * bool(lines)
        lines.append(f"{self.passed} passed, {failed}; a pass needs {self.criterion}.")
        remarks = Counter(remark for case in self.cases for remark in case.remarks())
        lines += [f"{count} of {len(self.cases)} {remark}." for remark, count in remarks.items()]
        return "\n".join(lines)


def excerpt(text: str, length: int = 300) -> str:
    """Foreign text as one short line, with no control characters to reach a terminal."""
    line = " ".join(text[: 4 * length].split())
    line = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)
    return line if len(line) <= length else f"{line[:length]}..."
