"""Replays the atlas, and checks each entry against what its certificate proves."""

from dataclasses import replace

from pmlexact.atlas.archive import Atlas, shipped
from pmlexact.atlas.records import LARGEST_SUPPORT, Record, case_name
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
    profile, atlas = as_profile(profile), atlas or shipped()
    max_support = check_max_support(profile, max_support)
    if profile.n <= atlas.up_to and (record := atlas.record(profile, max_support)):
        return replay(record, profile, max_support, progress)
    solution = atlas.lookup(profile, max_support)
    if solution is None:
        raise InputError(
            f"this case is not in the atlas, which covers n <= {atlas.up_to}, and limits on the "
            f"support up to {LARGEST_SUPPORT} or that the optimum fits; `prove` can write a "
            "certificate"
        )
    return replay(Record.of(solution), profile, max_support, progress)  # narrowed to the limit


def verify_case(
    certificate: bytes, profile: Profile, max_support: int | None, progress: Progress | None = None
) -> Solution:
    """As `verify`, for a certificate that must be about this case."""
    solution = verify(certificate, progress)
    if (solution.profile, solution.max_support) != (profile, max_support):
        other = case_name(solution.profile, solution.max_support)
        raise FalseCertificateError(f"the certificate is about {other}")
    return solution


def replay(
    record: Record, profile: Profile, max_support: int | None, progress: Progress | None = None
) -> Solution:
    """Every number of the entry, minimal polynomials included, is derived again."""
    solution = verify_case(record.certificate, profile, max_support, progress)
    if solution.status != "proven":
        solution = replace(solution, stopped=record.entry.get("stopped"))
    if Record.of(solution).entry != record.entry:
        raise FalseCertificateError("the atlas's entry differs from what its certificate proves")
    return solution
