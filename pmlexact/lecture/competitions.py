"""The evidence for Theorem 2 and for its approximate form."""

from collections.abc import Callable, Iterator
from typing import Any

from flint import fmpq

from pmlexact.estimation import Experiment
from pmlexact.estimation.experiment import Competition
from pmlexact.lecture.evidence import Evidence, check
from pmlexact.lecture.experiments import (
    TWO_COINS,
    TWO_RIVALS,
    entropy_experiment,
    near_tight,
    random_experiments,
)
from pmlexact.lecture.settings import Settings
from pmlexact.numbers import Exact, readable
from pmlexact.results.table import Plot, Table, cell

RANDOM_EXPERIMENTS = 300
SMALL_ALPHABET = 3
LONG_SAMPLES = (5, 10, 20, 30, 40, 60, 80, 100)
RIVALS = (1, 2, 4, 8, 18, 38, 98)
TERMS = (
    (
        "experiment",
        "Finitely many laws on finitely many outcomes, a true value for each law, and an "
        "estimate for each outcome.",
    ),
    (
        "delta",
        "Unless it is given, the largest probability that the estimator errs by more than eps.",
    ),
    (
        "ML fails",
        "The largest probability that the ML plug-in errs by more than 2 eps, when it "
        "makes the worst choice allowed.",
    ),
    (
        "bound",
        "The theorem's limit on that: delta times the number of outcomes, divided by beta"
        " if ML is approximate.",
    ),
    ("slack", "The bound less the probability that ML fails."),
)

RightSide = Callable[[Competition], Exact]


def compete(settings: Settings, beta: fmpq, widening: Any, right_side: RightSide) -> Evidence:
    """Check that ML errs by over `widening` * eps with probability below `right_side`."""
    eps, alphabet = settings.eps, settings.alphabet
    results: dict[str, Competition] = {}

    def run(name: str, experiment: Experiment, accuracy: Any = 1, delta: Any = None) -> Competition:
        settings.progress("experiments", len(results), None)
        results[name] = experiment.check(accuracy, delta, beta, accuracy * widening)
        return results[name]

    def on_profiles(size: int, n: int) -> Competition:
        return run(f"profiles of {n} on {size} symbols", entropy_experiment(size, n), eps)

    if settings.experiment is not None:
        result = run("your experiment", settings.experiment, eps, settings.delta)
        covered = "your experiment" if result.premise else "no case, as the premise is not met"
        tables = [_by_law(settings.experiment, result)]
        observations = [_summary(result, right_side)]
    else:
        run("two coins", TWO_COINS, delta="1/10")
        run("two rivals", TWO_RIVALS, delta="1/10")
        tight = [run(f"{m} rivals", near_tight(m, beta)) for m in RIVALS]
        long = [on_profiles(SMALL_ALPHABET, n) for n in LONG_SAMPLES]
        for n in range(1, settings.up_to + 1):
            on_profiles(alphabet, n)
        for number, experiment in enumerate(random_experiments(RANDOM_EXPERIMENTS), 1):
            run(f"random experiment {number}", experiment)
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
    return Table(
        f"Your experiment, at eps = {cell(result.eps)}",
        columns,
        rows,
        note="Each row takes one law as the true one, and f is its true value. Case 2 of the "
        "proof holds the outcomes too unlikely to protect ML, so ML fails no more often "
        "than they occur.",
    )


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
        note="The outcomes are the profiles of n, and the estimator is the SML plug-in. The "
        "bound says something only once it is below 1, and ML stays far under it.",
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
        note="Each rare outcome is likeliest under a wrong law, which misleads ML. The ratio "
        "of failure to bound nears 1, so the number of outcomes cannot be dropped from "
        "the bound.",
    )
