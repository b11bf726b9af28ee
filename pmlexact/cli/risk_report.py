"""The figures of `pmlexact risk`, as JSON and as text."""

from typing import Any

from pmlexact.core.distribution import Distribution
from pmlexact.estimation.law import unless_negligible
from pmlexact.numbers import Real, decimal_text, number_json, number_text, readable
from pmlexact.support.text import counted, text_table


def risk_json(item: Any, digits: int) -> Any:
    if isinstance(item, Distribution):
        return item.to_json(digits)
    if hasattr(item, "_asdict"):
        item = item._asdict()
    if isinstance(item, dict):
        return {key: risk_json(value, digits) for key, value in item.items()}
    if isinstance(item, list):
        return [risk_json(value, digits) for value in item]
    return number_json(unless_negligible(item), digits) if isinstance(item, Real) else item


def risk_text(report: dict[str, Any], estimator: str, digits: int) -> str:
    def show(number: Any) -> str:
        if isinstance(number, tuple):
            lower, upper = map(show, number)
            return lower if number[0] == number[1] else f"from {lower} to {upper} (an open tie)"
        return number_text(unless_negligible(number), digits)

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
        lines += [
            "",
            f"Under {figures['distribution'].describe()}",
            text_table(rows, indent=2),
        ]
        if unproved := figures["best_known"]:
            mass = decimal_text(figures["unproved_probability"], 6)
            share = decimal_text(figures["unproved_share"], 6)
            lines.append(
                f"  The PML is only best known for {counted(len(unproved), 'profile')}, "
                f"of probability {mass} in all.\n  They give {share} of the mean squared error."
            )
        if "law" in figures:
            law = [list(map(show, outcome)) for outcome in figures["law"]]
            lines += ["", text_table(law, ("Estimate", "Probability"), indent=2)]
    if worst := report.get("worst_case"):
        cases = [(labels[key], show(value), p.describe()) for key, (value, p) in worst.items()]
        lines += ["", "Worst case", text_table(cases, indent=2)]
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
