"""Plants an edit in the kernel for the length of a test. Nothing is written or compiled."""

import importlib
import inspect
import re
from types import FunctionType, ModuleType

KERNEL = "pmlexact.proof.kernel"
# Each module of compiled code, with those whose compiled code calls it.
COMPILED = {"corners": [], "facts": [], "hull": [], "poisson": ["hull"], "tail": ["corners"]}
COMPILED["window"] = ["facts"]


def _kernel(name):
    return importlib.import_module(f"{KERNEL}.{name}")


def _plain_copy(module, old="", new=""):
    source = inspect.getsource(module)
    assert not old or source.count(old) == 1, f"{old!r} is no longer once in {module.__name__}"
    source = re.sub(r"^@(compiled|inner)$", "", source.replace(old, new), flags=re.MULTILINE)
    copy = ModuleType(module.__name__)
    exec(compile(source, module.__file__, "exec"), vars(copy))
    return copy


def _functions(owner, module_name):
    """The plain functions and methods that a module defines."""
    for value in vars(owner).values():
        value = getattr(value, "__func__", value)
        if isinstance(value, type) and value.__module__ == module_name:
            yield from _functions(value, module_name)
        elif isinstance(value, FunctionType) and value.__module__ == module_name:
            yield value


def _redirect(monkeypatch, user, module, copy):
    for name, value in list(vars(user).items()):
        if value is module:
            monkeypatch.setattr(user, name, copy)
        elif getattr(value, "__module__", None) == module.__name__ and callable(value):
            monkeypatch.setattr(user, name, getattr(copy, value.__name__))


def plant(monkeypatch, name, old, new, tests):
    """Replace `old` by `new` in a module of the kernel, as the module `tests` sees it."""
    module = _kernel(name)
    edited = _plain_copy(module, old, new)
    if name not in COMPILED:
        pairs = zip(*(_functions(each, module.__name__) for each in (module, edited)), strict=True)
        for function, replacement in pairs:
            monkeypatch.setattr(function, "__code__", replacement.__code__)
        return
    # The real modules stay as they are, so that no edit can reach the cache of machine code.
    copies = {module: edited}
    for caller in map(_kernel, COMPILED[name]):
        copies[caller] = _plain_copy(caller)
        _redirect(monkeypatch, copies[caller], module, edited)
    for user in (_kernel("bounds"), _kernel("claim"), tests):
        for original, copy in copies.items():
            _redirect(monkeypatch, user, original, copy)
