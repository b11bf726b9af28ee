"""What is left of a tail when its largest atom becomes a level of its own."""

from pmlexact.proof.kernel.node import TAIL, Block, Interval, Node, unknown_tail
from pmlexact.proof.kernel.rounding import SAFE_DIVISOR, down, up

LARGEST_SHARE = 0.9  # if the atom may take more of the tail, nothing is said of the rest's shape


def peeled(node: Node, threshold: float) -> Node:
    """The node in which the tail's largest atom, of at least `threshold`, has left it."""
    *head, tail = node.blocks()
    z1, z2, _, _, (tau, largest) = node.tail_rows()
    rest_low = max(down(tail.low - largest), down(tail.low * (1 - tau)), 0.0)
    rows = unknown_tail(largest)
    share_low = max(down(threshold / max(tail.high, threshold)), 0.0)
    if share_low < tau < LARGEST_SHARE:
        rows[:2] = _moments_left(z1, z2, share_low, tau)
    rest = Block(TAIL, rest_low, up(tail.high - threshold))
    return Node.of([*head, Block(1, threshold, largest), rest], rows)


def _moments_left(
    z1: list[float], z2: list[float], share_low: float, share_high: float
) -> list[Interval]:
    """Bounds on z1 and z2 of the rest, if the atom's share of the tail is between these two."""
    most_left, least_left = 1 - share_low, 1 - share_high
    first_low = max(down((z1[0] - up(share_high * share_high)) / (most_left * most_left)), 0.0)
    first_high = max(z1[1] - down(share_low * share_low), 0.0) / (least_left * least_left)
    first = first_low, (first_high := min(up(first_high), 1.0))
    if min(first) < SAFE_DIVISOR:
        return [first, (0.0, 1.0)]
    near = max(share_low - z1[1], z1[0] - share_high, 0.0)  # the share's distance from z1
    far = max(share_high - z1[0], z1[1] - share_low)
    low = down(z1[0] * z2[0]) - up(share_high * far * far / least_left)
    high = up(z1[1] * z2[1]) - down(share_low * near * near / most_left)
    second_low = down(low / (most_left * most_left * most_left * first_high))
    second_high = up(high / (least_left * least_left * least_left * first_low))
    return [first, (max(second_low, 0.0), min(second_high, 1.0))]
