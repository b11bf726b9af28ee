"""Builds an atlas, one profile a task. Each finished profile is saved until the build is over."""

import json
import math
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pmlexact.atlas import workers
from pmlexact.atlas.archive import FILE_NAME, Atlas, Records, write_atlas
from pmlexact.atlas.records import Record, settles, supports
from pmlexact.atlas.replay import verify_case
from pmlexact.core.partitions import profiles_up_to
from pmlexact.core.profile import Profile
from pmlexact.proof.attempt import prove
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write, check_writable
from pmlexact.support.progress import Progress

SAVED_FOLDER = ".unfinished"


@dataclass(frozen=True)
class Task:
    """Neither `saved` nor `previous` is believed until it is replayed."""

    profile: Profile
    time_limit: float
    saved: Records
    """From an interrupted build, which had `saved_limit` seconds for each case."""
    saved_limit: float
    previous: Records
    """From the atlas that is to be replaced."""
    reuse: bool


class Finished(NamedTuple):
    profile: Profile
    records: Records
    searches: int


def build(
    folder: Path,
    up_to: int,
    time_limit: float,
    *,
    reuse: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> int:
    """Write the atlas of n <= `up_to` in the folder. Returns the number of searches it took.

    A case that comes out worse than in the folder's present atlas keeps its old certificate.
    """
    previous = _replaceable(folder, up_to)
    saved = folder / SAVED_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    check_writable(folder / FILE_NAME)
    saved.mkdir(exist_ok=True)
    tasks = [
        Task(p, time_limit, *_load(saved, p), previous.records(p) if previous else {}, reuse)
        for p in reversed(profiles_up_to(up_to))  # long ones first, so that cores end together
    ]
    report = progress or (lambda *_: None)
    if scheduler is None:
        report("compiling", 0, None)
        _compile()
        results = workers.on_cores(solve_profile, tasks, jobs)
    else:
        results = workers.on_cluster(solve_profile, tasks, scheduler)
    records, searches = {}, 0
    with closing(results):
        for finished in results:
            if finished.searches:
                _save(saved, finished, time_limit)
            records[finished.profile] = finished.records
            searches += finished.searches
            report("building, profiles", len(records), len(tasks))
    _replaceable(folder, up_to)  # another build may have ended meanwhile
    write_atlas(folder, up_to, records)
    for profile in records:
        _saved_path(saved, profile).unlink(missing_ok=True)
    with suppress(OSError):  # it may hold the work of a larger build
        saved.rmdir()
    return searches


def _replaceable(folder: Path, up_to: int) -> Atlas | None:
    previous = Atlas(folder) if (folder / FILE_NAME).exists() else None
    if previous and previous.up_to > up_to:
        raise InputError(
            f"{previous.path} goes up to n = {previous.up_to}, and would be replaced by a smaller "
            "atlas; build in another folder, or delete that file"
        )
    return previous


def solve_profile(task: Task) -> Finished:
    unrestricted, searches = _solve_case(task, None)
    records: Records = {None: Record.of(unrestricted)}
    for limit in supports(task.profile):
        if not settles(unrestricted, limit):
            solution, more = _solve_case(task, limit)
            records[limit], searches = Record.of(solution), searches + more
    return Finished(task.profile, records, searches)


def _solve_case(task: Task, limit: int | None) -> tuple[Solution, int]:
    """The best solution to be had, and the number of searches made for it."""

    def replayed(records: Records) -> Solution | None:
        if limit in records:
            with suppress(FalseCertificateError, InputError):
                solution = verify_case(records[limit].certificate, task.profile, limit)
                stopped = None if _is_proven(solution) else records[limit].entry["stopped"]
                return replace(solution, stopped=stopped)
        return None

    saved = replayed(task.saved)
    previous = replayed(task.previous) if task.reuse else None
    known = [solution for solution in (saved, previous) if solution]
    tried = saved is not None and task.saved_limit >= task.time_limit
    searches = int(not tried and not any(map(_is_proven, known)))
    if searches:
        _compile()
        known.insert(0, prove(task.profile, limit, task.time_limit))
    if not (task.reuse or any(map(_is_proven, known))) and (previous := replayed(task.previous)):
        known.append(previous)
    return min(known, key=_gap), searches


def _is_proven(solution: Solution) -> bool:
    return solution.status == "proven"


def _gap(solution: Solution) -> float:
    gap = float(solution.upper_bound) - float(solution.value)
    return -math.inf if _is_proven(solution) else gap


@cache
def _compile() -> None:
    """Compile the search and the kernel, so that no case spends its time limit on that."""
    prove(Profile.parse("4,2,1"))


def _saved_path(saved: Path, profile: Profile) -> Path:
    return saved / f"{profile}.json"


def _save(saved: Path, finished: Finished, time_limit: float) -> None:
    cases = [
        [limit, record.entry["stopped"], record.certificate.decode()]
        for limit, record in finished.records.items()
    ]
    atomic_write(_saved_path(saved, finished.profile), json.dumps([time_limit, cases]))


def _load(saved: Path, profile: Profile) -> tuple[Records, float]:
    """A file that is missing or damaged only means that the work is done again."""
    try:
        time_limit, cases = json.loads(_saved_path(saved, profile).read_bytes())
        records = {k: Record({"stopped": str(why)}, text.encode()) for k, why, text in cases}
        return records, float(time_limit)
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}, 0.0
