"""Which PML questions the vectors and the grader ask, and where their solutions come from."""

from pmlexact.numbers import whole_number
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress
from pmlexact.testing.vectors.cases import MAX_SMALL_N, Question, checked_size, chosen_profiles
from pmlexact.testing.vectors.families import family_profiles
from pmlexact.testing.vectors.large import large_sample, large_samples


def questions(
    up_to: int,
    max_support: int | None = None,
    *,
    random: int | None = None,
    seed: int = 0,
    large: bool = False,
    families: bool = False,
) -> list[Question]:
    """Profiles with n <= `up_to` that are possible under `max_support`, each with that limit.

    They are all the small ones, or `random` ones, or else the `large` samples and the `families`.
    """
    limit = None if max_support is None else whole_number(max_support, "the maximum support", 1)
    if not (large or families):
        size = checked_size(up_to, MAX_SMALL_N, "solved cases")
        return [(profile, limit) for profile in chosen_profiles(size, limit, random, seed)]
    if random is not None:
        raise InputError("the large samples and the families are fixed, so none are random")
    if large and limit is not None:
        raise InputError("the large samples are solved with no limit on the support")
    profiles = [*(large_samples() if large else ()), *(family_profiles() if families else ())]
    size = whole_number(up_to, "the largest n", 1)
    fitting = [p for p in sorted(profiles) if p.n <= size and p.symbols <= (limit or p.symbols)]
    if not fitting:
        raise InputError(f"none of these cases is so small; they start at n = {min(profiles).n}")
    return [(profile, limit) for profile in fitting]


def solution_of(
    question: Question, time_limit: float | None = None, progress: Progress | None = None
) -> Solution:
    """The stored solution of a shipped large sample, and otherwise the solver's."""
    from pmlexact.solve import pml

    if sample := large_sample(question):
        return sample.solution()
    profile, max_support = question
    # The progress of each small case would only flicker.
    progress = progress if profile.n > MAX_SMALL_N else None
    return pml(profile, max_support, time_limit, progress=progress)
