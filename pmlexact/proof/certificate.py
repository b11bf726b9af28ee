"""The certificate file: a claim and the steps that prove it (see docs/certificates.md).

Reading checks the form, and that a claimed stationary point exists.
What cannot be read raises `InputError`.
"""

import base64
import json
import os
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flint import fmpq

from pmlexact.core.distribution import Distribution
from pmlexact.core.profile import Profile
from pmlexact.core.storage import dump_distribution, load_distribution, load_rational
from pmlexact.likelihood.occupancy import occupancy_cost
from pmlexact.likelihood.stationary import StationaryPoint
from pmlexact.proof.kernel.limits import MAX_BLOCKS, Step, check_provable
from pmlexact.support.errors import InputError, LimitError

FORMAT, VERSION = "pmlexact-certificate", 1
MAX_FILE_BYTES = 16_000_000
MAX_STEP_BYTES = 24_000_000
MAX_CLAIM_BYTES = 500_000
MAX_ATOMS = 10**100
MAX_POINT_COST = 50_000  # steps in one likelihood at a stationary point, at up to 256 bits

_STEP = re.compile(r"[A-Z](-?[0-9]{1,4}(,-?[0-9]{1,4}){0,63})?")


class FalseCertificateError(Exception):
    """A certificate was read, and does not prove its claim."""


@dataclass(frozen=True)
class Certificate:
    """With an `upper_bound`, it claims that bound and not optimality."""

    profile: Profile
    max_support: int | None
    distribution: Distribution
    steps: tuple[Step, ...] = ()
    among_all: bool = False
    """The steps cover all distributions, although `max_support` narrows the claim."""
    upper_bound: fmpq | None = None

    @property
    def searched_support(self) -> int | None:
        """The limit on the support in the class that the steps cover."""
        return None if self.among_all else self.max_support

    def to_bytes(self) -> bytes:
        claim: dict[str, Any] = {
            "profile": list(self.profile.counts),
            "max_support": self.max_support,
            "upper_bound": None if self.upper_bound is None else str(self.upper_bound),
            "distribution": _dump_claimed(self.distribution),
        }
        document = {"format": FORMAT, "version": VERSION, "claim": claim}
        proof = {"among_all": self.among_all, "steps": _pack(self.steps)}
        return json.dumps(document | proof).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes) -> "Certificate":
        if len(data) > MAX_FILE_BYTES:
            raise LimitError(f"a certificate may have at most {MAX_FILE_BYTES:,} bytes")
        try:
            document = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not a certificate, as it is not JSON: {error}") from None
        if _entry(document, "format", str) != FORMAT:
            raise InputError(f"not a certificate: its format is not {FORMAT}")
        if (version := _entry(document, "version", int)) != VERSION:
            raise InputError(f"certificate version {version} is unknown; upgrade pmlexact")
        claim, packed = _entry(document, "claim", dict), _entry(document, "steps", str)
        if len(json.dumps(claim)) > MAX_CLAIM_BYTES:
            raise LimitError(f"a certificate's claim may have at most {MAX_CLAIM_BYTES:,} bytes")
        profile = Profile.from_counts(_listed(claim, "profile", int))
        bound = _entry(claim, "upper_bound", str, type(None))
        return cls(
            profile,
            _entry(claim, "max_support", int, type(None)),
            _load_claimed(profile, _entry(claim, "distribution", dict)),
            _unpack(packed),
            _entry(document, "among_all", bool),
            None if bound is None else load_rational(bound),
        )

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Certificate":
        with Path(path).open("rb") as stream:
            return cls.from_bytes(stream.read(MAX_FILE_BYTES + 1))


def _entry(data: Any, key: str, *kinds: type) -> Any:
    if not isinstance(data, dict) or key not in data or type(data[key]) not in kinds:
        raise InputError(f"not a certificate: its entry '{key}' is missing or of the wrong type")
    return data[key]


def _listed(data: Any, key: str, kind: type) -> list[Any]:
    return [_entry({key: item}, key, kind) for item in _entry(data, key, list)]


def _dump_claimed(distribution: Distribution) -> dict[str, Any]:
    point = StationaryPoint.of(distribution)
    if point is None:
        return dump_distribution(distribution)
    centre = [str(value) for value in point.centre]
    return {"counts": list(point.counts), "centre": centre, "radius_bits": point.radius_bits}


def _load_claimed(profile: Profile, data: dict[str, Any]) -> Distribution:
    is_point = "centre" in data
    if len(_entry(data, "counts" if is_point else "levels", list)) > MAX_BLOCKS:
        raise LimitError(f"a certificate's distribution may have at most {MAX_BLOCKS} levels")
    if not is_point:
        distribution = load_distribution(data)
        if distribution.atom_count > MAX_ATOMS:
            raise LimitError("a certificate's distribution may have at most 10^100 atoms")
        return distribution
    check_provable(profile)
    counts, bits = _listed(data, "counts", int), _entry(data, "radius_bits", int)
    centre = [load_rational(text) for text in _listed(data, "centre", str)]
    cost = occupancy_cost(profile.counts, [max(count, 0) for count in counts]) * max(bits // 256, 1)
    if cost > MAX_POINT_COST or sum(counts) > MAX_ATOMS:
        raise LimitError("the certificate's stationary point has too many large levels to check")
    try:
        return StationaryPoint(profile, counts, centre, bits).distribution()
    except InputError as error:
        raise FalseCertificateError(str(error)) from None


def _pack(steps: Iterable[Step]) -> str:
    text = " ".join(letter + ",".join(map(str, arguments)) for letter, arguments in steps)
    return base64.b64encode(zlib.compress(text.encode(), 9)).decode()


def _unpack(packed: str) -> tuple[Step, ...]:
    stream = zlib.decompressobj()
    try:
        text = stream.decompress(base64.b64decode(packed, validate=True), MAX_STEP_BYTES).decode()
    except (ValueError, zlib.error) as error:
        raise InputError(f"the certificate's steps are damaged: {error}") from None
    if stream.unconsumed_tail:
        raise LimitError(f"a certificate's steps may unpack to at most {MAX_STEP_BYTES:,} bytes")
    if not stream.eof or stream.unused_data:
        raise InputError("the certificate's steps are damaged: they are cut short or padded")
    words = text.split()
    steps = {}
    for word in dict.fromkeys(words):
        if not _STEP.fullmatch(word):
            raise InputError(f"the certificate's steps are damaged: {word[:20]!r} is not a step")
        steps[word] = word[0], tuple(map(int, word[1:].split(","))) if word[1:] else ()
    return tuple(map(steps.__getitem__, words))
