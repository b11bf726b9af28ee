"""Local search over shapes by the estimated likelihood, with close calls left to the walk."""

import math
from collections.abc import Iterator

from pmlexact.core.profile import Profile
from pmlexact.optimize import moves
from pmlexact.optimize.blocks import Block, Problem, Shape, Start
from pmlexact.optimize.large.climb import Climber, Peak
from pmlexact.optimize.large.judge import Judge
from pmlexact.optimize.moves import Proposal
from pmlexact.support.progress import Progress

FIRST_WIDTHS = (1.2, 0.7, 2.0)  # of the first levels, in the square root of a count
DETOUR = 0.7  # a new or lost level that costs fewer nats is followed up
MAX_WORK = 60_000_000  # of `Climber`, after which no new start or detour is begun
FINALISTS = 4
MAX_ADJUSTMENTS = 4
# The judge's seconds in all and for one walk: while searching, and for the last look.
SEARCHING_ALLOWANCE, FINAL_ALLOWANCE = (2.5, 0.04), (1.5, 0.3)
_EXACT_COUNTS, _COUNT_RESOLUTION = 30, 0.04


class LargeSearch:
    """`best` is the likeliest shape so far; `run` improves it."""

    def __init__(
        self, profile: Profile, max_support: int | None, progress: Progress | None
    ) -> None:
        problem = Problem(profile.counts, max_support)
        self.profile, self.problem, self.progress = profile, problem, progress
        self.climber = Climber(profile, problem)
        self.judge = Judge(self.climber)
        self.fits = 0
        self.settled: set[object] = set()  # surroundings in which no move has helped
        self.detours: dict[object, list[tuple[int, Peak]]] = {}
        self.passed: set[Shape] = set()
        self.summits: list[Peak] = []
        seen = [Block(float(part), atoms) for part, atoms in profile.fingerprint.items()]
        proposals = (moves.grouped(seen, width) for width in FIRST_WIDTHS)
        self.starts = [
            problem.admit([*head, moves.with_unseen(last)], 0.0) or Start((*head, last), 0.0)
            for *head, last in proposals
        ]
        first = self.starts[0]
        self.best = Peak(first, self.climber.value(first), [False] * len(first.blocks))

    def run(self, given: list[Start], deadline: float) -> None:
        """Search from the usual starts and the given ones. Raises `OutOfTime` at the deadline."""
        self.problem.deadline = deadline
        self.judge.allow(*SEARCHING_ALLOWANCE)
        for at, start in enumerate([*given, *self.starts]):
            if at <= len(given) or self.climber.work < MAX_WORK:
                self.descend(self.fit(start))
        self.take_detours()
        self.judge.allow(*FINAL_ALLOWANCE, self.best.point)
        for rival in sorted(self.summits, key=lambda peak: -peak.value)[:FINALISTS]:
            self.consider(rival)
        self.settled.clear()
        self.passed.clear()
        self.descend(self.best)
        self.best = self.judge.polished(self.best.point)

    def consider(self, peak: Peak) -> None:
        if peak is not self.best and self.judge.beats(peak, self.best):
            self.best = peak

    def fit(self, start: Start, to_beat: float = -math.inf, recount: bool = True) -> Peak:
        self.fits += 1
        if self.progress:
            self.progress("shapes tried", self.fits, None)
        return self.climber.fit(start, to_beat, recount)

    def descend(self, peak: Peak) -> None:
        """Take every move that helps, level by level, until all surroundings are settled."""
        at, unchanged = 0, 0
        while unchanged < len(peak.point.blocks):
            if not unchanged:
                if peak.point.shape in self.passed:
                    return
                self.passed.add(peak.point.shape)
                self.consider(peak)
            at %= len(peak.point.blocks)
            if better := self.improved(peak, at):
                peak, unchanged = better, 0
            else:
                at, unchanged = at + 1, unchanged + 1
        self.summits.append(peak)

    def improved(self, peak: Peak, at: int) -> Peak | None:
        """A better shape that differs at one level, unless its surroundings are settled."""
        surroundings = _surroundings(peak.point, at)
        if surroundings in self.settled:
            return None
        found = [
            (number, self.fit(start, peak.value, recount))
            for number, start, recount in self.neighbours(peak, at)
        ]
        for _, rival in sorted(found, key=lambda each: -each[1].value):
            if rival.point.shape != peak.point.shape and self.judge.beats(rival, peak):
                # One atom moved may be the first of hundreds.
                further = self.fit(rival.point, rival.value)
                return further if self.judge.beats(further, rival) else rival
        self.settled.add(surroundings)
        self.detours[surroundings] = [
            (number, rival)
            for number, rival in found
            if len(rival.loose) != len(peak.loose) and rival.value > peak.value - DETOUR
        ]
        return None

    def neighbours(self, peak: Peak, at: int) -> Iterator[tuple[int, Start, bool]]:
        """Each move at a level: its number, its result, and whether loose counts may then move."""
        point, listed = peak.point, list[tuple[Proposal, bool]]()
        listed += ((each, False) for each in moves.transfers(point, at, 1))
        if not peak.loose[at]:  # across a loose boundary, recounting would undo it
            listed += ((each, True) for each in moves.transfers(point, at, 2))
        listed += ((each, True) for each in moves.regroupings(point, at, self.profile.symbols))
        listed += ((each, False) for each in moves.splits(point, at, set()))
        if at + 1 == len(point.blocks):
            listed += ((each, False) for each in moves.resizings(point))
        for number, (proposal, recount) in enumerate(listed):
            start = self.problem.admit(*proposal)
            if start is not None and start.shape != point.shape:
                yield number, start, recount

    def take_detours(self) -> None:
        """A level more or less may pay only once its neighbours have adjusted, so let them."""
        taken: set[object] = set()
        while self.climber.work < MAX_WORK:
            best = self.best
            keys = [_surroundings(best.point, at) for at in range(len(best.point.blocks))]
            untried = [
                (found.value, at, number, key)
                for at, key in enumerate(keys)
                for number, found in self.detours.get(key, [])
                if (key, number) not in taken
            ]
            if not untried:
                return
            _, at, wanted, key = max(untried, key=lambda each: each[0])
            taken.add((key, wanted))
            for number, start, _ in self.neighbours(best, at):
                if number == wanted:
                    adjusted = self.adjusted(self.fit(start), at)
                    if self.judge.beats(adjusted, best):
                        self.descend(adjusted)

    def adjusted(self, peak: Peak, around: int) -> Peak:
        """The peak after the few best moves of one atom near a level."""
        for _ in range(MAX_ADJUSTMENTS):
            near = range(max(around - 1, 0), min(around + 3, len(peak.loose)))
            proposals = (each for at in near for each in moves.transfers(peak.point, at, 1))
            starts = filter(None, (self.problem.admit(*each) for each in proposals))
            found = [self.fit(start, peak.value, recount=False) for start in starts]
            better = max(found, key=lambda each: each.value, default=peak)
            if better.value <= peak.value or len(better.loose) != len(peak.loose):
                return better if better.value > peak.value else peak
            peak = better
        return peak


def _surroundings(point: Start, at: int) -> object:
    """The counts near a level, roughly. Far levels hardly affect which moves help there."""
    counts = point.shape[0]
    near = sum(counts[: max(at - 1, 0)]), *counts[max(at - 1, 0) : at + 3]
    rough = (k if k < _EXACT_COUNTS else round(math.log(k) / _COUNT_RESOLUTION) for k in near)
    return *rough, at == 0, min(len(counts) - at, 4), at + 3 > len(counts) and point.continuous > 0
