"""Claims, and the evidence computed for them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pmlexact.lecture.settings import Settings
from pmlexact.results.table import Table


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
class Evidence:
    checks: Sequence[Check]
    tables: Sequence[Table] = ()
    observations: Sequence[str] = ()


@dataclass(frozen=True)
class Claim:
    id: str
    title: str
    statement: str
    examine: Callable[[Settings], Evidence]
    asymptotic: bool = False
    """Finite cases can only illustrate such a claim."""
    correction: str | None = None
    """The repaired statement, reported if the one as written has a counterexample."""
    slips: Sequence[str] = ()
    """Faults of wording in the lecture's text."""
    terms: Sequence[tuple[str, str]] = ()
    """Each word that the evidence uses in a special sense, and what it means."""
