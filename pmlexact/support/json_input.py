"""Reading JSON that a user supplies. Whatever is malformed or ambiguous raises `InputError`."""

import json
from collections import Counter
from collections.abc import Collection
from typing import Any

from pmlexact.support.errors import InputError

_LONGEST_KEY_SHOWN = 40


def parse_json(data: str | bytes, what: str, **number_parsers: Any) -> Any:
    """The document, which messages call `what`. `number_parsers` go to `json.loads`."""
    try:
        return json.loads(data, object_pairs_hook=_without_repeats, **number_parsers)
    except InputError as error:
        raise type(error)(f"{what}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not JSON: {error}") from None


def json_decoder(**number_parsers: Any) -> json.JSONDecoder:
    """A decoder as strict as `parse_json`, for text that holds several documents."""
    return json.JSONDecoder(object_pairs_hook=_without_repeats, **number_parsers)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the entry {key[:_LONGEST_KEY_SHOWN]!r} is given twice")
    return entries


def entry(data: Any, key: str, *kinds: type) -> Any:
    """`data[key]`, which must be present and, if `kinds` are given, of one of those very types."""
    if not isinstance(data, dict) or key not in data:
        raise InputError(f"the entry {key!r} is missing")
    if kinds and type(data[key]) not in kinds:
        raise InputError(f"the entry {key!r} is of the wrong type")
    return data[key]


def listed(data: Any, key: str, kind: type) -> list[Any]:
    """`data[key]`, which must be a list of that very type."""
    return [entry({key: item}, key, kind) for item in entry(data, key, list)]


def check_keys(data: dict[str, Any], known: Collection[str]) -> None:
    """Refuse an entry that would be ignored, since a reader might take it to have been checked."""
    for key in data:
        if key not in known:
            raise InputError(f"the entry {key[:_LONGEST_KEY_SHOWN]!r} does not belong here")
