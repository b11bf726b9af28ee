"""Building in this process: what is kept, reused and refused."""

import time
from dataclasses import replace

import pytest

from pmlexact import InputError, Profile, prove
from pmlexact.atlas import Atlas, coverage
from pmlexact.atlas import build as building
from pmlexact.atlas.archive import FILE_NAME
from pmlexact.atlas.build import Settings, assemble, build
from pmlexact.atlas.cases import profile_cases
from pmlexact.atlas.records import Record
from pmlexact.atlas.saved import SAVED_FOLDER, SavedWork
from pmlexact.atlas.workers import Workers
from pmlexact.core.partitions import profiles_up_to
from pmlexact.support.stopping import clock
from tests.atlas.samples import ABAC, false_record, gap, write_sample

PROFILES = profiles_up_to(4)


def resisting(profile, max_support, time_limit, atoms=4):
    """Gives up on 2,1,1 among all distributions."""
    if (profile, max_support) == (ABAC, None):
        return gap(atoms=atoms)
    return prove(profile, max_support, time_limit)


PLAIN = Settings(prove, workers=Workers(jobs=1))
RESISTED = replace(PLAIN, prove=resisting)


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """The bytes of the atlas of n <= 4, and the searches that it takes."""
    folder = tmp_path_factory.mktemp("fresh")
    searches = build(folder, 4, PLAIN)
    assert [path.name for path in folder.iterdir()] == [FILE_NAME]
    return (folder / FILE_NAME).read_bytes(), searches


def interrupt(folder, after, settings=PLAIN):
    def progress(_label, done, _total):
        if done == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(folder, 4, settings, progress)


def test_only_unsettled_supports_get_certificates(tmp_path, fresh):
    (tmp_path / FILE_NAME).write_bytes(fresh[0])
    atlas = Atlas(tmp_path)
    assert list(atlas.records(ABAC)) == [None, 3, 4]
    assert list(atlas.records(Profile.parse("1^4"))) == [None, 4, 5, 6]
    assert sum(len(atlas.records(profile)) for profile in PROFILES) == fresh[1]


def test_large_n_gets_no_bounded_supports(tmp_path, monkeypatch):
    monkeypatch.setattr(coverage, "BOUNDED_UP_TO", 3)
    build(tmp_path, 4, PLAIN)
    atlas = Atlas(tmp_path)
    assert [len(profile_cases(atlas, Profile.parse(text))) for text in ("1^3", "1^4")] == [5, 1]
    assert atlas.lookup(ABAC, 4) is None
    assert atlas.lookup(ABAC, 5).status == "proven"


def test_an_interrupted_build_resumes_to_the_same_bytes_without_replaying(
    tmp_path, fresh, monkeypatch
):
    interrupt(tmp_path, 6)
    assert [path.name for path in tmp_path.iterdir()] == [SAVED_FOLDER]
    done = [len(SavedWork(tmp_path).load(profile).records) for profile in PROFILES]
    assert all(done[:6]) and not any(done[6:])  # small n first
    monkeypatch.delattr(building, "replay")
    assert build(tmp_path, 4, PLAIN) == fresh[1] - sum(done)
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


def test_damaged_saved_work_is_done_again(tmp_path, fresh):
    interrupt(tmp_path, 11)
    saved = tmp_path / SAVED_FOLDER
    text = (saved / "2,1,1.json").read_text()
    (saved / "2,1,1.json").write_text(text[:-60] + text[-60:-40].swapcase() + text[-40:])
    (saved / "3,1.json").write_bytes((saved / "2,2.json").read_bytes())
    (saved / "2,1.json").write_bytes((saved / "2,1.json").read_bytes()[:50])
    (saved / "4.json").write_text("[1]")
    assert build(tmp_path, 4, PLAIN) == 3 + 1 + 1 + 1
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


def test_a_rerun_tries_only_the_unproved_and_only_with_more_time(tmp_path, fresh):
    build(tmp_path, 4, replace(RESISTED, time_limit=100))
    atlas = Atlas(tmp_path)
    assert (atlas.lookup(ABAC).status, atlas.lookup(ABAC).stopped) == ("best_known", "time_limit")
    assert list(atlas.records(ABAC)) == [None, 3, 4, 5, 6]
    searches = [build(tmp_path, 4, replace(PLAIN, time_limit=limit)) for limit in (50, 100, 200)]
    assert searches == [0, 0, 1]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [fresh[0]]


def test_a_second_try_keeps_the_smaller_gap(tmp_path):
    build(tmp_path, 4, replace(RESISTED, time_limit=100))
    worse = replace(PLAIN, prove=lambda *case: resisting(*case, atoms=3))
    assert build(tmp_path, 4, worse) == 1
    assert Atlas(tmp_path).lookup(ABAC).distribution.atom_count == 4


def test_assembling_takes_the_whole_n_that_are_finished(tmp_path, fresh):
    with pytest.raises(InputError, match="no work"):
        assemble(tmp_path, 4, PLAIN)
    interrupt(tmp_path, 8)
    assert assemble(tmp_path, 4, replace(PLAIN, prove=None)) == 0
    assert Atlas(tmp_path).up_to == 3
    assert len(list((tmp_path / SAVED_FOLDER).iterdir())) == 8
    build(tmp_path, 4, PLAIN)
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


def test_one_failing_profile_does_not_stop_the_others(tmp_path):
    def failing(profile, *rest):
        return 1 / 0 if profile == ABAC else prove(profile, *rest)

    with pytest.raises(InputError, match=r"failed: 2,1,1 \(ZeroDivisionError"):
        build(tmp_path, 4, replace(PLAIN, prove=failing))
    assert build(tmp_path, 4, PLAIN) == 3


def test_waiting_for_a_processor_spends_no_time_limit(tmp_path):
    def waiting(*case):
        started, now = clock(), time.monotonic()
        time.sleep(0.05)
        assert clock() - started < (time.monotonic() - now) / 2
        return prove(*case)

    assert build(tmp_path, 1, replace(PLAIN, prove=waiting)) == 1


def test_a_proof_is_never_replaced_by_a_gap(tmp_path, fresh):
    (tmp_path / FILE_NAME).write_bytes(fresh[0])
    assert build(tmp_path, 4, RESISTED) == fresh[1]
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


def test_a_saved_gap_does_not_replace_a_proof(tmp_path, fresh):
    interrupt(tmp_path, 11, RESISTED)
    (tmp_path / FILE_NAME).write_bytes(fresh[0])
    assert build(tmp_path, 4, RESISTED) == 0
    assert (tmp_path / FILE_NAME).read_bytes() == fresh[0]


def test_a_larger_atlas_that_appears_during_the_build_is_left_alone(tmp_path):
    with pytest.raises(InputError, match="up to n = 3"):
        build(tmp_path, 2, PLAIN, lambda *_: write_sample(tmp_path, 3))
    assert Atlas(tmp_path).up_to == 3


def test_a_false_proof_is_replaced_even_by_a_gap(tmp_path):
    write_sample(tmp_path, 4, {(ABAC, None): false_record()})
    build(tmp_path, 4, replace(RESISTED, reuse=True))
    assert Atlas(tmp_path).lookup(ABAC).status == "best_known"


def test_reuse_searches_only_for_what_is_not_proved(tmp_path):
    write_sample(tmp_path, 4, {(ABAC, None): Record.of(gap()), (ABAC, 3): None})
    assert build(tmp_path, 4, replace(PLAIN, reuse=True)) == 2
    assert Atlas(tmp_path).lookup(ABAC).status == "proven"


def test_a_larger_atlas_or_another_file_is_left_alone(tmp_path):
    path = write_sample(tmp_path, 5) / FILE_NAME
    for content, message in [(path.read_bytes(), "up to n = 5"), (b"my notes", "not an atlas")]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            build(tmp_path, 4, PLAIN)
        assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == content
