"""The verdict on one case."""

from dataclasses import dataclass
from typing import Any, Literal

from pmlexact.core.profile import Profile
from pmlexact.testing.grader.replies import Cause, Failure

Verdict = Literal[
    "pass", "fail", "matches_best_known", "beats_best_known", "undecided", "not_scored"
]
PASSING = ("pass", "matches_best_known", "beats_best_known")
_LONGEST_TITLE = 40


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict on one case. `cause` is None unless it failed."""

    profile: Profile | None
    """None if the profile itself is past a limit."""
    verdict: Verdict
    reason: str
    cause: Cause | None = None
    line: int | None = None
    """Where the case stands in a file of JSON Lines."""

    @property
    def passed(self) -> bool:
        return self.verdict in PASSING

    @property
    def title(self) -> str:
        text = "a case" if self.profile is None else str(self.profile)
        if self.profile is None or len(text) <= _LONGEST_TITLE:
            return text
        return f"{text[:_LONGEST_TITLE].rpartition(',')[0]},... (n = {self.profile.n:,})"

    @property
    def explanation(self) -> str:
        return self.reason if self.cause in (None, "inaccurate") else f"{self.cause}: {self.reason}"

    def details(self) -> list[tuple[str, str]]:
        """Labelled lines that explain the verdict."""
        return []

    def remarks(self) -> list[str]:
        """Predicates, such as "renormalised", whose cases the report counts."""
        return []

    def to_json(self) -> dict[str, Any]:
        return {
            "profile": None if self.profile is None else list(self.profile.counts),
            "line": self.line,
            "verdict": self.verdict,
            "cause": self.cause,
            "reason": self.reason,
        }

    def headline(self) -> str:
        return f"{self.verdict.replace('_', ' ').upper()} {self.title}: {self.explanation}"

    def __str__(self) -> str:
        return "\n".join([self.headline(), *(f"  {key:<10}{text}" for key, text in self.details())])


def without_answer(failure: Failure) -> dict[str, Any]:
    """The fields of a result whose answer is missing, unusable or past a limit."""
    if failure.cause == "limit":
        return {"verdict": "not_scored", "reason": failure.reason}
    return {"verdict": "fail", "cause": failure.cause, "reason": failure.reason}
