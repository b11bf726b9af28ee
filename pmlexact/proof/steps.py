"""The steps of a proof by cases, as a certificate spells them (see docs/certificates.md)."""

import base64
import re
import zlib
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from pmlexact.support.errors import InputError
from pmlexact.support.limits import past_limit

MAX_STEP_BYTES = 64_000_000
_LONGEST_WORD_SHOWN = 20
_NUMBER = r"-?(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,40})?"
_STEP = re.compile(rf"[A-Z](?:{_NUMBER}(?:,{_NUMBER}){{0,255}})?")

Number = int | Decimal


class Step(NamedTuple):
    """A rule's letter and its arguments, which are exact."""

    letter: str
    arguments: tuple[Number, ...] = ()

    def __str__(self) -> str:
        spelt = (str(each) if isinstance(each, int) else f"{each:f}" for each in self.arguments)
        return self.letter + ",".join(spelt)

    @classmethod
    def parse(cls, word: str) -> "Step":
        if not _STEP.fullmatch(word):
            raise _damaged(f"{word[:_LONGEST_WORD_SHOWN]!r} is not a step")
        numbers = word[1:].split(",") if word[1:] else []
        return cls(word[0], tuple(Decimal(text) if "." in text else int(text) for text in numbers))


def pack(steps: Iterable[Step]) -> str:
    return base64.b64encode(zlib.compress(" ".join(map(str, steps)).encode(), 9)).decode()


NO_STEPS = pack([])


def unpack(packed: str) -> list[Step]:
    stream = zlib.decompressobj()
    try:
        text = stream.decompress(base64.b64decode(packed, validate=True), MAX_STEP_BYTES).decode()
    except (ValueError, zlib.error) as error:
        raise _damaged(str(error)) from None
    if stream.unconsumed_tail:
        raise past_limit("the size of the unpacked steps", MAX_STEP_BYTES + 1, MAX_STEP_BYTES)
    if not stream.eof or stream.unused_data:
        raise _damaged("they are cut short or padded")
    words = text.split(" ") if text else []
    parsed = {word: Step.parse(word) for word in dict.fromkeys(words)}
    return list(map(parsed.__getitem__, words))


def _damaged(how: str) -> InputError:
    return InputError(f"the certificate's steps are damaged: {how}")
