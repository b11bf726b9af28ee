"""Best-first branch and bound that records its steps. It only chooses; the kernel decides."""

import heapq
import itertools
from dataclasses import dataclass

from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import Node
from pmlexact.proof.kernel.rules import root, rule_of, shrunk_children
from pmlexact.proof.limits import MAX_BLOCKS
from pmlexact.proof.search.case import Case
from pmlexact.proof.search.strategy import Strategy
from pmlexact.proof.steps import Step

# A tail's moments allow fractions of atoms, which matters the more the larger its atoms may be.
LOWER_ABOVE = 2.3  # a tail whose atoms may be larger is lowered before anything else
LOWER_DOWN_TO = 1.1  # down to here, so is one that seems hopeless, or takes over PATIENCE nodes
PATIENCE = 20_000
SHORT_PATIENCE = 600  # if lowering cuts through no level of the claim, it costs little


@dataclass(slots=True)
class _Branch:
    """Until it is expanded, a branch stands for a bound step."""

    step: Step = Step("B")  # noqa: RUF009 - a tuple
    children: tuple["_Branch", ...] = ()


_EMPTY, _BOUNDED = _Branch(Step("E")), _Branch()


@dataclass(slots=True)
class _Trial:
    """An attempt to close a case without lowering its tail. It is undone if it seems to fail."""

    branch: _Branch
    case: Case
    patience: int
    nodes: int = 0
    undone: bool = False


class Search:
    """One proof tree in the making, for the whole class or for one shrunk node."""

    def __init__(self, claim: Claim, node: Node | None = None) -> None:
        self.claim, self._strategy = claim, Strategy(claim)
        self.nodes = 0
        self.stuck = False  # some case can be neither closed nor divided
        self._open: list[tuple[float, int, Case, _Branch, _Trial | None]] = []
        self._order = itertools.count()
        self._root = self._add(node or claim.shrunk(root(claim)), None, None)
        self._opening = None if node else self._strategy.opening()

    @property
    def work(self) -> int:
        """The cost so far: roughly microseconds, but the same on every run."""
        return self._strategy.meter.work

    def highest(self) -> Case | None:
        """The open case with the highest bound; None once the proof is complete."""
        while self._open and (trial := self._open[0][-1]) and trial.undone:
            heapq.heappop(self._open)
        return self._open[0][2] if self._open else None

    def expand(self) -> None:
        """Take one step at the case that `highest` has just given."""
        entry = heapq.heappop(self._open)
        _, _, case, branch, trial = entry
        step = self._opening if branch is self._root else None
        if trial is not None and (
            trial.nodes > trial.patience or self._strategy.seems_hopeless(case)
        ):
            trial.undone = True
            case, branch, trial = trial.case, trial.branch, None
            step = self._strategy.lowering(case.node)
        elif step is None and trial is None and _can_be_lowered(case.node):
            if case.node.largest_tail_atom > LOWER_ABOVE:
                step = self._strategy.lowering(case.node)
            else:
                is_cheap = self._strategy.lowering_spares_claim(case.node)
                trial = _Trial(branch, case, SHORT_PATIENCE if is_cheap else PATIENCE)
        if (step := step or self._strategy.step(case)) is None:
            heapq.heappush(self._open, entry)
            self.stuck = True
            return
        children = shrunk_children(self.claim, case.node, rule_of(step))
        branch.step = step
        branch.children = tuple([self._add(child, case, trial) for child in children])

    def steps(self) -> list[Step]:
        """The tree in preorder."""
        steps, pending = [], [self._root]
        while pending:
            branch = pending.pop()
            steps.append(branch.step)
            pending.extend(reversed(branch.children))
        return steps

    def _add(self, node: Node | None, parent: Case | None, trial: _Trial | None) -> _Branch:
        if node is None:
            return _EMPTY
        self.nodes += 1
        if trial is not None:
            trial.nodes += 1
        case = self._strategy.meter.open_case(node, parent)
        if case is None:
            return _BOUNDED
        branch = _Branch()
        heapq.heappush(self._open, (-case.ceiling, next(self._order), case, branch, trial))
        return branch


def _can_be_lowered(node: Node) -> bool:
    has_room = node.size <= MAX_BLOCKS - 4  # for a window, and later a collapse
    return node.has_tail and node.largest_tail_atom > LOWER_DOWN_TO and has_room
