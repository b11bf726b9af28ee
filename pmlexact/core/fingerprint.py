"""Where j stands in a fingerprint, be it a file, a data frame or a list.

A fingerprint gives, for each count j, the number n_j of symbols that were seen j times.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

# A letter with a subscript, such as n_j, Vm or N(r), heads the numbers of symbols.
_SUBSCRIPTED = re.compile(r"(?:[a-z]|phi) ?([a-z])")
# Weaker evidence, as these words are used in both senses.
_LIKELY_J = re.compile(r"[ikmr]|times( seen)?|seen|abundance|multiplicity")
_LIKELY_SYMBOLS = re.compile(r".*\b(species|symbols|types|words|prevalence)|[fhnv] ?[ijkmrx]")


def named_j(headings: Sequence[str]) -> int | None:
    """The column that is surely j: one so named, or the subscript of another, as m is of Vm."""
    names = list(map(_plain, headings))
    subscripts = [match[1] for name in names if (match := _SUBSCRIPTED.fullmatch(name))]
    candidates = ("j", *subscripts, "var1", "index")  # R's and pandas' names for what was counted
    return next((names.index(name) for name in candidates if name in names), None)


def place_of_j(headings: Sequence[str], columns: Sequence[Sequence[Any]]) -> int | None:
    """Which of two columns is j, or None if that is unclear.

    It is the first, unless the headings say otherwise or only the second column ascends.
    """
    if (named := named_j(headings)) is not None:
        return named
    first, second = map(_plain, headings)
    if second and (first in ("", "unnamed 0", second)):
        return 0  # the names of the rows, as R and pandas write a table of counts
    only_second_ascends = _ascends(columns[1]) and not _ascends(columns[0])
    if _suggest_order(first, second):
        return 0
    if _suggest_order(second, first):
        return 1 if only_second_ascends else None
    may_run_across = bool(first) and len(columns[0]) == 1  # as f1,f2 above 4,2
    return None if only_second_ascends or may_run_across else 0


def other_reading(vector: Sequence[int]) -> str | None:
    """Why a plain list might not be n_1, n_2, ..., and what to do then; None if it surely is."""
    if vector and vector[0] == 0:
        return "the list may start at j = 0, as bincount makes it; if so, drop its first 0"
    if len(vector) > 2 and len(vector) % 2 == 0 and _ascends(vector[::2]):
        return "the list may be pairs of j and n_j in a row; if so, give them as two columns"
    return None


def _suggest_order(j_heading: str, symbols_heading: str) -> bool:
    return bool(_LIKELY_J.fullmatch(j_heading) or _LIKELY_SYMBOLS.fullmatch(symbols_heading))


def _ascends(values: Sequence[Any]) -> bool:
    return all(earlier < later for earlier, later in pairwise(values))


def _plain(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.lower()))
