"""Listing and counting the profiles of a sample size: the partitions of n."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, repeat, starmap

from flint import fmpz

from pmlexact.core.profile import MAX_SAMPLE_SIZE, Profile
from pmlexact.numbers import shown, whole_number
from pmlexact.support.errors import LimitError

MAX_COUNTED = 10**12
MAX_COUNTING_STEPS = 3 * 10**7
_TABLED = 26  # endings of at most this sum are listed once and shared

Counts = tuple[int, ...]


def profiles(n: int, max_parts: int | None = None) -> Iterator[Profile]:
    """Yield each profile of n with at most `max_parts` symbols, from (n) down to (1, ..., 1).

    >>> [str(profile) for profile in profiles(4)]
    ['4', '3,1', '2,2', '2,1,1', '1^4']
    """
    n = whole_number(n, "n", 1)
    if n > MAX_SAMPLE_SIZE:
        raise LimitError(
            f"n = {shown(n)} is past the limit of {MAX_SAMPLE_SIZE:,} for listing profiles; "
            "they can still be counted"
        )
    return _profiles(n, _parts_allowed(n, max_parts))


def profiles_up_to(largest: int, max_parts: int | None = None) -> list[Profile]:
    """Every profile with n from 1 to `largest`, smallest first."""
    return [profile for n in range(1, largest + 1) for profile in profiles(n, max_parts)]


def _profiles(n: int, max_parts: int) -> Iterator[Profile]:
    blanks = starmap(object.__new__, repeat((Profile,)))  # these counts need no checks
    for head, endings in _heads(n, max_parts):
        for ending, profile in zip(endings, blanks, strict=False):
            profile._counts = head + ending
            yield profile


def _heads(n: int, max_parts: int) -> Iterator[tuple[Counts, list[Counts]]]:
    """Each run of largest parts that leaves a small sum, with all the ways to end it."""
    head: list[int] = []
    rest, part = n, n
    while True:
        room = max_parts - len(head)
        if rest <= _TABLED:
            yield tuple(head), _endings(rest, min(part, rest), min(room, rest))
        elif part * room >= rest:
            if part > 1:
                head.append(part)
                rest -= part
                part = min(part, rest)
                continue
            yield tuple(head), [(1,) * rest]
        if not head:
            return
        rest += head[-1]
        part = head.pop() - 1


@cache
def _endings(total: int, largest: int, room: int) -> list[Counts]:
    if total == 0:
        return [()]
    if largest * room < total:
        return []
    rest = total - largest
    with_largest = _endings(rest, min(largest, rest), min(room - 1, rest))
    return [(largest, *ending) for ending in with_largest] + _endings(total, largest - 1, room)


def profile_count(n: int, max_parts: int | None = None) -> int:
    """The number of profiles of n with at most `max_parts` symbols: p(n) when there is no limit.

    >>> profile_count(100), profile_count(40, max_parts=10)
    (190569292, 16928)
    """
    n = whole_number(n, "n")
    parts = _parts_allowed(n, max_parts)
    if n > MAX_COUNTED:
        raise LimitError(
            f"n = {shown(n)} is past the limit of {MAX_COUNTED:.0e} for counting profiles: "
            f"p(n) has about {shown(fmpz(n).isqrt() * 10 // 9)} digits. Use a smaller n"
        )
    if parts == n:
        return int(fmpz(n).partitions_p())
    if n * max(parts, 1) > MAX_COUNTING_STEPS:
        raise LimitError(
            f"counting the profiles of {n:,} with at most {parts:,} parts takes about "
            f"{n * parts:.0e} steps, past the limit of {MAX_COUNTING_STEPS:.0e}. "
            "Lower either number, or count with no limit on the parts"
        )
    # By conjugation, count partitions into parts of size at most `parts`.
    ways = [1] + [0] * n
    for part in range(1, parts + 1):
        for start in range(part):
            ways[start::part] = accumulate(ways[start::part])
    return ways[n]


def _parts_allowed(n: int, max_parts: int | None) -> int:
    return n if max_parts is None else min(n, whole_number(max_parts, "the number of parts"))
