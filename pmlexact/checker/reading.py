"""The file and the words of its steps (docs/certificates.md, "The file" and "Steps")."""

import base64
import json
import re
import zlib
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from .errors import RefutedError, UnreadableError

MAX_FILE_BYTES = 32_000_000
MAX_DISTRIBUTION_BYTES = 500_000
MAX_STEPS_BYTES = 64_000_000
MAX_DIGITS = 40_000
MAX_OPEN_CASES = 2_000
MAX_COUNTED = 64
LEAST_THRESHOLD = Fraction(1, 2**40)

NUMBER = r"-?(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,40})?"
WORD = re.compile(rf"[A-Z](?:{NUMBER}(?:,{NUMBER}){{0,255}})?")
EVIDENCE = {"nearly_equal": (), "one_repeated": (), "few_atoms": ("region", "pairs", "trees")}


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise UnreadableError(complaint)


def typed(value: Any, kind: type) -> Any:
    expect(type(value) is kind, f"expected {kind.__name__}, and found {type(value).__name__}")
    return value


def entries(value: Any, *keys: str) -> list[Any]:
    expect(set(typed(value, dict)) == set(keys), f"expected just the keys {', '.join(keys)}")
    return [value[key] for key in keys]


def pair(value: Any) -> list[Any]:
    expect(len(typed(value, list)) == 2, "expected a list of two")
    return list(value)


def integer(text: Any) -> int:
    digits = re.fullmatch(rf"-?[0-9]{{1,{MAX_DIGITS}}}", typed(text, str))
    expect(digits, f"{text[:40]!r} is not an integer of at most {MAX_DIGITS} digits")
    return int(fmpz(text))  # Python's own conversion has a limit that the host sets


def fraction(text: Any) -> fmpq:
    top, slash, bottom = typed(text, str).partition("/")
    denominator = integer(bottom) if slash else 1
    expect(denominator > 0, "a denominator must be positive")
    return fmpq(integer(top), denominator)


def positive_integers(value: Any) -> list[int]:
    expect(all(typed(x, int) > 0 for x in typed(value, list)), "a count must be positive")
    return list(value)


@dataclass(frozen=True)
class Certificate:
    profile: tuple[int, ...]  # descending
    max_support: int | None
    upper_bound: fmpq | None
    distribution: dict[str, Any]
    among_all: bool
    steps: str | None
    proof: dict[str, Any]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    expect(len(dict(pairs)) == len(pairs), "a key is repeated")
    return dict(pairs)


def _unpack(packed: str) -> str:
    stream = zlib.decompressobj()
    try:
        text = stream.decompress(base64.b64decode(packed, validate=True), MAX_STEPS_BYTES)
    except (ValueError, zlib.error) as error:
        raise UnreadableError(f"the steps cannot be unpacked: {error}") from error
    expect(stream.eof and not stream.unused_data, "the steps are not one zlib stream of 64 MB")
    return text.decode("latin-1")


def read(data: bytes) -> Certificate:
    expect(len(data) <= MAX_FILE_BYTES, "the file is larger than 32 MB")
    try:
        document = json.loads(data, object_pairs_hook=_object)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"the file cannot be read as JSON: {error}") from error
    expect(typed(document, dict).get("format") == "pmlexact-certificate", "not a certificate")
    expect(typed(document.get("version"), int) == 2, "this checker reads only version 2")
    _, _, claim, proof = entries(document, "format", "version", "claim", "proof")
    profile, max_support, upper_bound, distribution = entries(
        claim, "profile", "max_support", "upper_bound", "distribution"
    )
    expect(positive_integers(profile), "the profile is empty")
    size = len(json.dumps(distribution, separators=(",", ":")))
    expect(size <= MAX_DISTRIBUTION_BYTES, "the distribution is larger than 500 kB")
    if "family" in typed(proof, dict):
        expect(typed(proof["family"], str) in EVIDENCE, "the family is unknown")
        entries(proof, "among_all", "family", *EVIDENCE[proof["family"]])
        steps = None
    else:
        steps = _unpack(typed(entries(proof, "among_all", "steps")[1], str))
    return Certificate(
        tuple(sorted(profile, reverse=True)),
        None if max_support is None else positive_integers([max_support])[0],
        None if upper_bound is None else fraction(upper_bound),
        typed(distribution, dict),
        typed(proof["among_all"], bool),
        steps,
        proof,
    )


class Step(NamedTuple):
    letter: str
    arguments: tuple[Any, ...]  # a Fraction where the text has a point, and otherwise an int
    children: int


def _count_children(letter: str, arguments: tuple[Any, ...]) -> int | None:
    """The number of children, or None if the step is not well formed."""
    whole = all(type(x) is int for x in arguments)
    word: list[Any] = [letter, *arguments]
    match word:
        case ["B" | "E" | "C" | "A"]:
            return 0
        case ["F"] | ["U", int()] | ["L", int(-1), int()]:
            return 1
        case ["L", int(1), int()]:
            return 0
        case ["D", int(i)] if i >= 0:
            return 0
        case ["S" | "Z" | "V", int(i), theta] if i >= 0 and theta >= 0:
            return 2
        case ["P", theta] if theta > LEAST_THRESHOLD:
            return 2
        case ["N", int(), theta, int(most)] if theta > LEAST_THRESHOLD and 0 <= most <= MAX_COUNTED:
            return most + 1
        case ["G", *direction] if whole and any(direction):
            return sum(d < 0 for d in direction)
        case ["M", 1 | -1 as sign, i, j, *third] if whole and i >= 0 and len(third) <= 1:
            gaps = [b - a for a, b in pairwise([i, j, *third])]
            joined = gaps[:1] if sign < 0 else gaps[1:]
            if set(gaps) <= {0, 1} and all(joined):
                return len(gaps) if sign < 0 else 1
        case ["T", int(0 | 1), int(least), int(most), *pieces] if pieces and len(pieces) % 2 == 0:
            if (
                (least == most == 0 or 1 <= least <= most < least + MAX_COUNTED)
                and all(type(sign) is int and 1 <= abs(sign) <= 3 for sign in pieces[::2])
                and all(a < b <= MAX_COUNTED for a, b in pairwise([0, *pieces[1::2]]))
            ):
                return 2 * (most - least + 1)
    return None


@lru_cache(maxsize=4096)
def _step(word: str) -> Step:
    if WORD.fullmatch(word):
        numbers = word[1:].split(",") if word[1:] else []
        arguments = tuple(Fraction(x) if "." in x else int(x) for x in numbers)
        if (children := _count_children(word[0], arguments)) is not None:
            return Step(word[0], arguments, children)
    raise RefutedError(f"the step {word[:60]!r} is not well formed")


def read_tree(text: str) -> tuple[list[Step], list[int]]:
    """The steps in preorder, and for each the position just past its subtree."""
    steps, open_cases = [], 1
    for word in text.split(" "):
        if not open_cases:
            raise RefutedError("steps are left over after the last case")
        steps.append(_step(word))
        open_cases += steps[-1].children - 1
        expect(open_cases <= MAX_OPEN_CASES, f"more than {MAX_OPEN_CASES} cases are open at once")
    if open_cases:
        raise RefutedError("the steps end before the cases do")
    after = [0] * len(steps)
    for position in reversed(range(len(steps))):
        after[position] = position + 1
        for _ in range(steps[position].children):
            after[position] = after[after[position]]
    return steps, after
