"""Listing and counting the profiles of a sample size: the partitions of n."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, repeat, starmap

from flint import fmpz

from pmlexact.core.profile import MAX_SAMPLE_SIZE, Profile
from pmlexact.numbers import whole_number
from pmlexact.support.limits import check_limit

MAX_COUNTED = 10**12
MAX_COUNTING_STEPS = 3 * 10**7
_TABLED = 26  # endings of at most this sum are listed once and shared

Counts = tuple[int, ...]


def profiles(
    n: int, max_support: int | None = None, *, max_parts: int | None = None
) -> Iterator[Profile]:
    """Yield each profile of n with at most `max_support` symbols, from (n) down to (1, ..., 1).

    `max_parts` is another name for `max_support`.

    >>> [str(profile) for profile in profiles(4)]
    ['4', '3,1', '2,2', '2,1,1', '1^4']
    """
    n = whole_number(n, "n", 1)
    check_limit("for listing profiles, n", n, MAX_SAMPLE_SIZE, "They can still be counted")
    return _profiles(n, _parts_allowed(n, max_support, max_parts))


def profiles_up_to(largest: int, max_support: int | None = None) -> list[Profile]:
    """Every profile with n from 1 to `largest`, smallest first."""
    return [profile for n in range(1, largest + 1) for profile in profiles(n, max_support)]


def _profiles(n: int, max_support: int) -> Iterator[Profile]:
    blanks = starmap(object.__new__, repeat((Profile,)))  # these counts need no checks
    for head, endings in _heads(n, max_support):
        for ending, profile in zip(endings, blanks, strict=False):
            profile._counts = head + ending
            yield profile


def _heads(n: int, max_support: int) -> Iterator[tuple[Counts, list[Counts]]]:
    """Each run of largest parts that leaves a small sum, with all the ways to end it."""
    head: list[int] = []
    rest, part = n, n
    while True:
        room = max_support - len(head)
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


def profile_count(n: int, max_support: int | None = None, *, max_parts: int | None = None) -> int:
    """The number of profiles of n with at most `max_support` symbols: p(n) when there is no limit.

    >>> profile_count(100), profile_count(40, max_support=10)
    (190569292, 16928)
    """
    n = whole_number(n, "n")
    parts = _parts_allowed(n, max_support, max_parts)
    check_limit("for counting profiles, n", n, MAX_COUNTED)
    if parts == n:
        return int(fmpz(n).partitions_p())
    advice = "Lower either, or count with no limit on the symbols"
    check_limit("n times max_support", n * max(parts, 1), MAX_COUNTING_STEPS, advice)
    # By conjugation, count partitions into parts of size at most `parts`.
    ways = [1] + [0] * n
    for part in range(1, parts + 1):
        for start in range(part):
            ways[start::part] = accumulate(ways[start::part])
    return ways[n]


def _parts_allowed(n: int, *limits: int | None) -> int:
    return min([n, *(whole_number(limit, "max_support") for limit in limits if limit is not None)])
