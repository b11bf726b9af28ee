"""What is reported about one PML answer. The floats here decide nothing."""

import math
import sys
from dataclasses import dataclass
from typing import Any

from pmlexact.numbers import abridged, decimal, json_count, number_json
from pmlexact.results.solution import Solution
from pmlexact.support.stopping import Stopped
from pmlexact.testing.grader.results import Result
from pmlexact.testing.vectors.cases import MAX_SMALL_N

LEVELS_SHOWN = 6
_LEVEL_DIGITS = 6
_SMALLEST_DOUBLE_IN_NATS = -math.log(sys.float_info.min)
_WIDE_NATS = 1e-3  # bounds further apart than this are both shown


@dataclass(frozen=True)
class Score:
    """How an answer compares with the best distribution known."""

    ratio: float
    """The likelihood over the optimum's; the top of `ratio_interval` if that is not one point."""
    ratio_interval: tuple[float, float]
    ratio_to_best_known: float
    nats_lost: float
    """The least that is lost against the best known; if negative, the least that is gained."""
    nats_lost_interval: tuple[float, float]
    sorted_l1: float
    support: int | float
    total: float
    renormalised: bool
    answer: str

    @property
    def is_only_bounded(self) -> bool:
        """Whether the likelihood is known only between bounds that are visibly apart."""
        least, most = self.nats_lost_interval
        return most - least > _WIDE_NATS


@dataclass(frozen=True, kw_only=True)
class AnswerResult(Result):
    """The verdict on a distribution. `score` is None if no answer could be scored."""

    optimum: Solution | None = None
    """None if the question is past a limit."""
    score: Score | None = None
    name: str | None = None
    """That of a shipped large sample."""

    @property
    def ratio(self) -> float | None:
        return self.score.ratio if self.score else None

    @property
    def title(self) -> str:
        limit = self.optimum and self.optimum.max_support
        title = self.name or super().title
        return title if limit is None else f"{title} on at most {limit} symbols"

    def details(self) -> list[tuple[str, str]]:
        if self.optimum is None:
            return []
        best, score = self.optimum.distribution, self.score
        label = "optimum" if self.optimum.status == "proven" else "known"
        probability = decimal(self.optimum.value, 10)
        lines = [(label, f"{_described(self.optimum)}; probability {probability}")]
        if score:
            total = "within 1e-15 of 1" if score.total == 1 else f"of {score.total!r}"
            note = f" (renormalised from a sum {total})" if score.renormalised else ""
            supports = f"support {score.support} against {best.support_size()}"
            lines.insert(0, ("answer", score.answer + note))
            lines.append(("distance", f"sorted L1 {score.sorted_l1:.4g}; {supports}"))
        return lines

    def remarks(self) -> list[str]:
        optimum, score = self.optimum, self.score
        holds = {
            "had no proven optimum": optimum and optimum.status != "proven",
            "were solved only until the time limit": (
                optimum and optimum.stopped == Stopped.TIME_LIMIT
            ),
            "scored after renormalising": score and score.renormalised,
            "scored by bounds, and may lose more than is shown": score and score.is_only_bounded,
        }
        return [remark for remark, is_so in holds.items() if is_so]

    def to_json(self) -> dict[str, Any]:
        optimum = self.optimum
        score = vars(self.score) if self.score else dict.fromkeys(Score.__annotations__)
        figures = {
            "max_support": optimum and optimum.max_support,
            "status": optimum and optimum.status,
            **score,
            "optimum_support": optimum and optimum.distribution.support_size(),
        }
        better = None
        if optimum and self.verdict == "fail":
            better = {
                "description": _described(optimum),
                "probability": number_json(optimum.value),
                **optimum.distribution.to_json(),
            }
        document = {key: json_value(value) for key, value in figures.items()}
        return super().to_json() | {"name": self.name, **document, "better": better}


def _described(optimum: Solution) -> str:
    """The exact fractions of a large sample's levels are too long to read."""
    best = optimum.distribution
    if optimum.profile.n <= MAX_SMALL_N or len(best.levels) <= 1:
        return str(best)
    rows = best.rows(lambda probability: abridged(probability, _LEVEL_DIGITS), LEVELS_SHOWN)
    return ", ".join(map(" ".join, rows))


def json_value(value: Any) -> Any:
    """A figure in a form that every JSON reader keeps."""
    if isinstance(value, tuple):
        return list(map(json_value, value))
    if isinstance(value, int):
        return json_count(value)
    return {"infinite": True} if value == math.inf else value


def ratio_text(nats_lost: float) -> str:
    """The ratio that loses so many nats: four digits, or enough to show two of 1 - ratio."""
    if _SMALLEST_DOUBLE_IN_NATS < nats_lost < math.inf:
        exponent, fraction = divmod(-nats_lost / math.log(10), 1)
        return f"{10**fraction:.4g}e{exponent:.0f}"
    ratio = math.exp(-max(nats_lost, 0))
    digits = 4 if ratio >= 1 else max(4, 1 - math.floor(math.log10(1 - ratio)))
    return f"{ratio:.{digits}g}"


def nats_text(nats: float) -> str:
    """Four digits, or for a large loss one decimal place."""
    return f"{nats:,.1f}" if abs(nats) >= 100 else f"{nats:.4g}"
