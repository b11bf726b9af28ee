import os

import pytest

from pmlexact.support.files import atomic_write


def test_replacing_keeps_the_mode_and_links(tmp_path):
    target, link = tmp_path / "out", tmp_path / "link"
    atomic_write(target, b"old")
    target.chmod(0o640)
    link.symlink_to(target)
    atomic_write(link, "é\n")
    assert link.is_symlink() and target.read_bytes() == b"\xc3\xa9\n"
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    target = tmp_path / "out"
    target.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        atomic_write(target, "new")
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "old"


def test_errors_name_the_file_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing/out"):
        atomic_write(tmp_path / "missing" / "out", "text")


def test_a_pipe_is_written_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    atomic_write(pipe, "text")
    assert os.read(reader, 9) == b"text" and pipe.is_fifo()
    os.close(reader)
