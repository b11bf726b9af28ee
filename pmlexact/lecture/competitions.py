"""The experiments on which Theorem 2 and its approximate form are checked."""

from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from typing import Any, NamedTuple

from flint import fmpq

from pmlexact.core.algebraic import Exact
from pmlexact.core.distribution import Distribution
from pmlexact.core.real import readable
from pmlexact.estimation import Entropy, Experiment, grid, sml_plugin, zipf
from pmlexact.estimation.experiment import Competition
from pmlexact.lecture.evidence import Evidence, Plot, Table, check, figure
from pmlexact.lecture.settings import Settings

RANDOM_EXPERIMENTS = 300
SMALL_ALPHABET = 3
LONG_SAMPLES = (5, 10, 20, 30, 40, 60, 80, 100)
RIVALS = (1, 2, 4, 8, 18, 38, 98)

TWO_COINS = Experiment([[0.6, 0.4], [0.4, 0.6]], [0, 2], [1, 1])
TWO_RIVALS = Experiment(
    [[0.82, 0.09, 0.09, 0], [0, 0.095, 0, 0.905], [0, 0, 0.095, 0.905]], [0, 3, 3], [0, 0, 0, 3]
)

RightSide = Callable[[Competition], Exact]


class Case(NamedTuple):
    name: str
    experiment: Experiment
    eps: Any
    delta: Any = None


def small_class(alphabet: int) -> list[Distribution]:
    """Zipf's law and every distribution in multiples of 1 / alphabet."""
    return [*grid(alphabet, alphabet), zipf(alphabet)]


@cache
def entropy_experiment(alphabet: int, n: int) -> Experiment:
    """Profiles of n under `small_class`, with the SML plug-in for entropy as the estimator."""
    return Experiment.on_profiles(small_class(alphabet), n, sml_plugin(Entropy()))


def near_tight(rivals: int, beta: fmpq) -> Experiment:
    """Each of many rare outcomes is claimed by a rival law, on which the estimator rarely errs."""
    rare = fmpq(1, 2 * rivals)
    laws = [[fmpq(1, 2), *[rare] * rivals, 0]]
    for rival in range(rivals):
        laws.append([0, *(rare * beta * (z == rival) for z in range(rivals)), 1 - rare * beta])
    return Experiment(laws, [0] + [3] * rivals, [0] * (rivals + 1) + [3])


def _random_cases() -> Iterator[Case]:
    random = Random(12)
    for number in range(1, RANDOM_EXPERIMENTS + 1):
        outcomes = random.randint(2, 5)
        estimates = [random.randint(0, 6) for _ in range(outcomes)]
        # Each law favours outcomes whose estimate is right, or else the bound would exceed 1.
        values = [random.choice(estimates) + random.randint(-1, 1) for _ in range(4)]
        weights = [
            [random.randint(1, 5) * (20 if abs(x - f) <= 1 else 1) for x in estimates]
            for f in values
        ]
        laws = [[fmpq(weight, sum(row)) for weight in row] for row in weights]
        yield Case(f"random experiment {number}", Experiment(laws, values, estimates), 1)


def compete(settings: Settings, beta: fmpq, widening: Any, right_side: RightSide) -> Evidence:
    """Check that ML errs by over `widening` * eps with probability below `right_side`."""
    eps, alphabet = settings.eps, settings.alphabet
    results: dict[str, Competition] = {}

    def run(case: Case) -> Competition:
        settings.progress("experiments", len(results), None)
        result = case.experiment.check(case.eps, case.delta, beta, case.eps * widening)
        return results.setdefault(case.name, result)

    def on_profiles(size: int, n: int) -> Competition:
        return run(Case(f"profiles of {n} on {size} symbols", entropy_experiment(size, n), eps))

    if settings.experiment is not None:
        run(Case("your experiment", settings.experiment, eps, settings.delta))
        covered = "your experiment"
        tables = [_by_law(settings.experiment, results[covered])]
        observations = [_summary(results[covered], right_side)]
    else:
        run(Case("two coins", TWO_COINS, 1, "1/10"))
        run(Case("two rivals", TWO_RIVALS, 1, "1/10"))
        tight = [run(Case(f"{m} rivals", near_tight(m, beta), 1)) for m in RIVALS]
        long = [on_profiles(SMALL_ALPHABET, n) for n in LONG_SAMPLES]
        for n in range(1, settings.up_to + 1):
            on_profiles(alphabet, n)
        for case in _random_cases():
            run(case)
        covered = (
            f"{len(results)} experiments: built, random, and entropy from profiles over a finite "
            f"class, for n <= {settings.up_to} on {alphabet} symbols and "
            f"some n <= {LONG_SAMPLES[-1]} on {SMALL_ALPHABET}"
        )
        tables = [_slack_table(long, eps), _tightness_table(tight)]
        informative = sum(right_side(result) < 1 for result in results.values())
        observations = [f"The bound is below 1 in {informative} of the experiments."]
    applicable = {name: result for name, result in results.items() if result.premise}
    given, likely = ("", "delta") if beta == 1 else (f", for beta = {beta}", "delta / beta")
    same = covered.partition(":")[0]
    checks = [
        check(
            f"ML errs by more than {widening} eps with a probability within the bound{given}",
            covered,
            _excesses(applicable, right_side),
        ),
        check(
            f"Case 1 of the proof: ML never fails on an outcome as likely as {likely}",
            same,
            (
                f"{name}, law {number}: outcome {law.likely_failures[0] + 1}"
                for name, result in applicable.items()
                for number, law in enumerate(result.laws, 1)
                if law.likely_failures
            ),
        ),
        check(
            "Case 2 of the proof: the other outcomes weigh no more than the bound",
            same,
            (
                f"{name}, law {number}: they weigh {readable(law.unlikely_mass)}"
                for name, result in applicable.items()
                for number, law in enumerate(result.laws, 1)
                if law.unlikely_mass > right_side(result)
            ),
        ),
    ]
    return Evidence(checks, tables, observations)


def _excesses(results: dict[str, Competition], right_side: RightSide) -> Iterator[str]:
    for name, result in results.items():
        left, right = result.ml_failure.upper, right_side(result)
        if left > right or (result.strict and left == right):
            yield f"{name}: ML fails with probability {readable(left)}, against {readable(right)}"


def _summary(result: Competition, right_side: RightSide) -> str:
    right = right_side(result)
    sides = (
        f"the left side is {result.ml_failure}, the right side {readable(right)}, "
        f"and the slack {readable(right - result.ml_failure.upper)}."
    )
    if not result.premise:
        return (
            f"The theorem does not apply: the estimator fails with probability "
            f"{result.estimator_failure}, which is not below {readable(result.delta)}. Here {sides}"
        )
    return f"With delta = {readable(result.delta)} and beta = {result.beta}, {sides}"


def _by_law(experiment: Experiment, result: Competition) -> Table:
    rows = [
        (number, value, law.estimator_failure.upper, law.ml_failure.upper, law.unlikely_mass)
        for number, (value, law) in enumerate(zip(experiment.values, result.laws, strict=True), 1)
    ]
    columns = ("law", "f", "estimator fails", "ML fails", "mass in case 2")
    return Table(f"Your experiment, at eps = {figure(result.eps)}", columns, rows)


def _slack_table(results: list[Competition], eps: fmpq) -> Table:
    rows = [
        (n, result.outcomes, result.delta, result.ml_failure.upper, result.bound, result.slack)
        for n, result in zip(LONG_SAMPLES, results, strict=True)
    ]
    return Table(
        f"Slack for entropy from profiles, on {SMALL_ALPHABET} symbols, at eps = {eps} bits",
        ("n", "outcomes", "delta", "ML fails", "bound", "slack"),
        rows,
        Plot(("delta", "ML fails", "bound"), "probability", log_y=True),
    )


def _tightness_table(results: list[Competition]) -> Table:
    rows = [
        (each.outcomes, each.ml_failure.upper, each.bound, each.ml_failure.upper / each.bound)
        for each in results
    ]
    return Table(
        "Experiments built to come close to the bound",
        ("outcomes", "ML fails", "bound", "ratio"),
        rows,
        Plot(("ML fails", "bound"), "probability", log_x=True),
    )
