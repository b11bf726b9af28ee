"""Replays many certificates on all cores, and says what each one proves."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pmlexact.atlas.archive import Atlas
from pmlexact.atlas.records import bound_text, case_name, settles, supports
from pmlexact.atlas.replay import verify_shipped
from pmlexact.atlas.workers import on_cores
from pmlexact.core.partitions import profiles_up_to
from pmlexact.core.profile import Profile
from pmlexact.numbers import decimal, readable
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.proof.verifier import verify
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress

WARM_UP_TO = 7  # these cases use every rule, so the workers inherit the compiled kernel

_atlas_in = cache(Atlas)  # once for each process


class Verdict(NamedTuple):
    name: str
    status: Literal["proven", "best_known", "rejected"]
    statement: str
    """What was proved, or why nothing was."""
    claim: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "status": self.status, "statement": self.statement} | self.claim


def file_verdicts(paths: Sequence[str], jobs: int | None, progress: Progress) -> list[Verdict]:
    """Raises `InputError` if a file is unreadable."""
    first = _of_file(paths[0], progress)  # here, so that the kernel is compiled before forking
    rest = _collected(on_cores(_of_file, paths[1:], jobs), 1, len(paths), progress)
    by_name = {verdict.name: verdict for verdict in [first, *rest]}
    return [by_name[path] for path in paths]


def case_verdict(
    folder: Path, profile: Profile, max_support: int | None, progress: Progress
) -> Verdict:
    replay = partial(verify_shipped, profile, max_support, progress, Atlas(folder))
    return _judged(case_name(profile, max_support), replay)[0]


def atlas_verdicts(folder: Path, up_to: int, jobs: int | None, progress: Progress) -> list[Verdict]:
    """One for each profile, and for each limit on the support that its optimum does not settle."""
    _atlas_in.cache_clear()
    if up_to > (covered := _atlas_in(folder).up_to):
        raise InputError(f"the atlas goes up to n = {covered}; `prove` can write more certificates")
    chosen, replay = profiles_up_to(up_to), partial(_of_profile, folder)
    small = [profile for profile in chosen if profile.n <= WARM_UP_TO]
    large = chosen[len(small) :][::-1]  # long ones first, so that cores end together
    found = _collected(on_cores(replay, small, 1), 0, len(chosen), progress)
    found += _collected(on_cores(replay, large, jobs), len(small), len(chosen), progress)
    by_profile = dict(found)
    return [verdict for profile in chosen for verdict in by_profile[profile]]


def _collected(
    results: Generator[Any, None, None], done: int, total: int, progress: Progress
) -> list[Any]:
    found = []
    with closing(results):
        for result in results:
            found.append(result)
            progress("replaying", done + len(found), total)
    return found


def _of_file(path: str, progress: Progress | None = None) -> Verdict:
    return _judged(path, partial(verify, path, progress))[0]


def _of_profile(folder: Path, profile: Profile) -> tuple[Profile, list[Verdict]]:
    atlas = _atlas_in(folder)

    def judged(limit: int | None) -> tuple[Verdict, Solution | None]:
        name = case_name(profile, limit)
        if atlas.record(profile, limit) is None:
            return Verdict(name, "rejected", "the atlas lacks its certificate", {}), None
        return _judged(name, partial(verify_shipped, profile, limit, None, atlas))

    verdict, unrestricted = judged(None)
    limits = [
        limit
        for limit in supports(profile)
        if atlas.record(profile, limit) or (unrestricted and not settles(unrestricted, limit))
    ]
    return profile, [verdict, *(judged(limit)[0] for limit in limits)]


def _judged(name: str, replay: Callable[[], Solution]) -> tuple[Verdict, Solution | None]:
    try:
        solution = replay()
    except FalseCertificateError as error:
        return Verdict(name, "rejected", str(error), {}), None
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    claim = {
        "profile": list(solution.profile.counts),
        "max_support": solution.max_support,
        "probability": {"decimal": decimal(solution.value)},
        "upper_bound": {"decimal": decimal(solution.upper_bound)},
    }
    return Verdict(name, solution.status, _statement(solution), claim), solution


def _statement(solution: Solution) -> str:
    limit, distribution, value = solution.max_support, solution.distribution, solution.value
    within = "" if limit is None else f" on at most {limit} symbol{'s' * (limit > 1)}"
    if solution.status != "proven":
        return (
            f"no distribution{within} gives {solution.profile} a probability above "
            f"{bound_text(solution)}; {distribution} gives {readable(value)}"
        )
    article = "the unique" if solution.unique else "a"
    return (
        f"{article} PML distribution of {solution.profile}{within} is {distribution}, "
        f"with probability {readable(value)}"
    )
