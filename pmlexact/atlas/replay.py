"""Replays a case of the atlas, and checks its entry against what its certificate proves."""

from dataclasses import replace

from pmlexact.atlas.archive import Atlas, shipped
from pmlexact.atlas.coverage import case_name
from pmlexact.atlas.records import Record
from pmlexact.core.profile import Profile, as_profile, check_max_support
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.proof.verifier import verify
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress


def verify_shipped(
    profile: Profile,
    max_support: int | None = None,
    progress: Progress | None = None,
    atlas: Atlas | None = None,
) -> Solution:
    """The solution that the shipped certificate establishes, once it is replayed.

    Raises `FalseCertificateError` if the certificate is false or the atlas's entry differs from it,
    and `InputError` for a case beyond the atlas.
    """
    profile = as_profile(profile)
    max_support = check_max_support(profile, max_support)
    record = record_to_replay(atlas or shipped(), profile, max_support)
    return replay(record, profile, max_support, progress)


def record_to_replay(atlas: Atlas, profile: Profile, max_support: int | None) -> Record:
    """The case's own record, or else the one among all distributions with its claim narrowed."""
    if record := atlas.record(profile, max_support):
        return record
    if solution := atlas.lookup(profile, max_support):
        return Record.of(solution)
    raise InputError(
        f"this case is not in the atlas, which covers {atlas.coverage}; "
        "`prove` can write a certificate"
    )


def replay(
    record: Record, profile: Profile, max_support: int | None, progress: Progress | None = None
) -> Solution:
    """Every number of the entry, minimal polynomials included, is derived again."""
    solution = verify(record.certificate, progress)
    if (solution.profile, solution.max_support) != (profile, max_support):
        other = case_name(solution.profile, solution.max_support)
        raise FalseCertificateError(f"the certificate is about {other}")
    if solution.status != "proven":
        solution = replace(solution, stopped=record.stopped)
    if not record.describes(solution):
        raise FalseCertificateError("the atlas's entry differs from what its certificate proves")
    return solution
