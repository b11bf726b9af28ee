"""The report on a run: as text, as JSON, and as a table in Jupyter."""

from collections import Counter
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any

from pmlexact.support.errors import InputError
from pmlexact.support.text import html_table
from pmlexact.testing.grader.results import Result
from pmlexact.testing.grader.scores import AnswerResult
from pmlexact.testing.grader.summary import HEADER, Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN = 10  # cases of each verdict and cause


class Report:
    """The results of a run: failures first and passes last, each group by the size of profile."""

    def __init__(self, results: Iterable[Result], criterion: str) -> None:
        self.cases = sorted(results, key=_order)
        self.criterion = criterion
        self.failures = [case for case in self.cases if case.verdict == "fail"]
        verdicts = Counter(case.verdict for case in self.cases)
        self.passed = sum(case.passed for case in self.cases)
        self.failed = verdicts["fail"]
        self.undecided, self.not_scored = verdicts["undecided"], verdicts["not_scored"]
        answers = [case for case in self.cases if isinstance(case, AnswerResult)]
        self.summary = Summary(answers) if answers else None
        """The worst and median scores; None for an evaluator."""

    def __bool__(self) -> bool:
        """Whether every case passed, so that `assert grade(...)` means what it says."""
        return self.passed == len(self.cases)

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "failed": self.failed,
            "undecided": self.undecided,
            "not_scored": self.not_scored,
            "criterion": self.criterion,
            "summary": self.summary and self.summary.to_json(),
            "cases": [case.to_json() for case in self.cases],
        }

    def plot(self) -> "Figure":
        """A matplotlib figure of the ratios and the nats lost, by n."""
        from pmlexact.testing.grader.plot import draw

        if self.summary is None:
            raise InputError("only the report on a PML solver has a plot")
        return draw(self.summary, f"{self.passed:,} of {len(self.cases):,} cases passed")

    def _news(self) -> tuple[list[Result], list[str]]:
        """The cases worth a line each, and a sentence on any that there is no room for."""
        # A crash or a hang is news even behind hundreds of small inaccuracies.
        seen: Counter[tuple[str, str | None]] = Counter()
        shown = []
        for case in self.cases:
            if not case.passed or case.verdict == "beats_best_known":
                seen[case.verdict, case.cause] += 1
                if seen[case.verdict, case.cause] <= SHOWN:
                    shown.append(case)
        hidden = seen.total() - len(shown)
        return shown, [f"... and {hidden} more; the JSON report has them all"] if hidden else []

    def _totals(self) -> list[str]:
        causes = Counter(case.cause for case in self.failures)
        listed = ", ".join(f"{count} {cause}" for cause, count in causes.items())
        beating = sum(case.verdict == "beats_best_known" for case in self.cases)
        counts = [
            f"{self.passed} passed" + (f" ({beating} beat the best known)" if beating else ""),
            f"{self.failed} failed" + (f" ({listed})" if listed else ""),
        ]
        others = {"undecided": self.undecided, "not scored": self.not_scored}
        counts += [f"{count} {name}" for name, count in others.items() if count]
        remarks = Counter(remark for case in self.cases for remark in case.remarks())
        return [
            f"{', '.join(counts)}; a pass needs {self.criterion}.",
            *(f"{count} of {len(self.cases)} {remark}." for remark, count in remarks.items()),
        ]

    def __repr__(self) -> str:
        shown, rest = self._news()
        news = [*map(str, shown[:1]), *(case.headline() for case in shown[1:]), *rest]
        paragraphs = [str(self.summary or ""), "\n".join(news), "\n".join(self._totals())]
        return "\n\n".join(filter(None, paragraphs))

    def _repr_html_(self) -> str:
        shown, rest = self._news()
        news = [(case.verdict.replace("_", " "), case.title, case.explanation) for case in shown]
        return "".join(
            [
                html_table(self.summary.rows(), HEADER) if self.summary else "",
                html_table(news, ("verdict", "case", "reason")) if news else "",
                f"<p>{'<br>'.join(map(escape, [*rest, *self._totals()]))}</p>",
            ]
        )


def _order(case: Result) -> tuple[Any, ...]:
    return case.passed, case.verdict != "fail", case.profile is None, case.profile or 0
