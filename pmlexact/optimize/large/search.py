"""Local search over shapes by the estimated likelihood, with close calls left to the walk."""

import math
from collections.abc import Iterable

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
FINALISTS = 4  # ends of descents that get a last look
MAX_ADJUSTMENTS = 4  # moves of one atom in a detour
# The judge's seconds in all and for one walk: while searching, and for the last look.
SEARCHING_ALLOWANCE, FINAL_ALLOWANCE = (2.5, 0.04), (1.5, 0.3)
_EXACT_COUNTS, _COUNT_RESOLUTION = 30, 0.04  # larger counts are the same within this share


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
        earlier = self.best
        self.descend(earlier)
        self.consider(earlier)  # judgements on different windows can go round in a circle
        summit = self.climber.settled(self.best.point)
        if summit.value > self.best.value and not self.judge.beats(self.best, summit):
            self.best = summit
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
        # Moves of single atoms are cheap, and often come in long runs, so they are tried first.
        for proposals in (self.transfers, self.regroupings):
            found = [self.fit(start, peak.value, recount) for start, recount in proposals(peak, at)]
            for rival in sorted(found, key=lambda each: -each.value):
                if rival.point.shape != peak.point.shape and self.judge.beats(rival, peak):
                    further = self.climber.settled(rival.point)
                    return further if self.judge.beats(further, rival) else rival
        self.settled.add(surroundings)
        self.detours[surroundings] = [
            (number, rival)
            for number, rival in enumerate(found)
            if len(rival.loose) != len(peak.loose) and rival.value > peak.value - DETOUR
        ]
        return None

    def transfers(self, peak: Peak, at: int) -> list[tuple[Start, bool]]:
        """Shapes with atoms moved from or to a level, and whether loose counts may then move."""
        starts = self.admitted(moves.transfers(peak.point, at, 1), False)
        if not peak.loose[at]:  # across a loose boundary, recounting would undo it
            starts += self.admitted(moves.transfers(peak.point, at, 2), True)
        return starts

    def regroupings(self, peak: Peak, at: int) -> list[tuple[Start, bool]]:
        """As `transfers`, for shapes with a level more or less. Recounts can lose a single atom."""
        point = peak.point
        starts = self.admitted(moves.regroupings(point, at, self.profile.symbols), True)
        starts += self.admitted(moves.splits(point, at, set()), False)
        if at + 1 == len(point.blocks):
            starts += self.admitted(moves.resizings(point), False)
        return starts

    def admitted(self, proposals: Iterable[Proposal], recount: bool) -> list[tuple[Start, bool]]:
        return [(start, recount) for each in proposals if (start := self.problem.admit(*each))]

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
            for start, recount in self.regroupings(best, at)[wanted : wanted + 1]:
                adjusted = self.adjusted(self.fit(start, recount=recount), at)
                if self.judge.beats(adjusted, best):
                    self.descend(adjusted)

    def adjusted(self, peak: Peak, around: int) -> Peak:
        """The peak after the few best moves of one atom near a level."""
        for _ in range(MAX_ADJUSTMENTS):
            near = range(max(around - 1, 0), min(around + 3, len(peak.loose)))
            proposals = (each for at in near for each in moves.transfers(peak.point, at, 1))
            starts = self.admitted(proposals, recount=False)
            found = [self.fit(start, peak.value, False) for start, _ in starts]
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
