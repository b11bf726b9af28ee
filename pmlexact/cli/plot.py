"""Saving a figure where the user asked for it."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write, check_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "eps")


def check_target(path: Path) -> None:
    """Refuse a plot that cannot be saved, before any time goes into solving."""
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"cannot plot to {path}: end its name in .{', .'.join(FORMATS)}")
    check_writable(path)


def save_figure(figure: "Figure", path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=150)
    atomic_write(path, picture.getvalue())
