"""Making and saving pictures. matplotlib is slow to import, so it loads on first use."""

from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pmlexact.support.errors import InputError
from pmlexact.support.files import atomic_write, check_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "eps")


def new_figure(width: float, height: float) -> "Figure":
    """A figure of so many inches that Jupyter shows, and that pyplot's global state never sees."""
    return _figure_class()(figsize=(width, height), layout="constrained")


@cache
def _figure_class() -> Any:
    from matplotlib.figure import Figure

    class NotebookFigure(Figure):
        def _repr_png_(self) -> bytes:
            return image(self, "png", dpi=100)

    return NotebookFigure


def image(figure: "Figure", kind: str, **options: Any) -> bytes:
    picture = BytesIO()
    figure.savefig(picture, format=kind, **options)
    return picture.getvalue()


def check_plot_target(path: Path) -> None:
    """Refuse a plot that cannot be saved, before any time goes into its content."""
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"cannot plot to {path}: end its name in .{', .'.join(FORMATS)}")
    check_writable(path)


def save_figure(figure: "Figure", path: Path) -> None:
    atomic_write(path, image(figure, path.suffix[1:].lower(), dpi=150))


def literal(text: str) -> str:
    """A user's text as a label, which matplotlib would otherwise read as TeX, or hide."""
    return text.replace("$", r"\$").replace("_", " _", text.startswith("_"))
