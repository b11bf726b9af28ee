"""Scores one answer by its likelihood. Every verdict is decided on balls or exact numbers."""

import math
import sys
from itertools import starmap
from operator import itemgetter, mul
from typing import Any

from flint import arb, fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.numbers import Real, decimal, enclose, shown, to_rational, working_precision
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.text import counted
from pmlexact.testing.grader.answer import DOUBLE_SLACK, SUM_SLACK, Answer
from pmlexact.testing.grader.likelihood import BITS, Likelihood
from pmlexact.testing.grader.replies import Failure
from pmlexact.testing.grader.results import Verdict, without_answer
from pmlexact.testing.grader.scores import LEVELS_SHOWN, AnswerResult, Score, nats_text, ratio_text
from pmlexact.testing.vectors.large import large_sample

TOLERANCE = 1e-6

Levels = list[tuple[float, int]]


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
    try:
        if isinstance(answer, Failure):
            fields = without_answer(answer)
        else:
            _check(answer, optimum.max_support)
            fields = _judge(optimum, answer, threshold)
    except InputError as error:
        fields = without_answer(Failure.of(error))
    sample = large_sample((optimum.profile, optimum.max_support))
    name = sample.name if sample else None
    return AnswerResult(profile=optimum.profile, optimum=optimum, name=name, **fields)


def _judge(optimum: Solution, answer: Answer, threshold: fmpq) -> dict[str, Any]:
    ways = _readings(answer, optimum.max_support)
    readings = [Likelihood(optimum.profile, answer, way) for way in ways]
    # The verdict asks every reading. The report does not call a double's rounding continuous mass.
    candidates = readings[:1] if answer.total > 1 - DOUBLE_SLACK else readings
    for reading in candidates:
        reading.refine_for_report()
    verdict = _verdict(optimum, readings, threshold)
    # Each figure is one that is proved: the least that is lost, or the least that is gained.
    beats = verdict == "beats_best_known"
    best = max(candidates, key=lambda reading: reading.bounds.low if beats else reading.bounds.high)
    score = _score(optimum, answer, best, beats)
    cause = "inaccurate" if verdict == "fail" else None
    reason = _reason(optimum, score, verdict)
    return {"score": score, "verdict": verdict, "cause": cause, "reason": reason}


def _verdict(optimum: Solution, readings: list[Likelihood], threshold: fmpq) -> Verdict:
    if (reaches := _any_reaches(readings, optimum.value, threshold)) is not True:
        return "undecided" if reaches is None else "fail"
    if optimum.status == "proven":
        return "pass"
    if any(reading.side_of(optimum.value) == 1 for reading in readings):
        return "beats_best_known"
    is_surely_near = _any_reaches(readings, optimum.upper_bound, threshold)
    return "pass" if is_surely_near else "matches_best_known"


def _any_reaches(readings: list[Likelihood], value: Real, threshold: fmpq) -> bool | None:
    """Whether some reading is at least `threshold * value`; None if that cannot be told."""
    outcome: bool | None = False
    for reading in readings:
        side = 1 if threshold == 0 else reading.compare(value, threshold)
        if side is None:
            outcome = None
        elif side >= 0:
            return True
    return outcome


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
    low, high = likelihood.bounds
    with working_precision(2 * BITS):
        best = ceiling = enclose(optimum.value, BITS)
        if optimum.status != "proven":
            ceiling = enclose(optimum.upper_bound, BITS)
        if low > ceiling:
            raise AssertionError(
                f"an answer exceeds the upper bound of {optimum}: please report it"
            )
        least, most = (low / best).lower(), (high / best).upper()
        nats = _nats_lost(most), _nats_lost(least)
        least_of_ceiling = min(float(low / ceiling), 1.0)
    ratio = min(float(most), 1.0)
    renormalised = likelihood.renormalised
    levels = answer.doubles(renormalised)
    continuous_mass = 0 if renormalised else 1 - answer.total
    if optimum.status == "proven":
        nats = max(nats[0], 0.0), max(nats[1], 0.0)
    return Score(
        ratio=ratio,
        ratio_interval=(min(least_of_ceiling, ratio), ratio),
        ratio_to_best_known=min(float(least), sys.float_info.max) if beats else ratio,
        nats_lost=nats[1] if beats else max(nats[0], 0.0),
        nats_lost_interval=nats,
        sorted_l1=_sorted_l1(levels, float(continuous_mass), optimum.distribution),
        support=math.inf if continuous_mass else answer.atom_count,
        total=float(answer.total),
        renormalised=renormalised,
        answer=_describe(levels, float(continuous_mass)),
    )


def _nats_lost(ratio: arb) -> float:
    return 0.0 - float(ratio.log()) if ratio > 0 else math.inf


def _sorted_l1(levels: Levels, continuous_mass: float, other: Distribution) -> float:
    """Atoms are matched by rank, and continuous mass with continuous mass."""
    distance = abs(continuous_mass - float(other.continuous_mass))
    ours = iter(levels)
    value, unmatched = 0.0, 0
    for their_value, count in [(float(p), count) for p, count in other.levels]:
        while count > unmatched:
            distance += abs(value - their_value) * unmatched
            count -= unmatched
            value, unmatched = next(ours, (0.0, count))
        distance += abs(value - their_value) * count
        unmatched -= count
    return distance + value * unmatched + sum(starmap(mul, ours))


def _describe(levels: Levels, continuous_mass: float) -> str:
    """As a `Distribution` prints, without the cost of an exact one, or its long fractions."""
    if len(levels) == 1 and not continuous_mass:
        return f"uniform on {levels[0][1]}"
    pieces = [f"{counted(count, 'atom')} of {p:.8g}" for p, count in levels[:LEVELS_SHOWN]]
    if len(levels) > LEVELS_SHOWN:
        pieces.append(f"{sum(map(itemgetter(1), levels[LEVELS_SHOWN:])):,} smaller")
    if continuous_mass:
        pieces.append(f"continuous mass {continuous_mass:.8g}")
    return ", ".join(pieces)


def _reason(optimum: Solution, score: Score, verdict: Verdict) -> str:
    least, most = score.nats_lost_interval
    if least == math.inf:
        return (
            f"ratio 0: the answer has fewer atoms than the {optimum.profile.symbols} symbols seen"
        )
    if verdict == "beats_best_known":
        gain = ("at least " if score.is_only_bounded else "") + nats_text(-score.nats_lost)
        return f"{gain} nats above the best distribution known"
    against = "" if optimum.status == "proven" else " of the best known"
    if verdict == "undecided" or score.is_only_bounded:
        lost = f"between {nats_text(least)} and {nats_text(most)} nats lost"
        if verdict == "undecided":
            return f"{lost}, and the threshold lies between these bounds"
        return f"ratio at most {ratio_text(least)}{against}, {lost}"
    return f"ratio {ratio_text(score.nats_lost)}{against}, {nats_text(score.nats_lost)} nats lost"
