"""A claim with its evidence, and the one rule that turns evidence into a verdict."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from pmlexact.lecture import report
from pmlexact.lecture.evidence import Claim, Evidence
from pmlexact.lecture.typeset import as_label
from pmlexact.results.table import plot_tables
from pmlexact.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Verdict = Literal["holds", "holds_with_correction", "illustrated", "fails"]


@dataclass(frozen=True, repr=False)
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
            "title": self.claim.title,
            "statement": self.claim.statement,
            "verdict": self.verdict,
            "correction": self.correction,
            "slips": list(self.claim.slips),
            "terms": [{"term": term, "meaning": meaning} for term, meaning in self.claim.terms],
            "evidence": {
                "checks": [asdict(each) | {"passed": each.passed} for each in checks],
                "tables": [
                    {
                        "title": table.title,
                        "note": table.note,
                        "columns": list(table.columns),
                        "rows": table.cells,
                    }
                    for table in tables
                ],
                "observations": list(self.evidence.observations),
            },
        }

    def plot(self) -> "Figure":
        """The tables that have curves, in a matplotlib figure."""
        tables = [table for table in self.evidence.tables if table.curves]
        if not tables:
            raise InputError(f"the claim {self.claim.id} has nothing to plot")
        return plot_tables(tables, as_label)

    def __repr__(self) -> str:
        return f"<claim {self.claim.id}: {self.verdict}>"

    def _repr_html_(self) -> str:
        return report.for_notebook(report.section(self, with_plots=False))


class Findings(list[Finding]):
    """A list of findings, which Jupyter shows as a table of verdicts."""

    def _repr_html_(self) -> str:
        return report.for_notebook(report.summary(self))
