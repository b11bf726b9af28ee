"""Best-first branch and bound that records its steps. It only chooses; the kernel decides."""

import heapq
import itertools
from dataclasses import dataclass, field

from pmlexact.proof.kernel import rules
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.limits import Step
from pmlexact.proof.kernel.node import TAIL, Node
from pmlexact.proof.strategy import PEEL, Survey, opening, proposals
from pmlexact.proof.survey import survey

BOUND: Step = ("B", ())
PEEL_ABOVE = 2.3  # a tail whose atoms may be larger is peeled before anything else
PEEL_FLOOR = 1.5  # down to here, so is one that is not closed in PATIENCE nodes
PATIENCE = 400


@dataclass(slots=True)
class _Branch:
    """Until it is expanded, a branch stands for a bound step."""

    step: Step = BOUND
    children: list["_Branch"] = field(default_factory=list)


@dataclass(slots=True)
class _Trial:
    """An attempt to close a node without peeling it. If that grows too long, it is undone."""

    branch: _Branch
    node: Node
    nodes: int = 0
    undone: bool = False


@dataclass(slots=True)
class _Case:
    branch: _Branch
    node: Node
    survey: Survey
    peel_above: float
    trial: _Trial | None


class Search:
    """One proof tree in the making."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.nodes = 0
        self.work = 0  # nodes weighted by their size: roughly microseconds, but reproducible
        self.stuck = False  # some node can be neither closed nor divided
        self._open: list[tuple[float, int, _Case]] = []
        self._order = itertools.count()
        self._root = _Branch()
        root = rules.root(claim)
        step = opening(claim)
        if not (step and self._take(self._root, root, step, PEEL_ABOVE, None)):
            self._add(self._root, root, PEEL_ABOVE, None)

    def highest(self) -> _Case | None:
        """The open case with the highest bound; None once the proof is complete."""
        while self._open and (trial := self._open[0][2].trial) and trial.undone:
            heapq.heappop(self._open)
        return self._open[0][2] if self._open else None

    def expand(self) -> None:
        """Take one step at the highest case."""
        case = self.highest()
        assert case is not None
        entry = heapq.heappop(self._open)
        node, trial = case.node, case.trial
        if trial is None and node.counts[-1] == TAIL:
            if node.box[-1, 1] > case.peel_above:
                if self._take(case.branch, node, PEEL, case.peel_above, None):
                    return
            elif node.box[-1, 1] > PEEL_FLOOR:
                trial = _Trial(case.branch, node)
        elif trial is not None and trial.nodes > PATIENCE:
            lower = 0.95 * trial.node.box[-1, 1]
            if self._take(trial.branch, trial.node, PEEL, lower, None):
                trial.undone = True
                return
        for step in proposals(self.claim, node, case.survey):
            if self._take(case.branch, node, step, case.peel_above, trial):
                return
        heapq.heappush(self._open, entry)
        self.stuck = True

    def steps(self) -> tuple[Step, ...]:
        """The tree in preorder."""
        steps, pending = [], [self._root]
        while pending:
            branch = pending.pop()
            steps.append(branch.step)
            pending.extend(reversed(branch.children))
        return tuple(steps)

    def _take(
        self, branch: _Branch, node: Node, step: Step, peel_above: float, trial: _Trial | None
    ) -> bool:
        self.work += _cost(self.claim, node) * (3 * len(step[1]) if step[0] == "T" else 1)
        children = rules.apply(self.claim, node, step)
        if children is None:
            return False
        branch.step, branch.children = step, [_Branch() for _ in children]
        for twig, child in zip(branch.children, children, strict=True):
            self._add(twig, child, peel_above, trial)
        return True

    def _add(self, branch: _Branch, node: Node, peel_above: float, trial: _Trial | None) -> None:
        self.nodes += 1
        self.work += _cost(self.claim, node)
        if trial is not None:
            trial.nodes += 1
        measured = Survey(*survey(self.claim.tables, *node))
        if not measured.ceiling < self.claim.value_floor:
            case = _Case(branch, node, measured, peel_above, trial)
            heapq.heappush(self._open, (-measured.ceiling, next(self._order), case))


def _cost(claim: Claim, node: Node) -> int:
    tables, corners = claim.tables, 1 << len(node.counts)
    if node.counts[-1] != TAIL:
        return 60 + len(tables.size) * corners // 50
    per_monomial = 6 * len(tables.size) + corners * (10 + len(tables.size) // 6)
    return 80 + len(tables.monomials) * per_monomial // 1000
