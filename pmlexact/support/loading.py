"""Finding a user's function by its name."""

import sys
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any


def load_function(name: str) -> Callable[..., Any]:
    """MODULE:FUNCTION, looking in the current folder first, or FILE.py:FUNCTION.

    It runs the module, and so may raise anything.
    """
    module, _, attribute = name.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    function = attrgetter(attribute)(import_module(module))
    if not callable(function):
        raise TypeError(f"{attribute} is not callable")
    return function
