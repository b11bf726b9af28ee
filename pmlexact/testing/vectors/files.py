"""Ground-truth vectors as one JSON document, or as flat CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from typing import Any, NamedTuple

from pmlexact.core.profile import MAX_SAMPLE_SIZE
from pmlexact.numbers import shown
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress
from pmlexact.testing.vectors import kinds
from pmlexact.testing.vectors.cases import DEFAULT_UP_TO, MAX_PROBABILITY_N
from pmlexact.testing.vectors.flags import PROBABILITY_FLAGS, SOLUTION_FLAGS
from pmlexact.testing.vectors.kinds import Case, Request

FORMAT = "pmlexact-vectors"
VERSION = 1
_LONGEST_CELL = 32_767  # characters; Excel takes no more


class Kind(NamedTuple):
    cases: Callable[[Request], Iterator[Case]]
    up_to: int
    flags: dict[str, str]


KINDS = {
    "solutions": Kind(kinds.solution_cases, DEFAULT_UP_TO, SOLUTION_FLAGS),
    "probabilities": Kind(kinds.probability_cases, MAX_PROBABILITY_N, PROBABILITY_FLAGS),
    "polynomials": Kind(kinds.polynomial_cases, 10, {}),
    "partitions": Kind(kinds.partition_cases, 100, {}),
    "risks": Kind(kinds.risk_cases, 10, {}),
}


def vectors(
    kind: str = "solutions",
    *,
    up_to: int | None = None,
    max_support: int | Iterable[int | None] | None = None,
    random: int | None = None,
    seed: int = 0,
    best_known: bool = False,
    large: bool = False,
    families: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """The vectors of one kind with n <= `up_to`, or that many `random` ones, as a JSON document.

    `max_support` is a limit on the support of solutions, or several. Cases that are not proved
    are left out and counted, unless `best_known` is set. In place of the small profiles, `large`
    gives the shipped large samples, all best known, and `families` large cases that are proven.
    """
    if kind not in KINDS:
        raise InputError(f"the kind is one of {', '.join(KINDS)}, not {shown(kind)}")
    limits = (list(max_support) if isinstance(max_support, Iterable) else [max_support]) or [None]
    if limits != [None] and kind != "solutions":
        raise InputError(f"a maximum support applies to solutions, not to {kind}")
    if (large or families) and kind != "solutions":
        raise InputError(f"the large samples and the families are solutions, not {kind}")
    make, default_size, flags = KINDS[kind]
    if up_to is None:
        up_to = MAX_SAMPLE_SIZE if large or families else default_size
    found = list(make(Request(up_to, random, seed, limits, large, families, progress)))
    kept = [case for case in found if best_known or large or case.get("status") != "best_known"]
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": kind,
        "count": len(kept),
        "unproven_left_out": len(found) - len(kept),
        "flags": [{"name": name, "meaning": meaning} for name, meaning in flags.items()],
        "cases": kept,
    }


def vectors_schema() -> str:
    """The text of the JSON Schema that `vectors` follows."""
    return files(__package__).joinpath(f"vectors-{VERSION}.schema.json").read_text("utf-8")


def vectors_csv(document: dict[str, Any]) -> str:
    """One row for each case, or for each term of a polynomial. Lists are separated by spaces."""
    rows = [row for case in document["cases"] for row in _rows(case)]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]) if rows else ["id"], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _rows(case: Case) -> list[dict[str, Any]]:
    row: dict[str, Any] = {}
    for key, value in case.items():
        if key == "levels":
            numbers = [level["probability"] for level in value]
            row["level_counts"] = _cell([level["count"] for level in value])
            row["level_probabilities"] = _cell(numbers)
            exact = [number.get("exact") for number in numbers]
            row["level_probabilities_exact"] = _cell(exact) if all(exact) else ""
        elif key == "plug_in":
            row |= {each["name"]: _cell(each["value"]) for each in value}
        elif key != "power_sum_terms":
            row[key] = _cell(value)
            if isinstance(value, dict) and not key.startswith("log_"):
                fraction = value.get("exact", "")
                row[f"{key}_exact"] = fraction if len(fraction) <= _LONGEST_CELL else ""
    if "plug_in" in case:  # a solution's newest column goes last, so that the others stay in place
        row["log_probability"] = row.pop("log_probability", "")
    terms = case.get("power_sum_terms", [{}])
    return [row | {key: _cell(value) for key, value in term.items()} for term in terms]


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if isinstance(value, dict):
        return value.get("decimal", "Inf")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
