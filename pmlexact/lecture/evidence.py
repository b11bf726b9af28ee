"""Claims, the evidence computed for them, and the one rule that turns evidence into a verdict."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pmlexact.lecture.settings import Settings
from pmlexact.numbers import decimal

Verdict = Literal["holds", "holds_with_correction", "illustrated", "fails"]


@dataclass(frozen=True)
class Check:
    statement: str
    range: str
    counterexample: str | None
    as_written: bool = False
    """Whether this is the lecture's own wording, for which another check offers a repair."""

    @property
    def passed(self) -> bool:
        return self.counterexample is None

    @property
    def outcome(self) -> str:
        return "passed" if self.passed else "false as written" if self.as_written else "FAILED"


def check(
    statement: str, covered: str, counterexamples: Iterable[str], as_written: bool = False
) -> Check:
    """Search the range `covered` until the first counterexample."""
    return Check(statement, covered, next(iter(counterexamples), None), as_written)


@dataclass(frozen=True)
class Plot:
    """Curves of a table's columns against its first, which the report draws."""

    columns: Sequence[str]
    y_label: str
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    plot: Plot | None = None

    @property
    def cells(self) -> list[list[str]]:
        return [list(map(figure, row)) for row in self.rows]


@dataclass(frozen=True)
class Evidence:
    checks: Sequence[Check]
    tables: Sequence[Table] = ()
    observations: Sequence[str] = ()


@dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    examine: Callable[[Settings], Evidence]
    asymptotic: bool = False
    """Finite cases can only illustrate such a claim."""
    correction: str | None = None
    """The repaired statement, reported if the one as written has a counterexample."""
    slips: Sequence[str] = ()
    """Faults of wording in the lecture's text."""


@dataclass(frozen=True)
class Finding:
    claim: Claim
    evidence: Evidence

    @property
    def verdict(self) -> Verdict:
        failed = [each for each in self.evidence.checks if not each.passed]
        if not self.evidence.checks or not all(each.as_written for each in failed):
            return "fails"
        if self.claim.asymptotic:
            return "illustrated"
        return "holds_with_correction" if failed else "holds"

    @property
    def correction(self) -> str | None:
        refuted = any(each.as_written and not each.passed for each in self.evidence.checks)
        return self.claim.correction if refuted else None

    def to_json(self) -> dict[str, Any]:
        checks, tables = self.evidence.checks, self.evidence.tables
        return {
            "id": self.claim.id,
            "statement": self.claim.statement,
            "verdict": self.verdict,
            "correction": self.correction,
            "slips": list(self.claim.slips),
            "evidence": {
                "checks": [asdict(each) | {"passed": each.passed} for each in checks],
                "tables": [
                    {"title": table.title, "columns": list(table.columns), "rows": table.cells}
                    for table in tables
                ],
                "observations": list(self.evidence.observations),
            },
        }


def figure(value: Any) -> str:
    """A table cell: text as it is, and numbers to five digits, cut and not rounded."""
    if isinstance(value, str):
        return value
    if isinstance(value, int) and abs(value) < 10**12:
        return f"{value:,}"
    return decimal(value, 5)
