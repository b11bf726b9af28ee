"""Other sound arithmetics, under which a certificate must mean the same."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from pmlexact.proof.kernel import bounds, claim
from pmlexact.proof.kernel.node import HIGH, LARGEST, LOW, SPREAD_HIGH, SPREAD_LOW
from pmlexact.proof.kernel.poisson import CENTRE, RADIUS
from pmlexact.proof.kernel.tail import MOST

WIDENING = 1e-13


def _widen(counts, box):
    """Each end moves out by WIDENING, and by that share of itself."""
    has_tail = len(box) > len(counts)
    pad = WIDENING * (1 + np.abs(box))
    outwards = np.zeros_like(box)
    outwards[:, [LOW, HIGH]] = -1, 1
    outwards[np.ix_(box[:, LARGEST] > 0, [SPREAD_LOW, SPREAD_HIGH])] = -1, 1
    if has_tail:
        outwards[-1, LOW] = 1  # tau is a ceiling too
    np.maximum(box + outwards * pad, 0.0, out=box)


@contextmanager
def wider():
    """Every result of `shrink`, and every bound, is wider than the kernel's."""
    shrink, ceiling, at_corners = claim.shrink, bounds.ceiling, bounds.Bounds.derivative_at_corners

    def wider_shrink(parts, max_support, counts, box):
        is_left = shrink(parts, max_support, counts, box)
        _widen(counts, box)
        return is_left

    def wider_ceiling(n, expansion, shape, weights, sign, box, enough):
        # In proportion to the terms of the sum, as G itself may be far below WIDENING.
        pad = WIDENING * (shape.chances[MOST] @ np.abs(weights[CENTRE])).max()
        found = ceiling(n, expansion, shape, weights, sign, box, enough - pad)
        return found._replace(value=found.value + pad)

    def wider_corners(*arguments, **named):
        found = at_corners(*arguments, **named)
        return found[CENTRE], found[RADIUS] + WIDENING * (np.abs(found[CENTRE]) + found[RADIUS])

    with (
        patch.object(claim, "shrink", wider_shrink),
        patch.object(bounds, "ceiling", wider_ceiling),
        patch.object(bounds.Bounds, "derivative_at_corners", wider_corners),
    ):
        yield


@contextmanager
def tighter():
    """`shrink` makes twice its passes."""
    shrink = claim.shrink
    with patch.object(claim, "shrink", lambda *node: shrink(*node) and shrink(*node)):
        yield
