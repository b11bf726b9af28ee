"""Scores one answer by its likelihood. Every verdict is decided on balls or exact numbers."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.numbers import (
    decimal,
    enclose,
    json_count,
    number_json,
    shown,
    to_rational,
    working_precision,
)
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.testing.answer import Answer
from pmlexact.testing.likelihood import BITS, Likelihood
from pmlexact.testing.report import Failure, Result, Verdict

TOLERANCE = 1e-6
SUM_SLACK = fmpq(1, 1000)
DOUBLE_SLACK = fmpq(1, 10**12)
LEVELS_SHOWN = 6


@dataclass(frozen=True)
class Score:
    """How an answer compares with the best distribution known. These floats decide nothing."""

    ratio: float
    """The likelihood over the optimum's; the top of `ratio_interval` if that is not proved."""
    ratio_interval: tuple[float, float]
    ratio_to_best_known: float
    nats_lost: float
    sorted_l1: float
    support: int | float
    total: float
    renormalised: bool
    answer: str


@dataclass(frozen=True, kw_only=True)
class AnswerResult(Result):
    """The verdict on a distribution. `score` is None if there was no valid answer."""

    optimum: Solution
    score: Score | None = None

    @property
    def ratio(self) -> float | None:
        return self.score.ratio if self.score else None

    @property
    def title(self) -> str:
        limit = self.optimum.max_support
        return str(self.profile) + f" on at most {limit} symbols" * (limit is not None)

    def details(self) -> list[tuple[str, str]]:
        best, score = self.optimum.distribution, self.score
        label = "optimum" if self.optimum.status == "proven" else "known"
        lines = [(label, f"{best}; probability {decimal(self.optimum.value, 10)}")]
        if score:
            total = "within 1e-15 of 1" if score.total == 1 else f"of {score.total!r}"
            note = f" (renormalised from a sum {total})" * score.renormalised
            supports = f"support {score.support} against {best.support_size()}"
            lines.insert(0, ("answer", score.answer + note))
            lines.append(("distance", f"sorted L1 {score.sorted_l1:.4g}; {supports}"))
        return lines

    def remarks(self) -> list[str]:
        remarks = ["had no proven optimum"] * (self.optimum.status != "proven")
        return remarks + ["scored after renormalising"] * bool(
            self.score and self.score.renormalised
        )

    def to_json(self) -> dict[str, Any]:
        score = vars(self.score) if self.score else dict.fromkeys(Score.__annotations__)
        document = super().to_json() | {
            "max_support": self.optimum.max_support,
            "status": self.optimum.status,
            **score,
            "optimum_support": self.optimum.distribution.support_size(),
            "better": None,
        }
        if not self.passed:
            better = self.optimum.distribution
            document["better"] = {
                "description": str(better),
                "probability": number_json(self.optimum.value),
                **better.to_json(),
            }
        return {key: _json_value(value) for key, value in document.items()}


def _json_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, int):
        return json_count(value)
    return {"infinite": True} if value == math.inf else value


def least_ratio(tolerance: Any = None, min_ratio: Any = None) -> fmpq:
    """The likelihood ratio that a pass needs."""
    if tolerance is not None and min_ratio is not None:
        raise InputError("give a tolerance or a minimum ratio, not both")
    given = next(value for value in (min_ratio, tolerance, TOLERANCE) if value is not None)
    if not 0 <= (number := to_rational(given)) <= 1:
        raise InputError(f"a tolerance or ratio must be between 0 and 1, not {shown(given)}")
    return number if min_ratio is not None else 1 - number


def judge(optimum: Solution, answer: Answer | Failure, threshold: fmpq) -> AnswerResult:
    """Compare an answer with the optimum, or with the best distribution known."""
    if isinstance(answer, Answer):
        try:
            _check(answer, optimum.max_support)
            return _judge(optimum, answer, threshold)
        except InputError as error:  # also an answer that is too costly to score
            answer = Failure("invalid", str(error))
    return AnswerResult(profile=optimum.profile, optimum=optimum, verdict="fail", **vars(answer))


def _judge(optimum: Solution, answer: Answer, threshold: fmpq) -> AnswerResult:
    profile = optimum.profile
    readings = [Likelihood(profile, answer, way) for way in _readings(answer, optimum.max_support)]
    # The verdict asks every reading. The report does not call a double's rounding continuous mass.
    candidates = readings[:1] if answer.total > 1 - DOUBLE_SLACK else readings
    best = max(candidates, key=lambda reading: reading.ball.mid())
    verdict: Verdict = "pass" if optimum.status == "proven" else "matches_best_known"
    if all(reading.compare(optimum.value, threshold) < 0 for reading in readings):
        verdict = "fail"
    elif optimum.status != "proven":
        if any(reading.compare(optimum.value) > 0 for reading in readings):
            verdict = "beats_best_known"
        elif any(reading.compare(optimum.upper_bound, threshold) >= 0 for reading in readings):
            verdict = "pass"
    score = _score(optimum, answer, best, beats=verdict == "beats_best_known")
    return AnswerResult(
        profile=profile,
        optimum=optimum,
        score=score,
        verdict=verdict,
        cause="inaccurate" if verdict == "fail" else None,
        reason=_reason(optimum, score, verdict),
    )


def _check(answer: Answer, max_support: int | None) -> None:
    if max_support is not None and answer.atom_count > max_support:
        raise InputError(f"there are {answer.atom_count} atoms, and at most {max_support} allowed")
    if answer.total > 1 + SUM_SLACK:
        fault = "too far above 1 to be rounding"
    elif max_support is not None and answer.total < 1 - SUM_SLACK:
        fault = "and a limit on the support allows no continuous mass"
    else:
        return
    raise InputError(f"the probabilities sum to {decimal(answer.total, 8)}, {fault}")


def _readings(answer: Answer, max_support: int | None) -> list[bool]:
    """The ways to make the answer a distribution of the class: renormalised or not."""
    if answer.total == 1 or answer.total < 1 - SUM_SLACK:
        return [False]
    return [True, False] if answer.total < 1 and max_support is None else [True]


def _score(optimum: Solution, answer: Answer, likelihood: Likelihood, beats: bool) -> Score:
    with working_precision(2 * BITS):
        ratio = least = likelihood.ball / enclose(optimum.value, 2 * BITS)
        if optimum.status != "proven":
            least = likelihood.ball / enclose(optimum.upper_bound, BITS)
        if least > 1:
            raise AssertionError(
                f"an answer exceeds the upper bound of {optimum}: please report it"
            )
        lost = math.inf if ratio.is_zero() else 0.0 if ratio.contains(1) else -float(ratio.log())
    top, bottom = (float(ball) if ball < 1 else 1.0 for ball in (ratio, least))
    renormalised = likelihood.renormalised
    values, counts = answer.doubles
    values = values / float(answer.total) if renormalised else values
    continuous_mass = 0 if renormalised else 1 - answer.total
    return Score(
        ratio=top,
        ratio_interval=(min(bottom, top), top),
        ratio_to_best_known=float(ratio) if beats else top,
        nats_lost=lost if beats else max(lost, 0.0),
        sorted_l1=_sorted_l1(values, counts, float(continuous_mass), optimum.distribution),
        support=math.inf if continuous_mass else answer.atom_count,
        total=float(answer.total),
        renormalised=renormalised,
        answer=_describe(values, counts, float(continuous_mass)),
    )


def _sorted_l1(
    values: np.ndarray, counts: np.ndarray, continuous_mass: float, other: Distribution
) -> float:
    """Atoms are matched by rank, and continuous mass with continuous mass."""
    their_values = np.array([float(level.probability) for level in other.levels])
    our_ends = np.cumsum(counts)
    their_ends = np.cumsum([float(level.count) for level in other.levels])
    ends = np.union1d(our_ends, their_ends)
    ours = np.append(values, 0)[np.searchsorted(our_ends, ends)]
    theirs = np.append(their_values, 0)[np.searchsorted(their_ends, ends)]
    atoms = np.sum(np.abs(ours - theirs) * np.diff(ends, prepend=0))
    return float(atoms) + abs(continuous_mass - float(other.continuous_mass))


def _describe(values: np.ndarray, counts: np.ndarray, continuous_mass: float) -> str:
    if len(values) == 1 and not continuous_mass:
        return f"uniform on {counts[0]:.0f}"
    shown_levels = zip(values[:LEVELS_SHOWN], counts[:LEVELS_SHOWN], strict=True)
    pieces = [f"{count:.0f} atom{'s' * int(count > 1)} of {p:.8g}" for p, count in shown_levels]
    if len(values) > LEVELS_SHOWN:
        pieces.append(f"{counts[LEVELS_SHOWN:].sum():.0f} smaller")
    return ", ".join(pieces + [f"continuous mass {continuous_mass:.8g}"] * bool(continuous_mass))


def _reason(optimum: Solution, score: Score, verdict: Verdict) -> str:
    text = f"ratio {ratio_text(score.ratio)}"
    if optimum.status != "proven":
        text = f"ratio between {ratio_text(score.ratio_interval[0])} and {ratio_text(score.ratio)}"
    if verdict == "beats_best_known":
        return f"{text}; {-score.nats_lost:.4g} nats above the best distribution known"
    if score.nats_lost == math.inf:
        return f"{text}: the answer has fewer atoms than the {optimum.profile.symbols} symbols seen"
    return f"{text}, {score.nats_lost:.4g} nats lost"


def ratio_text(ratio: float) -> str:
    """Four digits, or as many as show two of the shortfall from 1."""
    digits = 4 if ratio >= 1 else max(4, 1 - math.floor(math.log10(1 - ratio)))
    return f"{ratio:.{digits}g}"
