"""Small atlases to build, damage and read."""

from dataclasses import replace
from pathlib import Path

from flint import fmpq

from pmlexact import Certificate, Distribution, Profile, prove, verify
from pmlexact.atlas.archive import shipped, write_atlas
from pmlexact.atlas.records import Record
from pmlexact.core.partitions import profiles_up_to

ABAC = Profile.parse("2,1,1")
VERSION_1 = Path(__file__).parent / "version-1"
"""n <= 7 as the first release wrote it, with 4,2,1 known by digits alone and 3,2,1,1 unproved."""


def write_sample(folder, up_to, changes=()):
    """The start of the shipped atlas. A change puts a record, or None, at (profile, limit)."""
    records = {profile: shipped().records(profile) for profile in profiles_up_to(up_to)}
    for (profile, limit), record in dict(changes).items():
        records[profile][limit] = record
        if record is None:
            del records[profile][limit]
    folder.mkdir(exist_ok=True)
    write_atlas(folder, up_to, records)
    return folder


def gap(profile=ABAC, max_support=None, atoms=4):
    """A true certificate that proves only the bound 1."""
    certificate = Certificate(
        profile, max_support, Distribution.uniform(atoms), upper_bound=fmpq(1)
    )
    return replace(verify(certificate), stopped="time_limit")


def false_record():
    """Uniform on 4 for 2,1,1, with the steps of the true proof and an entry that agrees."""
    true = Certificate.from_bytes(prove(ABAC, by_cases=True).certificate)
    worse = gap()
    false = replace(true, distribution=worse.distribution).to_bytes()
    return Record.of(replace(worse, status="proven", unique=True, stopped=None, certificate=false))
