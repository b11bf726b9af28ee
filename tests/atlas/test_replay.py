"""A shipped case is accepted only if its certificate is true and its entry says the same."""

import copy
import zipfile

import pytest

from pmlexact import Distribution, FalseCertificateError, InputError, Profile
from pmlexact.atlas import Atlas, lookup, verify_shipped
from pmlexact.atlas.archive import FILE_NAME, shipped
from pmlexact.atlas.records import Record
from tests.atlas.samples import ABAC, false_record, gap, write_sample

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


@pytest.mark.parametrize(("counts", "limit"), [("14,1", None), ("14,1", 3), ("3,1,1", 7)])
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


def test_a_solution_that_is_not_exact_is_read_from_its_certificate(tmp_path):
    from pmlexact import optimize
    from pmlexact.proof.certificate import Certificate
    from pmlexact.proof.prover import certify

    point = optimize.refine(IRRATIONAL, optimize.search(IRRATIONAL), effort=0)
    assert not point.is_exact
    record = Record.of(certify(Certificate(IRRATIONAL, None, point)))
    assert replayed(tmp_path, IRRATIONAL, record).status == "proven"
    stored = Atlas(tmp_path).lookup(IRRATIONAL).to_json()
    assert stored["probability"] == {
        "decimal": lookup(IRRATIONAL).to_json()["probability"]["decimal"]
    }


def test_damaged_archives_are_unreadable(tmp_path):
    path = write_sample(tmp_path, 4) / FILE_NAME
    assert Atlas(tmp_path).lookup(ABAC).distribution == Distribution.uniform(5)
    whole = path.read_bytes()
    place = whole.index(b"certificates/2,1,1.json") + 60
    path.write_bytes(whole[:place] + bytes(8) + whole[place + 8 :])
    with pytest.raises(InputError, match="damaged"):
        Atlas(tmp_path).lookup(ABAC)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="not an atlas"):
        Atlas(tmp_path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("atlas.json", '{"format": "pmlexact-atlas", "version": 2, "up_to": 4}')
    with pytest.raises(InputError, match="not an atlas of version 1"):
        Atlas(tmp_path)
