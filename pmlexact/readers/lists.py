"""Lists as JSON, Python, numpy, R and Octave print them."""

import re
from itertools import groupby

from pmlexact.numbers import shown
from pmlexact.readers.cells import is_number
from pmlexact.readers.grid import Rows
from pmlexact.support.errors import InputError

_QUOTED = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
# Perhaps assigned to a name, or inside a call: x <- c(1, 2) and array([1, 2], dtype=int8).
_ENCLOSED = re.compile(r"(?s)\s*+(?:\w+ *[=<]-? *)?[\w.]*(?:\b\((?=[\[{]))?([(\[{].*[)\]}])[;\s]*")
_ROW_ENDS = frozenset("[](){};")
_R_POSITION = re.compile(r"^ *\[\d+\] |^(\d+ )?Levels: [\s\S]*", re.MULTILINE)
_NO_VALUE = frozenset({"...", "null", "None", "NA", "<NA>", "nan", "NaN", "--"})
_WRAPPED_WIDTH = 5  # R's write() wraps at five numbers; narrower rows are a table's


def listed_rows(text: str) -> Rows | None:
    """The rows of a printed list, a mapping or a matrix, or None if the text is not one."""
    if re.match(r"\s*+\[1\] ", text):
        return _rows(_R_POSITION.sub("", text), r"\S+")
    if (enclosed := _ENCLOSED.fullmatch(text)) is None:
        return {1: tuple(text.split())} if _is_wrapped(text) else None
    body = re.sub(r",\s*dtype=[^()]*\)$", "", enclosed[1])
    outline = re.sub(_QUOTED, "", body[1:])
    closes_early = re.match(r"[^][(){}]*+[)\]}]", outline.rstrip(")]}"))  # as the label (a) does
    if closes_early or (re.match(r"\n\S", body[1:]) and "," not in outline):
        return None  # the brackets belong to symbols
    if re.search(r"\{|[\w:] *[(\[]", outline):
        raise InputError(f"the list {shown(body)} is nested too deeply; give a flat list or a CSV")
    if body[0] == "{" and ":" in outline:
        items = sum(_rows(body, r"[^][(){}\s;,:]+").values(), ())
        return {at // 2 + 1: items[at : at + 2] for at in range(0, len(items), 2)}
    return _rows(body, r"[^][(){}\s;,][^][(){}\n;,]*" if "," in outline else r"[^][(){}\s;]+")


def _rows(text: str, bare_item: str) -> Rows:
    tokens = list(map(str.strip, re.findall(rf"{_QUOTED}|{bare_item}|[][(){{}};]", text)))
    if lacking := _NO_VALUE.intersection(tokens):
        raise InputError(f"the list holds {shown(min(lacking))}, so values are missing from it")
    runs = (run for is_end, run in groupby(tokens, _ROW_ENDS.__contains__) if not is_end)
    unquoted = (tuple(item[1:-1] if item[0] in "\"'" else item for item in run) for run in runs)
    return dict(enumerate(unquoted, 1))


def _is_wrapped(text: str) -> bool:
    """Full lines of numbers and then a shorter one, which no table has."""
    if not re.match(rf"\s*+(\d\S* +){{{_WRAPPED_WIDTH - 1}}}\d", text):
        return False
    *full, last = [len(line.split()) for line in text.strip().split("\n")]
    ends_short = min(full, default=0) >= max(_WRAPPED_WIDTH, last + 1)
    return ends_short and all(map(is_number, set(text.split())))
