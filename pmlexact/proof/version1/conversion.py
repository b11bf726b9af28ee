"""Follows a version 1 tree beside the present kernel, and writes each step in exact numbers."""

from typing import NamedTuple

import numpy as np

from pmlexact.proof.certificate import Certificate, FalseCertificateError
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import Node
from pmlexact.proof.kernel.replay import STEPS_PER_REPORT, checked_children
from pmlexact.proof.kernel.rule import MalformedStepError
from pmlexact.proof.kernel.rules import FewAtoms, rule_of
from pmlexact.proof.limits import MAX_OPEN_CASES, check_provable
from pmlexact.proof.search.tree import Search
from pmlexact.proof.steps import Step, pack, unpack
from pmlexact.proof.version1 import rules
from pmlexact.proof.version1.boxes import OldNode, shrunk
from pmlexact.support.errors import LimitError
from pmlexact.support.progress import Progress

# Searching mends what the two kernels round differently. It must not stand in for a proof.
NODES_PER_REPAIR = 1000
REPAIR_NODES_PER_STEP = 2
NODES_FOR_FEWER_ATOMS = 200_000
MOST_REREADINGS = 20  # with no further step reached


class _Case(NamedTuple):
    """A place in the old tree, in the new one, or in both."""

    old: OldNode | None
    """None if the old proof has no step for it."""
    new: Node | None
    is_needed: bool = True
    """Whether the new proof has a step for it, as it does even for an empty case."""


class _Fork(NamedTuple):
    """Another reading of a step, and the state in which to take it."""

    case: _Case
    reading: rules.Reading
    open_cases: list[_Case]
    read: int
    written: int
    spare_nodes: int


def converted_steps(certificate: Certificate, progress: Progress | None = None) -> str:
    """Packed steps of the present version. Raises `FalseCertificateError` if the old ones fail."""
    profile, limit = certificate.profile, certificate.covered_support
    check_provable(profile, limit)
    if profile.n == 1:
        raise FalseCertificateError("one observation is certain under every distribution")
    if limit is not None and not profile.symbols <= limit <= rules.MAX_BLOCKS:
        raise FalseCertificateError("version 1 has no proof for that maximum support")
    claim = Claim(profile, limit, certificate.distribution, certificate.upper_bound)
    old_steps = unpack(certificate.steps)
    with np.errstate(all="ignore"):
        steps = _Conversion(claim, old_steps, progress).run()
        if limit is None or old_steps[:1] == [Step("F")]:
            return pack(steps)
        if FewAtoms.most(claim) == limit:  # F leads to the explicit atoms that were the old root
            return pack([Step("F"), *steps])
        # The old proof holds, but on more atoms than any step now gives. Fewer are easier.
        if (search := _finished(Search(claim), NODES_FOR_FEWER_ATOMS)) is None:
            raise LimitError("this version 1 proof could not be converted; run `prove` again")
        return pack(search.steps())


def _finished(search: Search, most_nodes: int) -> Search | None:
    while search.highest() is not None:
        if search.stuck or search.nodes > most_nodes:
            return None
        search.expand()
    return search


class _Conversion:
    def __init__(self, claim: Claim, old_steps: list[Step], progress: Progress | None) -> None:
        self.claim, self.old_steps, self.progress = claim, old_steps, progress
        self.parts = tuple(claim.profile.counts)
        self.read, self.spare_nodes = 0, REPAIR_NODES_PER_STEP * len(old_steps)
        self.steps: list[Step] = []
        self.forks: list[_Fork] = []
        old = rules.root(claim)
        self.open_cases = [_Case(old, claim.shrunk(rules.as_node(old)))]

    def run(self) -> list[Step]:
        """After a fault, goes back to the last step that could be read in another way."""
        fork, furthest, rereadings = None, -1, 0
        while True:
            try:
                self._follow(fork)
                return self.steps
            except FalseCertificateError as error:
                if self.read > furthest:
                    fault, furthest, rereadings = error, self.read, 0
                if not self.forks or rereadings == MOST_REREADINGS:
                    raise fault from None
                fork, rereadings = self.forks.pop(), rereadings + 1

    def _follow(self, fork: _Fork | None) -> None:
        if fork:
            self.open_cases, self.read = fork.open_cases, fork.read
            self.spare_nodes = fork.spare_nodes
            del self.steps[fork.written :]
            self._take(fork.case, fork.reading)
        while self.open_cases:
            case = self.open_cases.pop()
            if case.old is None:
                self._close(case)
            else:
                self._take(case, self._next_reading(case, case.old))
        if self.read < len(self.old_steps):
            raise FalseCertificateError(f"the proof is over before step {self.read + 1:,}")

    def _next_reading(self, case: _Case, old: OldNode) -> rules.Reading:
        if self.read == len(self.old_steps):
            raise FalseCertificateError("the steps end with cases still open")
        self.read += 1
        if self.progress and self.read % STEPS_PER_REPORT == 0:
            self.progress("converting steps", self.read, len(self.old_steps))
        if len(old.counts) > rules.MAX_BLOCKS or len(self.open_cases) > MAX_OPEN_CASES:
            raise self._fault()
        try:
            first, *others = rules.readings(
                self.claim, old, case.new, self.old_steps[self.read - 1]
            )
        except MalformedStepError:
            raise self._fault() from None
        for other in others:
            state = self.open_cases.copy(), self.read, len(self.steps), self.spare_nodes
            self.forks.append(_Fork(case, other, *state))
        return first

    def _take(self, case: _Case, reading: rules.Reading) -> None:
        """Where the new proof ends first, the old children are still followed, to skip them."""
        children = self._new_children(case, reading.step)
        if children is None:
            self._close(case)
        else:
            self.steps.append(reading.step)
        new = {} if children is None else dict(zip(reading.places, children, strict=True))
        for place in sorted(new.keys() | reading.old_children.keys(), reverse=True):
            old = reading.old_children.get(place)
            self.open_cases.append(
                _Case(old and shrunk(self.parts, old), new.get(place), place in new)
            )

    def _new_children(self, case: _Case, step: Step) -> list[Node | None] | None:
        try:
            return case.new and checked_children(self.claim, case.new, rule_of(step))
        except MalformedStepError:
            return None

    def _close(self, case: _Case) -> None:
        """Finishes a case without the help of an old step."""
        if case.new is not None:
            self.steps += self._repair(case.new)
        elif case.is_needed:
            self.steps.append(Step("E"))

    def _repair(self, node: Node) -> list[Step]:
        most = min(NODES_PER_REPAIR, self.spare_nodes)
        search = _finished(Search(self.claim, node), most) if self.claim.value_floor > 0 else None
        if search is None:
            raise self._fault()
        self.spare_nodes -= search.nodes
        return search.steps()

    def _fault(self) -> FalseCertificateError:
        letter = self.old_steps[self.read - 1].letter
        return FalseCertificateError(f"step {self.read:,} (rule {letter}) does not hold")
