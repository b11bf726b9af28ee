"""Finding and checking a proof for large profiles of each family, in CPU seconds."""

import math
from functools import partial

from pmlexact import Profile
from pmlexact.cli.output import table
from pmlexact.proof.families.finding import find
from pmlexact.proof.families.rules import check
from tests.benchmarks.timing import best_time

PROFILES = [
    "2^50,1^900",
    "3^10,2^20",
    "4000,1^6000",
    "6000,4000",
    "500,300,200",
    "2600,2500,2450,2450",
    "5000,5000,2,1",
    "40,3,2,1",
    "2550,2500,2450",
    "9000,4,2,1",
    "9996,3,1",
    "2550,2500,2450,100",
]


def timed(text):
    profile = Profile.parse(text)
    finding, (distribution, evidence) = best_time(partial(find, profile, None, math.inf), 2)
    checking, _ = best_time(partial(check, profile, None, distribution, evidence), 2)
    steps = sum(map(len, evidence.get("trees", [])))
    return text, evidence["family"], f"{steps:,}", f"{finding:.2g}", f"{checking:.2g}"


if __name__ == "__main__":
    header = ("profile", "family", "steps", "find (s)", "check (s)")
    print(table(list(map(timed, PROFILES)), header=header))
