"""A shipped case is accepted only if its certificate is true and its entry says the same."""

import base64
import copy
import random
import zipfile
from contextlib import suppress

import pytest

from pmlexact import Distribution, FalseCertificateError, InputError, Profile
from pmlexact.atlas import Atlas, lookup, verify_shipped
from pmlexact.atlas.archive import FILE_NAME, shipped
from pmlexact.atlas.records import Record
from tests.atlas.samples import ABAC, VERSION_1, false_record, gap, write_sample

IRRATIONAL = Profile.parse("4,2,1")


def replayed(folder, profile, record, limit=None):
    sample = Atlas(write_sample(folder, profile.n, {(profile, None): record}))
    return verify_shipped(profile, limit, atlas=sample)


@pytest.mark.parametrize(("counts", "limit"), [("2,1,1", None), ("2,1,1", 4), ("4,2,1", None)])
def test_replay_gives_what_lookup_gives(counts, limit):
    profile = Profile.parse(counts)
    solution = verify_shipped(profile, limit)
    assert solution.status == "proven"
    assert solution.to_json() == lookup(profile, limit).to_json()


@pytest.mark.parametrize(("counts", "limit"), [("40,1", None), ("12,1,1,1", 4), ("3,1,1", 7)])
def test_a_case_beyond_the_atlas(counts, limit):
    with pytest.raises(InputError, match="is not in the atlas"):
        verify_shipped(Profile.parse(counts), limit)


@pytest.mark.parametrize("limit", [None, 8])
def test_a_false_certificate(tmp_path, limit):
    with pytest.raises(FalseCertificateError, match="step"):
        replayed(tmp_path, ABAC, false_record(), limit)


@pytest.mark.parametrize("other", [(Profile.parse("3,1"), None), (ABAC, 4)])
def test_a_true_record_of_another_case(tmp_path, other):
    with pytest.raises(FalseCertificateError, match="is about"):
        replayed(tmp_path, ABAC, shipped().record(*other))


def test_a_bound_is_not_an_optimum(tmp_path):
    record = Record.of(gap())
    assert replayed(tmp_path, ABAC, record).status == "best_known"
    for change in ({"status": "proven"}, {"upper_bound": "3/5"}, {"unique": True}):
        with pytest.raises(FalseCertificateError, match="entry differs"):
            replayed(tmp_path, ABAC, record._replace(entry=record.entry | change))


def paths_to_text(value, path=()):
    if isinstance(value, str):
        yield path
    elif isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_to_text(value[key], (*path, key))


def test_every_stored_number_is_checked(tmp_path):
    record = shipped().record(IRRATIONAL, None)
    paths = list(paths_to_text(record.entry))
    assert any("minimal" in path and "polynomial" in path for path in paths)
    for *parents, last in paths:
        place = entry = copy.deepcopy(record.entry)
        for key in parents:
            place = place[key]
        place[last] += "1"
        with pytest.raises(FalseCertificateError, match="entry differs"):
            replayed(tmp_path, IRRATIONAL, record._replace(entry=entry))


def test_a_solution_that_is_not_exact_is_read_without_its_steps(tmp_path):
    record = Record.of(verify_shipped(IRRATIONAL, atlas=Atlas(VERSION_1)))
    assert not record.solution(IRRATIONAL, None).distribution.is_exact
    assert len(record.entry["claim"]) < len(record.certificate)
    assert record._replace(certificate=b"").solution(IRRATIONAL, None).status == "proven"
    other = Record.of(verify_shipped(ABAC)).certificate.decode()
    with pytest.raises(FalseCertificateError, match="entry differs"):
        replayed(tmp_path, IRRATIONAL, record._replace(entry=record.entry | {"claim": other}))
    assert replayed(tmp_path, IRRATIONAL, record).status == "proven"
    stored = Atlas(tmp_path).lookup(IRRATIONAL).to_json()
    assert stored["probability"] == {
        "decimal": lookup(IRRATIONAL).to_json()["probability"]["decimal"]
    }


def test_damaged_archives_are_unreadable(tmp_path):
    path = write_sample(tmp_path, 4) / FILE_NAME
    assert Atlas(tmp_path).lookup(ABAC).distribution == Distribution.uniform(5)
    whole = path.read_bytes()
    record = Atlas(tmp_path).record(ABAC, None).pack()
    for place in (whole.index(record) + 60, whole.index(b"index/4.json") + 30):
        path.write_bytes(whole[:place] + bytes(8) + whole[place + 8 :])
        with pytest.raises(InputError, match="damaged"):
            Atlas(tmp_path).lookup(ABAC)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="not an atlas"):
        Atlas(tmp_path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("atlas.json", '{"format": "pmlexact-atlas", "version": 3, "up_to": 4}')
    with pytest.raises(InputError, match="version 3 is unknown"):
        Atlas(tmp_path)


def test_a_damaged_byte_is_harmless_or_reported(tmp_path):
    path = write_sample(tmp_path, 2) / FILE_NAME
    whole, profile = path.read_bytes(), Profile.parse("1,1")
    expected = Atlas(tmp_path).records(profile)
    for place in range(0, len(whole), 7):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        with suppress(InputError):
            assert Atlas(tmp_path).records(profile) == expected


def test_an_atlas_that_is_replaced_while_open_is_read_anew(tmp_path):
    sample = Atlas(write_sample(tmp_path, 4))
    assert sample.record(ABAC, None).is_proven
    write_sample(tmp_path, 5, {(ABAC, None): Record.of(gap())})
    assert not sample.record(ABAC, None).is_proven


def test_the_archive_wins_back_base_64():
    steps = random.Random(0).randbytes(60_000)
    record = Record({"status": "proven"}, b'{"steps": "%s"}' % base64.b64encode(steps))
    assert Record.unpack(record.pack()) == record
    assert len(record.pack()) < 1.015 * len(steps)
