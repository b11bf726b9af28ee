"""Machine code on disk, in place of numba's own cache.

numba's cache overlooks edits to callees and constants in other files, hands damaged files to LLVM,
and fails where it cannot write. Here a file starts with a checksum of its content and of all that
the code was made from. One that does not match is compiled anew, and saving is optional.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, config, serialize
from numba.misc.appdirs import AppDirs

from pmlexact.support.compile_inputs import Inputs
from pmlexact.support.files import atomic_write

SUFFIX = ".code"

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_SETTINGS = ("OPT", "BOUNDSCHECK", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
_OWN_SOURCE = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("compil*.py")))
).hexdigest()


class CodeCache(caching.NullCache):
    """The cache of one function. numba calls it with its compiler's lock held."""

    def __init__(self, function: Any, on_miss: Callable[[], None]) -> None:
        self._function, self._name, self._on_miss = function, function.__qualname__, on_miss

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        name, digest = self._identify(signature, context.codegen())
        for folder in self._folders():
            if content := _read_intact(folder / name, digest):
                return compiler.CompileResult._rebuild(context, *pickle.loads(content))
        self._on_miss()
        # numba names machine code after the function, and two versions must not share a name.
        self._function.__qualname__ = f"{self._name}_{digest.hex()[:16]}"
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        name, digest = self._identify(signature, result.codegen)
        holds_addresses = result.library.has_dynamic_globals  # as of a global array over 1 MB
        if holds_addresses or Inputs.changed_while_running:
            return
        content = serialize.dumps(result._reduce())
        for folder in self._folders():
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                atomic_write(folder / name, _checksum(digest, content) + content)
                return

    def _identify(self, signature: Any, codegen: Any) -> tuple[str, bytes]:
        """The file's name, which outlasts an edit, and a digest of all that shapes the code."""
        machine = (codegen.magic_tuple(), sys.implementation.cache_tag)
        variant = hashlib.sha256(repr((self._name, signature, machine)).encode()).hexdigest()
        tools = (_OWN_SOURCE, sys.version, numba.__version__, llvmlite.__version__, np.__version__)
        settings = [getattr(config, setting) for setting in _SETTINGS]
        digest = Inputs().digest((variant, tools, settings, signature, self._function))
        name = f"{self._function.__module__}.{self._function.__name__}-{variant[:16]}{SUFFIX}"
        return name, digest

    def _folders(self) -> list[Path]:
        if config.CACHE_DIR:
            return [Path(config.CACHE_DIR)]
        beside_source = Path(self._function.__code__.co_filename).parent / "__pycache__"
        of_user = Path(AppDirs("pmlexact", appauthor=False).user_cache_dir)
        has_home = of_user.is_absolute()
        return [beside_source, of_user] if has_home else [beside_source]


def _checksum(digest: bytes, content: bytes) -> bytes:
    return hashlib.sha256(digest + content).digest()


def _read_intact(path: Path, digest: bytes) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(digest, content) else None
