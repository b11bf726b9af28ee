"""A digest of all that numba reads to compile a function: its code, callees and constants."""

import dis
import enum
import hashlib
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, ClassVar

import numpy as np
from numba.core import types

_KNOWN_BY_VERSION = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names} - {"__main__"}


class Inputs:
    """One walk from a function to everything that it names, in whatever module."""

    changed_while_running: ClassVar[bool] = False
    """Whether a constant or a callee was replaced. Code in memory may then mix old and new."""

    _first_seen: ClassVar[dict[FunctionType, bytes]] = {}

    def __init__(self) -> None:
        self._functions: list[FunctionType] = []

    def digest(self, value: Any) -> bytes:
        whole = hashlib.sha256(repr(self._describe(value)).encode())
        for function in self._functions:  # which grows as callees are met
            own = hashlib.sha256(repr(self._describe_body(function)).encode()).digest()
            if self._first_seen.setdefault(function, own) != own:
                Inputs.changed_while_running = True
            whole.update(own)
        return whole.digest()

    def _describe_body(self, function: FunctionType) -> Any:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        named = list(_globals_read(function.__code__, function.__globals__))
        return self._describe((function.__code__, function.__defaults__, cells, named))

    def _describe(self, value: Any) -> Any:
        """Plain data whose `repr` is the same in every process, and differs if the value does."""
        if isinstance(value, np.ndarray | np.generic):
            content = hashlib.sha256(value.tobytes()).digest()
            return str(value.dtype), value.shape, value.strides, content
        if isinstance(value, tuple | list):
            return self._describe(type(value)), [self._describe(item) for item in value]
        if isinstance(value, CodeType):
            arguments = value.co_varnames, value.co_argcount, value.co_flags
            names = value.co_names, value.co_freevars, value.co_exceptiontable
            return value.co_code, arguments, names, self._describe(value.co_consts)
        if isinstance(value, types.Type):  # its name alone omits the fields of a named tuple
            return str(value), self._describe(value.key)
        if isinstance(value, enum.EnumType):
            return repr(list(value))
        if isinstance(value, type):
            fields = getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
            return value.__module__, value.__qualname__, fields
        return self._describe_function(value) if callable(value) else repr(value)

    def _describe_function(self, value: Any) -> Any:
        function = inspect.unwrap(value)
        module = getattr(function, "__module__", None) or "builtins"
        if not isinstance(function, FunctionType) or module.split(".")[0] in _KNOWN_BY_VERSION:
            return module, getattr(function, "__name__", None) or repr(function)
        if function not in self._functions:
            self._functions.append(function)
        place = module, function.__name__, function.__code__.co_firstlineno
        source = Path(function.__code__.co_filename)
        if hasattr(value, "py_func") or not source.is_file():
            return place[:2]
        return place, source.read_bytes()  # an overload or intrinsic is implemented near by


def _globals_read(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    """The value of each global that the code reads, and of each `module.name`."""
    value = None
    for instruction in dis.get_instructions(code):
        if instruction.opname == "EXTENDED_ARG":
            continue
        if instruction.opname == "LOAD_GLOBAL":
            value = namespace.get(instruction.argval)
            yield value.__name__ if isinstance(value, ModuleType) else value
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, instruction.argval, None)
            yield value.__name__ if isinstance(value, ModuleType) else value
        else:
            value = None
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant, namespace)
