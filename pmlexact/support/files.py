"""Writing a file without ever leaving half of one."""

import os
import shutil
import tempfile
from pathlib import Path

from pmlexact.support.errors import InputError


def atomic_write(path: str | os.PathLike[str], data: bytes | str) -> None:
    """Replace the file with `data` (text as UTF-8), or leave it untouched on any failure."""
    content = data.encode() if isinstance(data, str) else data
    target = Path(path)
    if target.exists() and not target.is_file():
        target.write_bytes(content)  # a pipe or a device must not be replaced
        return
    target = target.resolve()
    if target.exists():
        target.open("ab").close()  # renaming alone would overwrite a read-only file
    scratch = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with scratch.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if scratch.exists():
            scratch.unlink()


def check_writable(path: Path) -> None:
    """Refuse a file that `atomic_write` could not replace, before time goes into its content."""
    if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"cannot write {path}: it is not a writable file")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_file() or not path.exists():
        try:
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
