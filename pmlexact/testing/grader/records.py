"""Reads answers files and stored vectors, as lists of JSON objects."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pmlexact.core.profile import Profile, check_max_support
from pmlexact.numbers import shown, whole_number
from pmlexact.readers.grid import decode
from pmlexact.support.errors import InputError
from pmlexact.support.json_input import json_decoder
from pmlexact.support.limits import check_limit
from pmlexact.testing.grader.answer import MAX_COUNT, Answer, flat_list
from pmlexact.testing.grader.replies import Failure, excerpt
from pmlexact.testing.vectors.cases import Question
from pmlexact.testing.vectors.files import FORMAT, VERSION

EXAMPLE = '{"profile": [3,1,1], "probabilities": [0.6]}'
MAX_FILE_BYTES = 2**28  # the numbers in it then take about 1 GB
_LONGEST_INT = 1000  # digits; Python refuses to convert or print much longer ones
_BETWEEN_DOCUMENTS = re.compile(r"(?:\s+|(?:#|//|```)[^\r\n]*)*+")  # comments and code fences

Source = str | os.PathLike[str] | bytes | Iterable[Mapping[str, Any]]
"""The path of a file, its bytes, or the objects that it would hold."""


class Record(NamedTuple):
    """One object of a file, and where it stands there."""

    place: str
    fields: Mapping[str, Any]
    line: int | None = None

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this record in any complaint about input."""
        try:
            yield
        except InputError as error:
            raise type(error)(f"{self.place}: {error}") from None

    def get(self, key: str) -> Any:
        if key not in self.fields:
            raise InputError(f'{self.place} has no "{key}"; it has {shown(list(self.fields))}')
        return self.fields[key]

    def question(self) -> Question:
        """The profile and the limit on the support. MATLAB and R write null as [] or {}."""
        counts = _unboxed(self.get("profile"))
        with self.blamed():
            if not isinstance(counts, Profile):
                is_text = isinstance(counts, str)
                counts = Profile.parse(counts) if is_text else Profile(flat_list(counts))
            limit = _unboxed(flat_list(self.fields.get("max_support")) or None)
            if limit is not None:
                limit = whole_number(limit, "the maximum support")
                check_limit("the maximum support", limit, MAX_COUNT, "Leave it out")
            return counts, check_max_support(counts, limit)

    def answer(self) -> Callable[[], Answer | Failure]:
        """Checks that a distribution or an "error" is given, and returns what interprets it."""
        if self.fields.keys().isdisjoint(["probabilities", "levels"]) and "error" in self.fields:
            return lambda: Failure("crash", excerpt(str(_unboxed(self.fields["error"]))))
        return self.distribution()

    def distribution(self) -> Callable[[], Answer]:
        """As `answer`, where only a distribution will do."""
        if "levels" in self.fields and "probabilities" not in self.fields:
            return lambda: Answer(_levels(self.fields["levels"]))
        probabilities = self.get("probabilities")
        return lambda: Answer.of(probabilities)


def plain_number(value: Any) -> Any:
    """The most exact form of a number from the vectors; any other value is left as it is."""
    value = _unboxed(value)
    if isinstance(value, Mapping):
        return _unboxed(value.get("exact", value.get("decimal", value)))
    return value


def _unboxed(value: Any) -> Any:
    """R's jsonlite writes each number or string as a list of one."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _as_list(value: Any) -> list[Any]:
    """MATLAB writes a list of one as the thing itself."""
    return value if isinstance(value, list) else [value]


def _levels(levels: Any) -> Iterator[tuple[Any, int]]:
    """From objects that hold one level each, or a list of probabilities and a list of counts."""
    for level in _as_list(levels):
        if not isinstance(level, Mapping) or not {"probability", "count"} <= level.keys():
            raise InputError(f'a level needs "probability" and "count", not {shown(level)}')
        values, counts = _as_list(level["probability"]), _as_list(level["count"])
        if len(values) != len(counts):
            raise InputError(
                f"the levels have {len(values)} probabilities and {len(counts)} counts"
            )
        for value, count in zip(values, counts, strict=True):
            yield plain_number(value), whole_number(count, "a count")


def read_records(source: Source, parse_float: Callable[[str], Any] = float) -> list[Record]:
    """The objects of JSON Lines, of a JSON list, or under `cases` as in the vectors."""
    if isinstance(source, str | os.PathLike):
        source = Path(source).read_bytes()
    if isinstance(source, bytes):
        found = [
            record
            for line, document in _documents(source, parse_float)
            for record in _unpack(document, line)
        ]
    else:
        found = _unpack(source if isinstance(source, Mapping) else list(source))
    if not found:
        raise InputError(f"there is nothing to grade; write one line for each case: {EXAMPLE}")
    for place, fields, _ in found:
        if not isinstance(fields, Mapping):
            raise InputError(f"{place} is {shown(fields)}, not an object such as {EXAMPLE}")
    return found


def _documents(data: bytes, parse_float: Callable[[str], Any]) -> Iterator[tuple[int, Any]]:
    decoder = json_decoder(parse_float=parse_float, parse_int=_int_or_text)
    line, counted, position = 1, 0, 0
    text = decode(data, MAX_FILE_BYTES, 'Split it, or give equal atoms as "levels"')
    try:
        while (gap := _BETWEEN_DOCUMENTS.match(text, position)) and gap.end() < len(text):
            line, counted = line + text.count("\n", counted, gap.end()), gap.end()
            document, position = decoder.raw_decode(text, counted)
            yield line, document
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {line} is not valid JSON ({error}); each line should be like {EXAMPLE}"
        ) from None
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None
    except RecursionError:
        raise InputError(f"line {line} has too deep a nesting") from None


def _int_or_text(digits: str) -> int | str:
    return int(digits) if len(digits) <= _LONGEST_INT else digits


def _unpack(document: Any, line: int | None = None) -> list[Record]:
    if isinstance(document, Mapping) and "cases" in document:
        version = _unboxed(document.get("version"))
        if _unboxed(document.get("format")) == FORMAT and version != VERSION:
            raise InputError(
                f"these vectors have version {shown(version)}, and this release "
                f"reads version {VERSION}; upgrade pmlexact"
            )
        document = _as_list(document["cases"])
    if isinstance(document, list):
        return [Record(f"case {number}", case) for number, case in enumerate(document, 1)]
    return [Record("answer" if line is None else f"line {line}", document, line)]
