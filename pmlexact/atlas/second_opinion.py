"""Puts a case to the second checker, and words its answer. The kernel decides nothing here."""

from functools import partial

from flint import fmpq
from threadpoolctl import threadpool_limits

from pmlexact.atlas.cases import Case, Stored
from pmlexact.atlas.journal import Verdict
from pmlexact.checker import Established, Result, UnreadableError, check
from pmlexact.core.profile import Profile
from pmlexact.numbers import decimal, to_rational
from pmlexact.proof.certificate import VERSION, Certificate, FalseCertificateError
from pmlexact.proof.verifier import upgraded
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress
from pmlexact.support.text import counted

# The checker gives 15 digits, the last of them right to within 1.
_TOLERANCE = fmpq(1, 10**13)
_DIGITS_SHOWN = 12


def by_second_checker(case: Case, progress: Progress | None = None) -> Verdict:
    """The `Checker` that `verify --independent` uses."""
    with threadpool_limits(1):  # there is a process for each core already
        result = _result(case.certificate, progress)
    if (found := result.established) is None:
        status = "rejected" if result.status == "false" else "unconfirmed"
        return Verdict(case.name, status, result.reason, {})  # type: ignore[arg-type]
    if case.stored and not _describes(case.stored, found):
        reason = "the atlas's entry differs from what its certificate proves"
        return Verdict(case.name, "rejected", reason, {})
    probability = _number(found.probability)
    claim = {
        "profile": list(found.profile),
        "max_support": found.max_support,
        "probability": probability,
        "upper_bound": probability if found.optimal else {"decimal": decimal(found.upper_bound)},
    }
    return Verdict(case.name, "proven" if found.optimal else "best_known", _statement(found), claim)


def _result(certificate: bytes, progress: Progress | None) -> Result:
    report = progress and partial(progress, "checking steps")
    try:
        return check(certificate, report)
    except UnreadableError as error:
        if (old := _as_older_version(certificate)) is None:
            raise InputError(str(error)) from None
    try:
        return check(upgraded(old, progress).to_bytes(), report)
    except FalseCertificateError as error:
        return Result("unconfirmed", f"its steps could not be converted from version 1: {error}")


def _as_older_version(certificate: bytes) -> Certificate | None:
    """The checker reads only the present version, so an older file is converted for it."""
    try:
        read = Certificate.from_bytes(certificate)
    except (InputError, FalseCertificateError):
        return None
    return None if read.version == VERSION else read


def _describes(stored: Stored, found: Established) -> bool:
    """Whether an atlas's entry has the case, the status and the numbers that were confirmed."""
    if (tuple(stored.profile.counts), stored.max_support) != (found.profile, found.max_support):
        return False
    solution = stored.record.solution(stored.profile, stored.max_support)
    levels = solution.distribution.levels
    if [count for _, count in levels] != [count for _, count in found.levels]:
        return False
    numbers = [solution.value, solution.upper_bound, *(p for p, _ in levels)]
    digits = [found.probability, found.upper_bound or found.probability]
    digits += [text for text, _ in found.levels]
    return (solution.status == "proven") == found.optimal and all(
        abs(to_rational(decimal(number)) - to_rational(text)) <= _TOLERANCE * to_rational(text)
        for number, text in zip(numbers, digits, strict=True)
    )


def _number(digits: str) -> dict[str, str]:
    """The checker's last digit may be off by one, which `within` allows for."""
    mantissa, _, exponent = digits.partition("e")
    last_place = int(exponent or 0) - len(mantissa.partition(".")[2])
    return {"decimal": digits, "within": f"1e{last_place}"}


def _about(digits: str) -> str:
    mantissa, mark, exponent = digits.partition("e")
    return f"{float(mantissa):.{_DIGITS_SHOWN}g}{mark}{exponent}"


def _statement(found: Established) -> str:
    parts = [f"{counted(count, 'atom')} of {_about(p)}" for p, count in found.levels]
    if found.continuous_mass != "0":
        parts.append(f"continuous mass {_about(found.continuous_mass)}")
    profile, k = Profile.from_counts(found.profile), found.max_support
    within = "" if k is None else f" on at most {counted(k, 'symbol')}"
    distribution, probability = ", ".join(parts), _about(found.probability)
    if not found.optimal:
        return (
            f"no distribution{within} gives {profile} a probability above {found.upper_bound}; "
            f"about {distribution} gives about {probability}"
        )
    article = "the unique" if profile.n > 1 or k == 1 else "a"
    return (
        f"{article} PML distribution of {profile}{within} is about {distribution}, "
        f"with probability about {probability}"
    )
