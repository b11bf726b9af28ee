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
from pmlexact.support.errors import InputError
from pmlexact.testing.answer import Answer, flat_list

FORMAT = "pmlexact-vectors"
VERSION = 1
EXAMPLE = '{"profile": [3,1,1], "probabilities": [0.6]}'
_VISIBLE = re.compile(r"\S")

Source = str | os.PathLike[str] | bytes | Iterable[Mapping[str, Any]]
"""The path of a file, its bytes, or the objects that it would hold."""


class Record(NamedTuple):
    """One object of a file, and where it stands there."""

    place: str
    fields: Mapping[str, Any]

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

    def question(self) -> tuple[Profile, int | None]:
        """The profile and the limit on the support.

        MATLAB and R write a list of one number as the number or the reverse, and null as [] or {}.
        """
        counts = self.get("profile")
        with self.blamed():
            if not isinstance(counts, Profile):
                is_text = isinstance(counts, str)
                counts = Profile.parse(counts) if is_text else Profile(flat_list(counts))
            limits = flat_list(self.fields.get("max_support")) or [None]
            return counts, check_max_support(counts, limits[0] if len(limits) == 1 else limits)

    def answer(self) -> Callable[[], Answer]:
        """Checks that a distribution is given, and returns the function that interprets it."""
        if "levels" in self.fields and "probabilities" not in self.fields:
            return lambda: Answer(map(_level, _as_list(self.fields["levels"])))
        probabilities = self.get("probabilities")
        return lambda: Answer.of(probabilities)


def plain_number(value: Any) -> Any:
    """The most exact form of a number from the vectors; any other value is left as it is."""
    if isinstance(value, Mapping):
        return value.get("exact", value.get("decimal", value))
    return value


def _level(level: Any) -> tuple[Any, int]:
    if not isinstance(level, Mapping) or not {"probability", "count"} <= level.keys():
        raise InputError(f'a level needs "probability" and "count", not {shown(level)}')
    return plain_number(level["probability"]), whole_number(level["count"], "a count")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def read_records(source: Source, parse_float: Callable[[str], Any] = float) -> list[Record]:
    """The objects of JSON Lines, of a JSON list, or under `cases` as in the vectors."""
    if isinstance(source, str | os.PathLike):
        source = Path(source).read_bytes()
    if isinstance(source, bytes):
        found = [
            record
            for line, document in _documents(source, parse_float)
            for record in _unpack(f"line {line}", document)
        ]
    else:
        found = _unpack("answer", source if isinstance(source, Mapping) else list(source))
    if not found:
        raise InputError(f"there is nothing to grade; write one line for each case: {EXAMPLE}")
    for place, fields in found:
        if not isinstance(fields, Mapping):
            raise InputError(f"{place} is {shown(fields)}, not an object such as {EXAMPLE}")
    return found


def _documents(data: bytes, parse_float: Callable[[str], Any]) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(parse_float=parse_float)
    line, counted, position = 1, 0, 0
    try:
        text = data.decode(json.detect_encoding(data))
        while start := _VISIBLE.search(text, position):
            line, counted = line + text.count("\n", counted, start.start()), start.start()
            document, position = decoder.raw_decode(text, counted)
            yield line, document
    except UnicodeDecodeError:
        raise InputError("the file is not JSON text in UTF-8 or UTF-16") from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {line} is not valid JSON ({error}); each line should be like {EXAMPLE}"
        ) from None
    except (ValueError, RecursionError):
        raise InputError(f"line {line} has too long a number or too deep a nesting") from None


def _unpack(place: str, document: Any) -> list[Record]:
    if isinstance(document, Mapping) and "cases" in document:
        if document.get("format") == FORMAT and document.get("version") != VERSION:
            raise InputError(
                f"these vectors have version {shown(document.get('version'))}, and this release "
                f"reads version {VERSION}; upgrade pmlexact"
            )
        document = _as_list(document["cases"])
    if isinstance(document, list):
        return [Record(f"case {number}", case) for number, case in enumerate(document, 1)]
    return [Record(place, document)]
