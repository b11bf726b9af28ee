"""Reads a list of numbers as programs print it, which may take several lines."""

import re
from collections.abc import Sequence

from pmlexact.support.errors import InputError
from pmlexact.testing.grader.answer import SUM_SLACK, Answer
from pmlexact.testing.grader.replies import excerpt

_ONE_LINE = "print the numbers on one line, or in one pair of brackets"
_SEPARATORS = str.maketrans("[](),;", " " * 6)
# What numpy, Julia, R and Octave print around a list, or for an empty one.
_DRESSING = re.compile(r"array(?=\()|np\.float\d+|Float\d+(?=\[)|numeric\(0\)|\(\d+x\d+\)")
_ELISIONS = ("...", "\u2026", "max.print")
# R begins each line of a vector with the position of its first number: "[1] 0.5 0.5".
_R_POSITION = re.compile(r"\[(\d{1,9})\]")
_R_VECTOR = re.compile(r"\[1\]\s+\S")
_R_MATRIX_OR_LIST = re.compile(r"\[,1\]|\[\[1\]\]\s+\[1\]")


def printed_answer(lines: Sequence[str]) -> Answer:
    """The distribution that begins on the first line. Later lines may be more of it, or chatter."""
    found, doubtful_lines = _list_and_doubts(lines)
    answer = Answer.from_words(found)
    for line in doubtful_lines:
        if _could_be_more_of(answer, line):
            raise InputError(
                f"the later line '{excerpt(line, 40)}' may be more of the answer; {_ONE_LINE}"
            )
    return answer


def printed_words(lines: Sequence[str]) -> list[str]:
    """The numbers, as text, of the list that begins on the first line."""
    return _list_and_doubts(lines)[0]


def _list_and_doubts(lines: Sequence[str]) -> tuple[list[str], Sequence[str]]:
    """The list, and the later lines if nothing marks where it ends."""
    if _R_MATRIX_OR_LIST.match(" ".join(lines[:2])):
        raise InputError("this is a matrix or a list of R; print as.vector(unlist(p))")
    if _R_VECTOR.match(lines[0]):
        return _r_vector(lines), []
    depth = 0
    for used, line in enumerate(lines, 1):
        depth += sum(map(line.count, "[(")) - sum(map(line.count, "])"))
        if depth <= 0:
            text = " ".join(lines[:used])
            _refuse_elision(text)
            return _words(text), [] if text.endswith(("]", ")")) else lines[used:]
    raise InputError("the list's bracket is never closed")


def _r_vector(lines: Sequence[str]) -> list[str]:
    found: list[str] = []
    for line in lines:
        position = _R_POSITION.match(line)
        if found and (position is None or position[1] == "1"):
            if "max.print" in line:
                _refuse_elision(line)
            break
        for word in line.split():
            if (position := _R_POSITION.fullmatch(word)) is None:
                found += _words(word)
            elif int(position[1]) != len(found) + 1:
                raise InputError(f"R's position {word} follows {len(found)} numbers; {_ONE_LINE}")
    return found


def _refuse_elision(text: str) -> None:
    if any(mark in text for mark in _ELISIONS):
        raise InputError("the list was shortened for display; print all of its numbers")


def _words(text: str) -> list[str]:
    if "(" in text or "F" in text:  # the search is slow on a long line of plain numbers
        text = _DRESSING.sub(" ", text)
    return text.translate(_SEPARATORS).split()


def _could_be_more_of(answer: Answer, line: str) -> bool:
    """Whether the line holds only numbers, one of which would bring the sum nearer to 1."""
    missing = float(1 - answer.total)
    largest_that_fits = min(2 * missing, missing + float(SUM_SLACK))
    try:
        numbers = [_rough_value(word) for word in _words(_R_POSITION.sub(" ", line, 1))]
    except (ValueError, ZeroDivisionError):
        return False
    return any(0 < number < largest_that_fits for number in numbers)


def _rough_value(word: str) -> float:
    top, _, bottom = word.partition("*")[0].partition("/")
    return float(top) / float(bottom or 1)
