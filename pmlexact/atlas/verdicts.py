"""Has a checker judge many certificates, on all cores or on a cluster."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial

from pmlexact.atlas.cases import Case
from pmlexact.atlas.journal import Journal, Verdict
from pmlexact.atlas.records import bound_text
from pmlexact.atlas.replay import replay
from pmlexact.atlas.workers import Workers
from pmlexact.numbers import decimal, readable
from pmlexact.proof.certificate import FalseCertificateError
from pmlexact.proof.verifier import verify
from pmlexact.results.solution import Solution
from pmlexact.support.errors import InputError
from pmlexact.support.progress import Progress
from pmlexact.support.stopping import clock

# Small cases are judged here at first. That compiles once for all workers, and may be all there is.
_WARM_UP_SECONDS = 0.3
_SMALL_CASE_BYTES = 3000


Checker = Callable[[Case, Progress | None], Verdict]
"""A function at the top of a module, for workers to import. `InputError` means unreadable."""


def judge(
    cases: Sequence[Case], checker: Checker, workers: Workers, progress: Progress, journal: Journal
) -> list[Verdict]:
    """The verdicts, in the order of the cases. Those in the journal are not judged again."""
    known = enumerate(map(journal.verdict_on, cases))
    verdicts = {place: verdict for place, verdict in known if verdict}
    waiting = [(place, case) for place, case in enumerate(cases) if place not in verdicts]
    with closing(_as_judged(waiting, checker, workers, progress)) as judged:
        for place, verdict in judged:
            verdicts[place] = verdict
            journal.record(cases[place], verdict)
            if len(cases) > 1:
                progress("replaying", len(verdicts), len(cases))
    return [verdicts[place] for place in range(len(cases))]


def _as_judged(
    tasks: list[tuple[int, Case]], checker: Checker, workers: Workers, progress: Progress
) -> Generator[tuple[int, Verdict], None, None]:
    if len(tasks) == 1 and workers.scheduler is None:
        yield _judged(checker, tasks[0], progress)
        return
    # The largest first, so that the workers end together.
    waiting = sorted(tasks, key=lambda task: -len(task[1].certificate))
    if workers.scheduler is None:
        deadline = clock() + _WARM_UP_SECONDS
        while waiting and _is_small(waiting[-1][1]) and clock() < deadline:
            yield _judged(checker, waiting.pop())
    yield from workers.run(partial(_judged, checker), waiting)


def _is_small(case: Case) -> bool:
    return len(case.certificate) < _SMALL_CASE_BYTES


def _judged(
    checker: Checker, task: tuple[int, Case], progress: Progress | None = None
) -> tuple[int, Verdict]:
    place, case = task
    try:
        return place, checker(case, progress)
    except InputError as error:
        raise type(error)(f"{case.name}: {error}") from None


def by_kernel(case: Case, progress: Progress | None = None) -> Verdict:
    """The `Checker` that `pmlexact.verify` is."""
    try:
        if stored := case.stored:
            solution = replay(stored.record, stored.profile, stored.max_support, progress)
        else:
            solution = verify(case.certificate, progress)
    except FalseCertificateError as error:
        return Verdict(case.name, "rejected", str(error), {})
    return accepted(case.name, solution)


def accepted(name: str, solution: Solution) -> Verdict:
    claim = {
        "profile": list(solution.profile.counts),
        "max_support": solution.max_support,
        "probability": {"decimal": decimal(solution.value)},
        "upper_bound": {"decimal": decimal(solution.upper_bound)},
    }
    return Verdict(name, solution.status, _statement(solution), claim)


def _statement(solution: Solution) -> str:
    k, distribution, value = solution.max_support, solution.distribution, solution.value
    within = "" if k is None else f" on at most {k} symbol{'s' * (k > 1)}"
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
