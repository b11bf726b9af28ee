"""What comes back for one request: printed lines, or the reason why there are none."""

import json
from dataclasses import dataclass
from typing import Literal

from pmlexact.support.errors import InputError, LimitError

Cause = Literal["inaccurate", "invalid", "crash", "timeout", "limit"]
_REFUSALS: dict[str, Cause] = {"error": "crash", "invalid": "invalid", "limit": "limit"}


@dataclass(frozen=True)
class Failure:
    """Why a case has no answer that could be scored. Only a "limit" is not the program's fault."""

    cause: Cause
    reason: str

    @staticmethod
    def of(error: InputError) -> "Failure":
        return Failure("limit" if isinstance(error, LimitError) else "invalid", excerpt(str(error)))


class NotStarted(Failure):
    """The program never came to its first request, so asking again would not help."""


Reply = list[str] | Failure
"""What follows `=` on the answer's line, and then each line up to the next answer."""


def reply_of(lines: list[str]) -> Reply:
    """The lines, unless they are a refusal such as "error: singular matrix"."""
    word, _, message = lines[0].partition(":")
    return Failure(_REFUSALS[word], excerpt(message) or word) if word in _REFUSALS else lines


def excerpt(text: str, length: int = 300) -> str:
    """Foreign text as one short line, with no control characters to reach a terminal."""
    line = " ".join(text[: 4 * length].split())
    line = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)
    return line if len(line) <= length else f"{line[:length]}..."
