"""Replacing a tail by explicit blocks, from the signs of psi' and its derivatives (lemma 8)."""

import math
import re
from collections.abc import Iterable

import numpy as np

from pmlexact.proof.kernel.bounds import psi_has_signs
from pmlexact.proof.kernel.node import DUST, TAIL_ROWS, Node
from pmlexact.proof.kernel.rounding import down, up
from pmlexact.proof.kernel.tables import Tables

MAX_LEVEL_COUNTS = 64

# A sign of the k-th derivative of psi is the integer +k or -k, and this letter.
LETTERS = {-1: "n", 1: "p", -2: "f", 2: "r", -3: "d", 3: "u"}  # psi' is: negative, positive,
NO_ATOM = re.compile("[nf]*")  # falling, rising, curving down, curving up
ONE_ATOM = re.compile("[nfru]*p*")
ONE_LEVEL = re.compile("[nfru]*[pfrd]*n*")

Block = tuple[int, float, float]


def spell(signs: Iterable[int]) -> str:
    return "".join(LETTERS.get(sign, "?") for sign in signs)


def piece_ends(largest: float, pieces: int) -> list[float]:
    return [largest * (i / pieces) for i in range(pieces + 1)]


def level_counts(node: Node, dust: bool) -> range | None:
    """The numbers of atoms that the tail's top level can have, if they are few."""
    (z1_low, z1_high), (z2_low, _), *_, (tau, _) = node.box[-TAIL_ROWS:].tolist()
    if min(z1_low, tau) < 2.0**-40:
        return None
    fewest = math.floor(down(z1_low / (tau * tau) if dust else 1 / z1_high))
    most = math.floor(up(min(1.0, z1_high / (z1_low + z2_low)) / (z1_low + z2_low)))
    return range(max(fewest, 1), most + 1) if most - fewest < MAX_LEVEL_COUNTS else None


def may_have_dust(tables: Tables, node: Node) -> bool:
    excluding = ([[1.0, -1.0, 0.0, 0.0]], [[2.0, 1.0, 0.0, 0.0]])
    return not any(psi_has_signs(tables, *node, np.array(test)) for test in excluding)


def collapse(tables: Tables, node: Node, signs: tuple[int, ...]) -> list[Node] | None:
    """The children, given one sign for each of some equal pieces of [0, t]; None if unproved."""
    head = len(node.counts) - 1
    (mass_low, mass_high), z1, z2, _, _, (tau, largest) = node.box[head:].tolist()
    word = spell(signs)
    if not word or not ONE_LEVEL.fullmatch(word):
        return None
    ends = piece_ends(largest, len(signs))
    tests = [(abs(sign), sign / abs(sign), ends[i], ends[i + 1]) for i, sign in enumerate(signs)]
    if not psi_has_signs(tables, *node, np.array(tests, dtype=float)):
        return None
    smallest = ends[len(word) - len(word.lstrip("nf"))]  # no atom is below this
    dust: list[Block] = [(DUST, 0.0, mass_high)] if may_have_dust(tables, node) else []

    def lone_atom(limit: float) -> list[list[Block]]:
        return [[(1, smallest, limit)], []] if smallest > 0 else [[(1, 0.0, limit)]]

    if NO_ATOM.fullmatch(word):
        endings: list[list[Block]] = [[]]
    elif ONE_ATOM.fullmatch(word):
        endings = lone_atom(largest)
    elif (counts := level_counts(node, bool(dust))) is None:
        return None
    else:
        endings = []
        for count in counts:
            low = max(z1[0] + z2[0], math.sqrt(z1[0] / (count + 1)))
            high = min(tau, math.sqrt(z1[1] / count))
            size_low, size_high = max(low * mass_low, smallest), min(high * mass_high, largest)
            level = (count, max(down(count * size_low), 0.0), up(count * size_high))
            endings += [[level, *atom] for atom in lone_atom(up(size_high))]
    kept = [(int(node.counts[i]), *node.box[i]) for i in range(head)]
    layouts = [blocks for ending in endings if (blocks := kept + ending + dust)]
    return [
        Node(np.array([b[0] for b in blocks], dtype=np.int64), np.array([b[1:] for b in blocks]))
        for blocks in layouts
    ]
