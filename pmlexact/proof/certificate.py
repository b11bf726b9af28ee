"""The certificate file: a claim and its proof (see docs/certificates.md).

Reading checks the form, and that a claimed stationary point exists. What cannot be read, or could
be read in two ways, raises `InputError`.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.core.storage import dump_distribution, load_distribution, load_rational
from pmlexact.likelihood.occupancy import occupancy_cost
from pmlexact.likelihood.stationary import StationaryPoint
from pmlexact.numbers import shown
from pmlexact.proof.limits import MAX_BLOCKS
from pmlexact.proof.steps import NO_STEPS
from pmlexact.support.errors import InputError
from pmlexact.support.json_input import check_keys, entry, listed, parse_json
from pmlexact.support.limits import check_limit

FORMAT, VERSION = "pmlexact-certificate", 2
MAX_FILE_BYTES = 32_000_000
MAX_DISTRIBUTION_BYTES = 500_000
MAX_ATOMS = 10**100
MAX_POINT_COST = 100_000  # steps in one likelihood at a stationary point, times its words of bits
_BITS_IN_A_WORD = 256
_POLYNOMIAL_KEYS = ("polynomial", "plain", "scaled")
_TREE_KEYS = ("among_all", "steps")
_NONE = type(None)


class FalseCertificateError(Exception):
    """A certificate was read, and does not prove its claim."""

    __module__ = "pmlexact"


@dataclass(frozen=True)
class Certificate:
    """With an `upper_bound`, it claims that bound and not optimality."""

    profile: Profile
    max_support: int | None
    distribution: Distribution
    steps: str = NO_STEPS
    """A proof by cases, packed."""
    among_all: bool = False
    """The proof covers all distributions, although `max_support` narrows the claim."""
    upper_bound: fmpq | None = None
    family: dict[str, Any] | None = None
    """In place of steps, the evidence that a family's lemmas apply."""
    version: int = VERSION

    @property
    def covered_support(self) -> int | None:
        """The limit on the support in the class that the proof covers."""
        return None if self.among_all else self.max_support

    def to_bytes(self) -> bytes:
        distribution = _dump_claimed(self.distribution)
        claim = {
            "profile": list(self.profile.counts),
            "max_support": self.max_support,
            "upper_bound": None if self.upper_bound is None else str(self.upper_bound),
            "distribution": distribution if self.version == 1 else _turned(distribution),
        }
        proof = {"among_all": self.among_all} | (self.family or {"steps": self.steps})
        document = {"format": FORMAT, "version": self.version, "claim": claim}
        return _written(document | (proof if self.version == 1 else {"proof": proof}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Certificate":
        check_limit("the number of bytes in a certificate", len(data), MAX_FILE_BYTES)
        document = parse_json(data, "the certificate")
        try:
            return cls._from_document(document)
        except InputError as error:
            raise type(error)(f"not a certificate: {error}") from None

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Certificate":
        with Path(path).open("rb") as stream:
            return cls.from_bytes(stream.read(MAX_FILE_BYTES + 1))

    @classmethod
    def _from_document(cls, document: Any) -> "Certificate":
        if entry(document, "format", str) != FORMAT:
            raise InputError(f"its format is not {FORMAT}")
        if (version := entry(document, "version", int)) not in (1, VERSION):
            raise InputError(f"version {shown(version)} is unknown; upgrade pmlexact")
        check_keys(
            document, ("format", "version", "claim", *(_TREE_KEYS if version == 1 else ["proof"]))
        )
        proof = document if version == 1 else entry(document, "proof", dict)
        family = None
        if "family" in proof:
            family = {key: value for key, value in proof.items() if key != "among_all"}
        elif version != 1:
            check_keys(proof, _TREE_KEYS)
        claim = entry(document, "claim", dict)
        check_keys(claim, ("profile", "max_support", "upper_bound", "distribution"))
        profile = _load_profile(listed(claim, "profile", int))
        distribution, bound = (
            entry(claim, "distribution", dict),
            entry(claim, "upper_bound", str, _NONE),
        )
        size = len(json.dumps(distribution))
        check_limit("the number of bytes in its distribution", size, MAX_DISTRIBUTION_BYTES)
        return cls(
            profile,
            entry(claim, "max_support", int, _NONE),
            _load_claimed(profile, distribution if version == 1 else _turned(distribution)),
            NO_STEPS if family else entry(proof, "steps", str),
            entry(proof, "among_all", bool),
            None if bound is None else load_rational(bound),
            family,
            version,
        )


def with_max_support(certificate: bytes, max_support: int) -> bytes:
    """A certificate among all distributions, with its claim narrowed. Nothing is checked."""
    document = json.loads(certificate)
    document["claim"]["max_support"] = max_support
    document.get("proof", document)["among_all"] = True
    return _written(document)


def _written(document: dict[str, Any]) -> bytes:
    return json.dumps(document).encode() + b"\n"


def _load_profile(counts: list[int]) -> Profile:
    if 0 in counts:
        raise InputError("its profile has a count of 0")
    return Profile.from_counts(counts)


def _turned(data: Any, depth: int = 4) -> Any:
    """Each polynomial reversed: version 2 starts at the highest degree, storage at the lowest."""
    if isinstance(data, list) and depth:
        return [_turned(item, depth - 1) for item in data]
    if not (isinstance(data, dict) and depth):
        return data
    return {
        key: value[::-1]
        if key in _POLYNOMIAL_KEYS and isinstance(value, list)
        else _turned(value, depth - 1)
        for key, value in data.items()
    }


def _dump_claimed(distribution: Distribution) -> dict[str, Any]:
    point = StationaryPoint.of(distribution)
    if point is None:
        return dump_distribution(distribution)
    centre = [str(value) for value in point.centre]
    return {"counts": list(point.counts), "centre": centre, "radius_bits": point.radius_bits}


def _load_claimed(profile: Profile, data: dict[str, Any]) -> Distribution:
    is_point = "centre" in data
    levels = entry(data, "counts" if is_point else "levels", list)
    check_limit("the number of levels in its distribution", len(levels), MAX_BLOCKS)
    if not is_point:
        distribution = load_distribution(data)
        check_limit("the number of atoms", distribution.atom_count, MAX_ATOMS)
        return distribution
    check_keys(data, ("counts", "centre", "radius_bits"))
    counts, bits = listed(data, "counts", int), entry(data, "radius_bits", int)
    check_limit("the number of atoms", sum(counts), MAX_ATOMS)
    cost = occupancy_cost(profile.counts, [max(count, 0) for count in counts])
    words = max(bits // _BITS_IN_A_WORD, 1)
    check_limit("the cost of checking its stationary point", cost * words, MAX_POINT_COST)
    centre = [load_rational(text) for text in listed(data, "centre", str)]
    try:
        return StationaryPoint(profile, counts, centre, bits).distribution()
    except InputError as error:
        raise FalseCertificateError(str(error)) from None
