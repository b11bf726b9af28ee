"""Which step to take at a case. The constants were tuned on profiles with n from 10 to 20."""

import math

from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import LOW, SPREAD_LOW, Z_ROWS, Block, Node
from pmlexact.proof.kernel.rule import room_in
from pmlexact.proof.kernel.rules import FewAtoms
from pmlexact.proof.limits import MAX_BLOCKS
from pmlexact.proof.search.case import Case, Meter, short_decimal
from pmlexact.proof.search.conditions import stationarity_step
from pmlexact.proof.search.survey import CURVE, SLOPE, SPREAD_SLOPE, doubt_in
from pmlexact.proof.steps import Step

FEW_ATOMS = 7  # with at most so many atoms, the proof starts from a level for each
# Windows are cut on a geometric grid, with the claim's main level in the middle of one.
WINDOW_RATIO = 1.35
LEAST_ANCHOR, DEFAULT_ANCHOR = 1.1, 2.0
NEAR_RATIO = 1.8  # a level within this factor below t is cut when the tail is lowered
LEAST_CUT = 1.08  # a threshold is at least this factor below t
MOST_COUNTED = 24  # a tail that could fill a larger window is peeled
PEEL_SHARE = 0.81  # of t
# What a split is expected to gain, for each unit of the survey's measures.
SLOPE_GAIN, SPREAD_GAIN, DOUBT_GAIN, PEEL_GAIN = 0.7, 0.3, 2.0, 0.5
TREND_DOUBT = 0.1  # the share of the tail's and windows' doubt that a trend must exceed
WIDE_SPREAD = 0.55  # while a spread's interval is this share of its top, halving it lessens doubt
LOW_SPREAD_CUT = 0.4  # where an interval of spreads from 0 is cut
SMALL_WINDOW = 3  # one of at most so many atoms is unfolded rather than cut
FLAT_SPREAD = 1e-3  # and so is one this even that could not be flattened
FLAT_SPREAD_OF_MANY = 1e-5  # a larger one only where the Hessian must be singular
NARROWEST = 1e-13  # relative width of an interval that is not worth splitting

Option = tuple[float, str, int]
"""The expected gain of a step, its letter, and the row of the box that it acts on."""


class Strategy:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.meter = claim, Meter(claim)
        sizes = [(count, float(p) * claim.profile.n) for p, count in claim.distribution.levels]
        self._level_sizes = [size for count, size in sizes if count > 1]
        anchors = [level for level in sizes if level[1] > LEAST_ANCHOR]
        self._anchor = max(anchors, default=(1, DEFAULT_ANCHOR))[1]

    def opening(self) -> Step | None:
        return Step("F") if FewAtoms.most(self.claim) <= FEW_ATOMS else None

    def lowering(self, node: Node) -> Step:
        """Takes the atoms above the grid's next threshold out of the tail."""
        rung = math.log(node.largest_tail_atom / LEAST_CUT / self._anchor, WINDOW_RATIO)
        size = self._anchor * WINDOW_RATIO ** (math.ceil(rung - 0.5) - 0.5)
        threshold, tail = short_decimal(size, size / 50), len(node.counts) - 1
        fitting = node.blocks()[tail].high / float(threshold) * (1 + 1e-6)
        most = int(min(fitting, room_in(self.claim, node)))
        return Step("N", (tail, threshold, most)) if most <= MOST_COUNTED else _peel(node)

    def lowering_spares_claim(self, node: Node) -> bool:
        """Whether no level of the claim is near the sizes that `lowering` would take."""
        largest = node.largest_tail_atom
        return not any(largest / NEAR_RATIO < size < largest for size in self._level_sizes)

    def seems_hopeless(self, case: Case) -> bool:
        """Whether the bound would stay above the claim however the case were split."""
        removable = (
            sum(case.survey[SLOPE]) + sum(case.survey[CURVE]) + sum(case.survey[SPREAD_SLOPE])
        )
        return case.node.has_tail and case.ceiling - removable > self.meter.floor

    def step(self, case: Case) -> Step | None:
        """None if the case can be neither closed nor divided."""
        node, blocks = case.node, case.node.blocks()
        slope, curve = case.survey[SLOPE], case.survey[CURVE]
        options = [(SLOPE_GAIN * slope[i] + curve[i], "S", i) for i in range(len(blocks))]
        if node.has_tail:
            rows = range(len(blocks), len(blocks) + Z_ROWS)
            options += [(SLOPE_GAIN * slope[i] + curve[i], "Z", i) for i in rows]
            options.append((PEEL_GAIN * curve[-1], "P", -1))
        for i, block in enumerate(blocks):
            if block.is_window:
                options += self._window_options(case, i, block)
        doubt = TREND_DOUBT * sum(gain for gain, _, _ in options[len(blocks) :])
        if step := stationarity_step(self.meter, case, doubt):
            return step
        for _, letter, row in sorted(options, reverse=True):
            if step := _division(node, blocks, letter, row):
                return step
            if letter in "SZV":  # what matters most is already as narrow as floats allow
                break
        return None

    def _window_options(self, case: Case, index: int, window: Block) -> list[Option]:
        bounds = self.meter.bounds
        hull = bounds.window(window.count, case.node.box[index].tobytes(), False)
        mass = (window.low + window.high) / 2
        doubt = DOUBT_GAIN * self.meter.floor * doubt_in(bounds.ring.size, hull, mass)
        slope = SPREAD_GAIN * case.survey[SPREAD_SLOPE][index]
        if _is_nearly_level(window):
            return [(slope + doubt, "N", index)]
        if window.spread_high - window.spread_low > WIDE_SPREAD * window.spread_high:
            return [(slope + doubt, "V", index)]
        return [(slope, "V", index), (doubt, "N", index)]


def _is_nearly_level(window: Block) -> bool:
    is_small = window.count <= SMALL_WINDOW
    return window.spread_high < (FLAT_SPREAD if is_small else FLAT_SPREAD_OF_MANY)


def _peel(node: Node) -> Step:
    largest = node.largest_tail_atom
    return Step("P", (short_decimal(PEEL_SHARE * largest, largest / 30),))


def _division(node: Node, blocks: list[Block], letter: str, row: int) -> Step | None:
    spare_blocks = MAX_BLOCKS - 2 - node.size  # a collapse may add two
    if letter == "P":
        return _peel(node) if spare_blocks > 0 and node.largest_tail_atom > 1e-6 else None
    if letter == "N":
        window = blocks[row]
        if window.count <= spare_blocks and (
            window.count <= SMALL_WINDOW or _is_nearly_level(window)
        ):
            return Step("U", (row,))
        width = window.largest - window.smallest
        threshold = short_decimal(window.smallest + width / 2, width / 8)
        return Step("N", (row, threshold, window.count)) if spare_blocks > 1 else None
    column = SPREAD_LOW if letter == "V" else LOW
    low, high = node.box[row, column : column + 2].tolist()
    if not high - low > NARROWEST * max(high, 1e-6):
        return None
    middle = LOW_SPREAD_CUT * high if letter == "V" and low == 0 else (low + high) / 2
    index = row - len(blocks) + 1 if letter == "Z" else row
    return Step(letter, (index, short_decimal(middle, (high - low) / 8)))
