"""Shrinking a box, or dividing a block, loses no tail, no window and no true optimum."""

import math

import pytest

from pmlexact import profiles
from pmlexact.proof.kernel import facts, peel
from pmlexact.proof.kernel.claim import Claim
from pmlexact.proof.kernel.node import TAIL
from tests.proof import model
from tests.proof.model import Block, mp
from tests.proof.sampling import (
    WINDOW,
    draws,
    node_with_optimum,
    optimal_point,
    optimum,
    random_case,
)


def classes(n):
    """Each profile, among all distributions and on as many symbols as it shows, or two more."""
    for profile in profiles(n):
        limits = [profile.symbols, profile.symbols + 2] if n < 9 and profile.symbols < 6 else []
        yield from ((profile, limit) for limit in [None, *limits])


def test_whole_atoms_and_whole_counts_keep_every_real_tail():
    for rng in draws(600):
        _, blocks, node = random_case(rng, [TAIL])
        for _ in range(3):
            facts._fit_tail(node.box, len(blocks) - 1)
        assert model.holds(node, blocks)


def test_the_room_keeps_every_tail_that_fits_it():
    for rng in draws(1000):
        _, (tail,), node = random_case(rng, [TAIL], [])
        if not tail.continuous:
            facts._fit_room(len(tail.atoms) + rng.choice([0, 0, 5]), node.box, 0)
            assert model.holds(node, [tail])


def test_the_edges_keep_every_real_window():
    for rng in draws(400):
        _, (window,), node = random_case(rng, [None], [WINDOW])
        for _ in range(3):
            facts._fit_window(len(window.atoms), node.box, 0)
        assert model.holds(node, [window])


def test_the_collisions_keep_every_point_that_has_enough():
    for rng in draws(400):
        _, blocks, node = random_case(rng)
        squares = float(mp.fsum(x * x for x in model.joined(blocks).atoms))
        facts._explain_collisions(math.nextafter(squares, 0), node.counts, node.box)
        assert model.holds(node, blocks)


def test_a_peeled_box_keeps_the_point():
    for rng in draws(600):
        _, (*head, tail), node = random_case(rng, [TAIL])
        if tail.atoms:
            child = peel.peeled(node, float(tail.atoms[0]) * rng.choice([0.5, 0.9, 0.999999]))
            rest = Block(tail.atoms[1:], tail.continuous)
            assert model.holds(child, [*head, Block(tail.atoms[:1]), rest])


@pytest.mark.parametrize("n", range(2, 15))
def test_true_optima_have_the_collisions_of_the_lemma(n):
    for profile, limit in classes(n):
        squares = mp.fsum(x * x for x in optimal_point(profile, limit).atoms)
        collisions = sum(part * (part - 1) for part in profile.counts)
        assert squares * (n - 1) / n >= collisions - model.NOISE, (profile, limit)


@pytest.mark.parametrize("n", range(2, 13))
def test_shrinking_keeps_every_true_optimum(n):
    for rng in draws(4):
        for profile, limit in classes(n):
            claim = Claim(profile, limit, optimum(profile, limit))
            node = node_with_optimum(rng, profile, limit)
            assert claim.shrunk(node), (profile, limit, node)
            assert model.has_point(node, optimal_point(profile, limit)), (profile, limit, node)
