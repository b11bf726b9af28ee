"""Builds an atlas, one profile a task, small n first. Each is saved as soon as it is finished."""

import math
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pmlexact.atlas.archive import FILE_NAME, Atlas, write_atlas
from pmlexact.atlas.coverage import Coverage
from pmlexact.atlas.records import Record, Records, settles
from pmlexact.atlas.replay import replay
from pmlexact.atlas.saved import SavedWork, Work
from pmlexact.atlas.workers import Workers
from pmlexact.core.partitions import profiles_up_to
from pmlexact.core.profile import Profile
from pmlexact.proof.certificate import Certificate, FalseCertificateError
from pmlexact.proof.verifier import claimed_solution
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.files import check_writable
from pmlexact.support.interrupts import is_interrupt
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import counting_cpu_time

DEFAULT_TIME_LIMIT = 600.0
_NO_TIME = 1e-9  # enough for a certificate of some bound, and never more than was given before

Prover = Callable[[Profile, int | None, float], Solution]
"""`pmlexact.prove`, which is handed in because it stands above the atlas."""


@dataclass(frozen=True)
class Settings:
    prove: Prover
    time_limit: float = DEFAULT_TIME_LIMIT
    """Seconds of CPU time for each case."""
    reuse: bool = False
    """Whether a proof in the folder's present atlas spares the search, if it still replays."""
    workers: Workers = field(default_factory=Workers)


class Task(NamedTuple):
    profile: Profile
    max_supports: range
    settings: Settings
    saved: Work
    """From an earlier run of this build. It is believed."""
    previous: Records
    """From the atlas that is to be replaced. It is replayed before it is used."""


class Outcome(NamedTuple):
    profile: Profile
    records: Records
    searches: int
    failure: str | None = None


def build(folder: Path, up_to: int, settings: Settings, progress: Progress | None = None) -> int:
    """Write the atlas of n <= `up_to` in the folder. Returns the number of searches it took.

    While any case is unproved the saved work stays, so that a longer run tries only those.
    """
    records, searches = _write(folder, up_to, settings, progress)
    if all(record.is_proven for classes in records.values() for record in classes.values()):
        SavedWork(folder).discard(list(records))
    return searches


def assemble(folder: Path, up_to: int, settings: Settings, progress: Progress | None = None) -> int:
    """As `build`, but only as far as every profile is finished. The saved work stays."""
    saved, previous = SavedWork(folder), _replaceable(folder, up_to)
    reusable_up_to = previous.up_to if previous and settings.reuse else 0
    beyond = (profile for profile in profiles_up_to(up_to) if profile.n > reusable_up_to)
    finished = next((p.n - 1 for p in beyond if not saved.load(p).records), up_to)
    if not finished:
        raise InputError(f"{folder} holds no work of a build to assemble")
    return _write(folder, finished, replace(settings, time_limit=_NO_TIME), progress)[1]


def _write(
    folder: Path, up_to: int, settings: Settings, progress: Progress | None
) -> tuple[dict[Profile, Records], int]:
    previous, saved = _replaceable(folder, up_to), SavedWork(folder)
    folder.mkdir(parents=True, exist_ok=True)
    check_writable(folder / FILE_NAME)
    supports = Coverage.of_build(up_to).max_supports
    tasks = {
        p: Task(p, supports(p), settings, saved.load(p), previous.records(p) if previous else {})
        for p in profiles_up_to(up_to)
    }
    records = {p: task.saved.records for p, task in tasks.items() if _is_finished(task)}
    waiting = [task for profile, task in tasks.items() if profile not in records]
    searches, failures = 0, []
    with closing(settings.workers.run(_attempt, waiting)) as outcomes:
        for profile, found, more, failure in outcomes:
            if failure:
                failures.append(f"{profile} ({failure})")
                continue
            longest = max(settings.time_limit, tasks[profile].saved.time_limit)
            saved.save(profile, Work(found, longest))
            records[profile], searches = found, searches + more
            if progress:
                progress("building, profiles", len(records), len(tasks))
    if failures:
        raise InputError(f"the other profiles are saved, but these failed: {'; '.join(failures)}")
    _replaceable(folder, up_to)  # another build may have ended meanwhile
    write_atlas(folder, up_to, records)
    return records, searches


def _replaceable(folder: Path, up_to: int) -> Atlas | None:
    previous = Atlas(folder) if (folder / FILE_NAME).exists() else None
    if previous and previous.up_to > up_to:
        raise InputError(
            f"{previous.path} goes up to n = {previous.up_to}, and would be replaced by a smaller "
            f"atlas, up to n = {up_to}; build in another folder, or delete that file"
        )
    return previous


def _is_finished(task: Task) -> bool:
    """Whether the saved work leaves nothing to search for, and the old atlas nothing to add."""
    had_its_time = task.saved.time_limit >= task.settings.time_limit
    return bool(task.saved.records) and all(
        record.is_proven or (had_its_time and not _previous_is_better(task, k, record))
        for k, record in task.saved.records.items()
    )


def _attempt(task: Task) -> Outcome:
    """One profile's failure must not stop hours of work on the others."""
    try:
        return _solve_profile(task)
    except Exception as error:
        if is_interrupt(error):
            raise
        return Outcome(task.profile, {}, 0, f"{type(error).__name__}: {error}")


def _solve_profile(task: Task) -> Outcome:
    record, searches = _solve_case(task, None)
    records: Records = {None: record}
    for max_support in task.max_supports:
        if not settles(record.solution(task.profile, None), max_support):
            records[max_support], more = _solve_case(task, max_support)
            searches += more
    return Outcome(task.profile, records, searches)


def _solve_case(task: Task, max_support: int | None) -> tuple[Record, int]:
    """The best record to be had, and the number of searches made for it."""
    settings, best = task.settings, task.saved.records.get(max_support)
    had_its_time = best is not None and task.saved.time_limit >= settings.time_limit
    if settings.reuse:
        best = _or_previous(task, max_support, best)
    searches = int(not had_its_time and not (best and best.is_proven))
    if searches:
        found = _search(task.profile, max_support, settings)
        best = min(filter(None, [found, best]), key=lambda each: _gap(task, max_support, each))
    if not settings.reuse:
        best = _or_previous(task, max_support, best)
    assert best is not None
    return best, searches


def _search(profile: Profile, max_support: int | None, settings: Settings) -> Record:
    with counting_cpu_time():
        found = settings.prove(profile, max_support, settings.time_limit)
    assert found.certificate is not None
    # The entry must say what the certificate proves, even if the prover knows a better bound.
    claimed = claimed_solution(Certificate.from_bytes(found.certificate))
    return Record.of(replace(claimed, stopped=None if found.status == "proven" else found.stopped))


def _or_previous(task: Task, max_support: int | None, best: Record | None) -> Record | None:
    """The old atlas's record instead, if it is better and still replays."""
    if _previous_is_better(task, max_support, best):
        with suppress(FalseCertificateError, InputError):
            return Record.of(replay(task.previous[max_support], task.profile, max_support))
    return best


def _previous_is_better(task: Task, max_support: int | None, best: Record | None) -> bool:
    """Whether the old atlas claims more than `best` does."""
    if (previous := task.previous.get(max_support)) is None:
        return False
    return best is None or _gap(task, max_support, previous) < _gap(task, max_support, best)


def _gap(task: Task, max_support: int | None, record: Record) -> float:
    if record.is_proven:
        return -math.inf
    solution = record.solution(task.profile, max_support)
    return float(solution.upper_bound) - float(solution.value)
