"""One case of the atlas: a certificate, and an entry that holds its solution ready to use."""

import json
import zlib
from dataclasses import replace
from typing import Any, NamedTuple

from pmlexact.core.profile import Profile
from pmlexact.core.storage import dump_distribution, dump_number, load_distribution, load_number
from pmlexact.likelihood.probability import probability_value
from pmlexact.numbers import Computed, Real, decimal, readable, to_exact
from pmlexact.proof.certificate import Certificate, with_max_support
from pmlexact.results.solution import Solution
from pmlexact.support import json_input
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit
from pmlexact.support.stopping import Stopped

MAX_RECORD_BYTES = 100_000_000  # more than any certificate that can be replayed


class Record(NamedTuple):
    entry: dict[str, Any]
    certificate: bytes

    @classmethod
    def of(cls, solution: Solution) -> "Record":
        """Finding the minimal polynomials can take seconds, which is why they are stored."""
        assert solution.certificate is not None
        distribution = solution.distribution
        entry: dict[str, Any] = {
            "status": solution.status,
            "unique": solution.unique,
            "stopped": solution.stopped,
        }
        if solution.status != "proven":
            entry["upper_bound"] = str(solution.upper_bound)
        if not isinstance(solution.value, Computed):
            entry["distribution"] = dump_distribution(distribution, minimal=True)
            entry["probability"] = dump_number(solution.value)
        else:
            entry["claim"] = _without_steps(solution)
        return cls(entry, solution.certificate)

    @classmethod
    def unpack(cls, packed: bytes) -> "Record":
        stream = zlib.decompressobj()
        try:
            content = stream.decompress(packed, MAX_RECORD_BYTES + 1)
        except zlib.error as error:
            raise InputError(str(error)) from None
        check_limit("the number of bytes in a record", len(content), MAX_RECORD_BYTES)
        if not stream.eof:
            raise InputError("a record is cut short")
        entry, _, certificate = content.partition(b"\n")
        return cls.parse(entry, certificate)

    @classmethod
    def parse(cls, entry: bytes, certificate: bytes) -> "Record":
        parsed = json_input.parse_json(entry, "an entry")
        json_input.entry(parsed, "status", str)
        return cls(parsed, certificate)

    def pack(self) -> bytes:
        """The steps have no repeats left to find, but short codes win back what base 64 adds."""
        stream = zlib.compressobj(9, strategy=zlib.Z_FILTERED)
        content = json.dumps(self.entry).encode() + b"\n" + self.certificate
        return stream.compress(content) + stream.flush()

    @property
    def is_proven(self) -> bool:
        return self.entry["status"] == "proven"

    @property
    def stopped(self) -> Stopped | None:
        return next((why for why in Stopped if why == self.entry.get("stopped")), None)

    def solution(self, profile: Profile, max_support: int | None) -> Solution:
        """What the entry says, unchecked."""
        entry = self.entry
        value: Real
        if "probability" in entry:
            stored = json_input.entry(entry, "distribution")
            distribution = load_distribution(stored, minimal=True)
            value = load_number(entry["probability"])
        else:
            distribution = self._claim().distribution
            value = probability_value(profile, distribution)
        return Solution(
            profile,
            max_support,
            distribution,
            value,
            upper_bound=load_number(entry["upper_bound"]) if "upper_bound" in entry else value,
            status=entry["status"],
            unique=json_input.entry(entry, "unique"),
            stopped=self.stopped,
            certificate=self.certificate,
        )

    def describes(self, solution: Solution) -> bool:
        """Whether the entry is, number for number, the one that the solution would get."""
        stored = dict(self.entry)
        if "probability" not in stored:
            stored["claim"] = _without_steps(self._claim())  # in today's format
        return stored == Record.of(solution).entry

    def _claim(self) -> Certificate:
        if "claim" not in self.entry:  # as in version 1
            return Certificate.from_bytes(self.certificate)
        return Certificate.from_bytes(json_input.entry(self.entry, "claim", str).encode())


Records = dict[int | None, Record]  # of one profile, by max_support


def _without_steps(claim: Solution | Certificate) -> str:
    """An optimum that is known by digits alone, in a form that is quick to read."""
    return Certificate(claim.profile, claim.max_support, claim.distribution).to_bytes().decode()


def settles(unrestricted: Solution, max_support: int) -> bool:
    """Whether the optimum among all distributions is known to be the one on so few symbols."""
    fits = unrestricted.distribution.support_size() <= max_support
    return fits and unrestricted.status == "proven"


def narrowed(unrestricted: Solution, max_support: int) -> Solution:
    """The same solution for a class that it `settles`, with a certificate for that class."""
    assert unrestricted.certificate is not None
    return replace(
        unrestricted,
        max_support=max_support,
        unique=unrestricted.unique or max_support == 1,
        certificate=with_max_support(unrestricted.certificate, max_support),
    )


def bound_text(solution: Solution) -> str:
    """A decimal only if it is the whole bound, since a cut one would claim more than is proved."""
    text = decimal(solution.upper_bound)
    return text if to_exact(text) == solution.upper_bound else readable(solution.upper_bound)
