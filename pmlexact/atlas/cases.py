"""The certificates that `verify` is asked about. Choosing them replays nothing."""

import random
from pathlib import Path
from typing import NamedTuple

from pmlexact.atlas.archive import Atlas
from pmlexact.atlas.coverage import case_name
from pmlexact.atlas.records import MAX_RECORD_BYTES, Record, settles
from pmlexact.atlas.replay import record_to_replay
from pmlexact.core.partitions import profiles_up_to
from pmlexact.core.profile import Profile, check_max_support
from pmlexact.support.errors import InputError


class Stored(NamedTuple):
    """What an atlas says that a certificate proves."""

    profile: Profile
    max_support: int | None
    record: Record


class Case(NamedTuple):
    """All that a checker needs, so a worker on another machine needs no file."""

    name: str
    certificate: bytes
    stored: Stored | None = None


def file_case(path: str) -> Case:
    with Path(path).open("rb") as stream:
        return Case(path, stream.read(MAX_RECORD_BYTES))  # a checker refuses one cut off here


def stored_case(atlas: Atlas, profile: Profile, max_support: int | None) -> Case:
    max_support = check_max_support(profile, max_support)
    return _case(Stored(profile, max_support, record_to_replay(atlas, profile, max_support)))


def profile_cases(atlas: Atlas, profile: Profile) -> list[Case]:
    """Each certificate of the profile. An atlas that lacks one is damaged."""
    records, unrestricted = atlas.records(profile), None
    for max_support in (None, *atlas.coverage.max_supports(profile)):
        if max_support not in records:
            unrestricted = unrestricted or atlas.lookup(profile)
            if not (unrestricted and max_support and settles(unrestricted, max_support)):
                name = case_name(profile, max_support)
                raise InputError(f"{atlas.path} is damaged: it lacks the certificate of {name}")
    return [_case(Stored(profile, *item)) for item in records.items()]


def _case(stored: Stored) -> Case:
    return Case(case_name(stored.profile, stored.max_support), stored.record.certificate, stored)


def profiles_between(atlas: Atlas, smallest: int, largest: int) -> list[Profile]:
    if max(smallest, largest) > atlas.up_to:
        raise InputError(
            f"the atlas goes up to n = {atlas.up_to}; `prove` can write more certificates"
        )
    if smallest > largest:
        raise InputError(f"there is no n from {smallest} up to {largest}")
    return [profile for profile in profiles_up_to(largest) if profile.n >= smallest]


def drawn(profiles: list[Profile], count: int, seed: int) -> list[Profile]:
    """So many of the profiles, in their order. Only `random()` is the same in every Python."""
    generator = random.Random(seed)
    chosen = set(sorted(profiles, key=lambda _: generator.random())[:count])
    return [profile for profile in profiles if profile in chosen]
