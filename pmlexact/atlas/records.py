"""One case of the atlas: a certificate, and an entry that holds its solution ready to use."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

from pmlexact.core.profile import Profile
from pmlexact.core.storage import dump_distribution, dump_number, load_distribution, load_number
from pmlexact.numbers import Computed, decimal, readable, to_exact
from pmlexact.proof.certificate import Certificate
from pmlexact.proof.verifier import claimed_solution
from pmlexact.results.solution import Solution

LARGEST_SUPPORT = 6


class Record(NamedTuple):
    entry: dict[str, Any]
    certificate: bytes

    @classmethod
    def of(cls, solution: Solution) -> "Record":
        """Finding the minimal polynomials can take seconds, which is why they are stored."""
        assert solution.certificate is not None
        entry: dict[str, Any] = {
            "status": solution.status,
            "unique": solution.unique,
            "stopped": solution.stopped,
        }
        if solution.status != "proven":
            entry["upper_bound"] = str(solution.upper_bound)
        if not isinstance(solution.value, Computed):
            entry["distribution"] = dump_distribution(solution.distribution, minimal=True)
            entry["probability"] = dump_number(solution.value)
        return cls(entry, solution.certificate)

    def solution(self, profile: Profile, max_support: int | None) -> Solution:
        """What the entry says, unchecked."""
        entry = self.entry
        if "probability" not in entry:  # not exact, so the certificate has all there is to keep
            claimed = claimed_solution(Certificate.from_bytes(self.certificate))
            return replace(claimed, stopped=entry["stopped"])
        value = load_number(entry["probability"])
        return Solution(
            profile,
            max_support,
            load_distribution(entry["distribution"], minimal=True),
            value,
            upper_bound=load_number(entry["upper_bound"]) if "upper_bound" in entry else value,
            status=entry["status"],
            unique=entry["unique"],
            stopped=entry["stopped"],
            certificate=self.certificate,
        )


def settles(unrestricted: Solution, max_support: int) -> bool:
    """Whether the optimum among all distributions is known to be the one on so few symbols."""
    fits = unrestricted.distribution.support_size() <= max_support
    return fits and unrestricted.status == "proven"


def narrowed(unrestricted: Solution, max_support: int) -> Solution:
    """The same solution for a class that it `settles`, with a certificate for that class."""
    assert unrestricted.certificate is not None
    document = json.loads(unrestricted.certificate)  # unpacking the steps would be far slower
    document["claim"]["max_support"], document["among_all"] = max_support, True
    return replace(
        unrestricted,
        max_support=max_support,
        unique=unrestricted.unique or max_support == 1,
        certificate=json.dumps(document).encode() + b"\n",
    )


def supports(profile: Profile) -> range:
    """The limits on the support that the atlas covers, whatever the optimum."""
    return range(profile.symbols, LARGEST_SUPPORT + 1)


def case_name(profile: Profile, max_support: int | None) -> str:
    return str(profile) if max_support is None else f"{profile} on at most {max_support}"


def bound_text(solution: Solution) -> str:
    """A decimal only if it is the whole bound, since a cut one would claim more than is proved."""
    text = decimal(solution.upper_bound)
    return text if to_exact(text) == solution.upper_bound else readable(solution.upper_bound)
