"""Building in this process: what is kept, reused and refused."""

import json

import pytest

from pmlexact import InputError, Profile
from pmlexact.atlas import Atlas
from pmlexact.atlas import build as building
from pmlexact.atlas.archive import FILE_NAME
from pmlexact.atlas.build import SAVED_FOLDER, build
from pmlexact.atlas.records import Record
from pmlexact.core.partitions import profiles_up_to
from tests.atlas.samples import ABAC, false_record, gap, write_sample

LIMIT = 600


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """The bytes of the atlas of n <= 4, and the searches that it takes."""
    folder = tmp_path_factory.mktemp("fresh")
    searches = build(folder, 4, LIMIT, jobs=1)
    assert [path.name for path in folder.iterdir()] == [FILE_NAME]
    return (folder / FILE_NAME).read_bytes(), searches


def interrupt(folder, after, time_limit=LIMIT):
    def progress(_label, done, _total):
        if done == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(folder, 4, time_limit, jobs=1, progress=progress)


@pytest.fixture
def abac_resists(monkeypatch):
    """Makes the search give up on 2,1,1 among all distributions."""
    prove = building.prove

    def resisting(profile, limit=None, time_limit=None):
        return gap() if (profile, limit) == (ABAC, None) else prove(profile, limit, time_limit)

    monkeypatch.setattr(building, "prove", resisting)


def test_only_unsettled_supports_get_certificates(tmp_path, fresh):
    (tmp_path / FILE_NAME).write_bytes(fresh[0])
    atlas = Atlas(tmp_path)
    assert list(atlas.records(ABAC)) == [None, 3, 4]
    assert list(atlas.records(Profile.parse("1^4"))) == [None, 4, 5, 6]
    assert sum(len(atlas.records(profile)) for profile in profiles_up_to(4)) == fresh[1]


def test_an_interrupted_build_resumes_to_the_same_bytes(tmp_path, fresh):
    interrupt(tmp_path, 3)
    assert [path.name for path in tmp_path.iterdir()] == [SAVED_FOLDER]
    done = sum(len(json.loads(path.read_text())[1]) for path in tmp_path.glob("*/*.json"))
    assert done >= 3
    assert build(tmp_path, 4, LIMIT, jobs=1) == fresh[1] - done
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


def test_saved_work_is_not_believed(tmp_path, fresh):
    interrupt(tmp_path, 11)
    saved = tmp_path / SAVED_FOLDER
    false = [LIMIT, [[None, None, false_record().certificate.decode()]]]
    (saved / "2,1,1.json").write_text(json.dumps(false))
    (saved / "3,1.json").write_bytes((saved / "2,2.json").read_bytes())
    (saved / "2,1.json").write_bytes((saved / "2,1.json").read_bytes()[:50])
    (saved / "4.json").write_text('[1, [[null, null, "no certificate"]]]')
    assert build(tmp_path, 4, LIMIT, jobs=1) == 3 + 1 + 1 + 1
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


@pytest.mark.parametrize(("time_limit", "searches"), [(100, 0), (200, 1)])
def test_a_saved_gap_is_tried_again_only_with_more_time(
    tmp_path, abac_resists, time_limit, searches
):
    interrupt(tmp_path, 11, 100)
    assert build(tmp_path, 4, time_limit, jobs=1) == searches
    atlas = Atlas(tmp_path)
    assert (atlas.lookup(ABAC).status, atlas.lookup(ABAC).stopped) == ("best_known", "time_limit")
    assert list(atlas.records(ABAC)) == [None, 3, 4, 5, 6]


def test_a_proof_is_never_replaced_by_a_gap(tmp_path, fresh, abac_resists):
    (tmp_path / FILE_NAME).write_bytes(fresh[0])
    assert build(tmp_path, 4, LIMIT, jobs=1) == fresh[1]
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


def test_a_saved_gap_does_not_replace_a_proof(tmp_path, fresh, abac_resists):
    interrupt(tmp_path, 11)
    (tmp_path / FILE_NAME).write_bytes(fresh[0])
    assert build(tmp_path, 4, LIMIT, jobs=1) == 0
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


def test_a_larger_atlas_that_appears_during_the_build_is_left_alone(tmp_path):
    with pytest.raises(InputError, match="up to n = 3"):
        build(tmp_path, 2, LIMIT, jobs=1, progress=lambda *_: write_sample(tmp_path, 3))
    assert Atlas(tmp_path).up_to == 3


def test_a_false_proof_is_replaced_even_by_a_gap(tmp_path, abac_resists):
    write_sample(tmp_path, 4, {(ABAC, None): false_record()})
    build(tmp_path, 4, LIMIT, jobs=1, reuse=True)
    assert Atlas(tmp_path).lookup(ABAC).status == "best_known"


def test_reuse_searches_only_for_what_is_not_proved(tmp_path):
    write_sample(tmp_path, 4, {(ABAC, None): Record.of(gap()), (ABAC, 3): None})
    assert build(tmp_path, 4, LIMIT, jobs=1, reuse=True) == 2
    assert Atlas(tmp_path).lookup(ABAC).status == "proven"


def test_a_larger_atlas_or_another_file_is_left_alone(tmp_path):
    path = write_sample(tmp_path, 5) / FILE_NAME
    for content, message in [(path.read_bytes(), "up to n = 5"), (b"my notes", "not an atlas")]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            build(tmp_path, 4, LIMIT)
        assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == content
