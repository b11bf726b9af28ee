"""The figures of `pmlexact risk`, as JSON and as text."""

from typing import Any

from flint import fmpq

from pmlexact.cli.output import counted, decimal_text, number_text, table
from pmlexact.core.distribution import Distribution
from pmlexact.numbers import Computed, Real, number_json, readable, rough

NEGLIGIBLE = 100  # an enclosure within 10^-100 of zero is shown as such, not refined further


def _is_negligible(number: Any) -> bool:
    """An enclosed number that may be exactly zero, such as the bias of an unbiased estimator."""
    if not isinstance(number, Computed):
        return False
    ball = rough(number, 5 * NEGLIGIBLE)
    return ball.contains(0) and abs(ball) < fmpq(1, 10**NEGLIGIBLE)


def risk_json(item: Any, digits: int) -> Any:
    if isinstance(item, Distribution):
        return item.to_json(digits)
    if hasattr(item, "_asdict"):
        item = item._asdict()
    if isinstance(item, dict):
        return {key: risk_json(value, digits) for key, value in item.items()}
    if isinstance(item, list):
        return [risk_json(value, digits) for value in item]
    if _is_negligible(item):
        return {"decimal": "0", "within": f"1e-{NEGLIGIBLE}"}
    return number_json(item, digits) if isinstance(item, Real) else item


def risk_text(report: dict[str, Any], estimator: str, digits: int) -> str:
    def show(number: Any) -> str:
        if isinstance(number, tuple):
            lower, upper = map(show, number)
            return lower if number[0] == number[1] else f"from {lower} to {upper} (an open tie)"
        return f"0 +/- 1e-{NEGLIGIBLE}" if _is_negligible(number) else number_text(number, digits)

    failure = "" if report["eps"] is None else f"Pr(error > {readable(report['eps'])})"
    labels = {
        "truth": "True value",
        "bias": "Bias",
        "absolute_bias": "Absolute bias",
        "mean_squared_error": "Mean squared error",
        "failure_probability": failure,
        "bounded_difference": "Bounded difference",
        "mcdiarmid_bound": "McDiarmid's bound",
    }
    heading = f"Estimating {report['property']}"
    heading += f" in {report['unit']}" if report["unit"] else ""
    heading += f" with {estimator}" + (f", n = {report['n']}" if report["n"] else "")
    heading += f", median of {counted(report['blocks'], 'block')}" if report["blocks"] else ""
    lines = [heading]
    if search := report.get("least_n"):
        lines += _search_text(search, f"{failure} < {readable(search['delta'])}")
    for figures in report.get("risks", ()):
        rows = [(labels[key], show(value)) for key, value in figures.items() if key in labels]
        lines += ["", f"Under {figures['distribution'].describe(3)}", table(rows, indent=2)]
        if unproved := figures["best_known"]:
            mass = decimal_text(sum(each["probability"] for each in unproved), 6)
            lines.append(
                f"  The PML is only best known for {counted(len(unproved), 'profile')}, "
                f"of probability {mass} in all."
            )
        if "law" in figures:
            law = [list(map(show, outcome)) for outcome in figures["law"]]
            lines += ["", table(law, ("Estimate", "Probability"), indent=2)]
    if worst := report.get("worst_case"):
        cases = [(labels[key], show(value), p.describe(3)) for key, (value, p) in worst.items()]
        lines += ["", "Worst case", table(cases, indent=2)]
    return "\n".join(lines)


def _search_text(search: dict[str, Any], goal: str) -> list[str]:
    n, at_least = search["n"], search["at_least"]
    if n is None:
        lines = [f"No n below {at_least} has {goal}; the search ended there."]
    elif n == at_least:
        lines = [f"The least n with {goal} is {n}."]
    else:
        lines = [f"The least n with {goal} is from {at_least} to {n}: a tie at eps is open."]
    return lines + ["This rests on PML distributions that are only best known."] * (
        not search["proven"]
    )
