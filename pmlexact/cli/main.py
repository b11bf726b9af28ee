"""The `pmlexact` entry point: finds commands lazily and turns failures into exit statuses."""

import io
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from pmlexact.cli import commands
from pmlexact.support.errors import InputError

UNUSABLE_INPUT = 2
# The statuses that a shell reports for SIGINT and SIGPIPE; 1 is kept for a failed check.
INTERRUPTED = 130
CLOSED_PIPE = 141


class Commands(click.Group):
    """Imports only the command that is run, so that small commands start quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{commands.__name__}.{cmd_name}").command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. The commands are {', '.join(names)}.")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _clean_exit():  # --help writes from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _clean_exit():
            return super().invoke(ctx)


@contextmanager
def _clean_exit() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except InputError as error:
        _fail(f"Error: {error}", UNUSABLE_INPUT)
    except (KeyboardInterrupt, SystemError) as error:
        if not _is_interrupt(error):
            raise
        _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        sys.exit(CLOSED_PIPE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"Error: {place}{error.strerror or error}", UNUSABLE_INPUT)


def _is_interrupt(error: BaseException | None) -> bool:
    """numba wraps a Ctrl-C that arrives during compiled code in one or more `SystemError`s."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


def _on_unraisable(unraisable: Any) -> None:
    """Python would drop a Ctrl-C that arrives in one of the compiler's callbacks."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        os._exit(INTERRUPTED)
    sys.__unraisablehook__(unraisable)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pmlexact")
def cli() -> None:
    """Exact profile probabilities and proved profile maximum likelihood (PML) distributions.

    A profile is the multiset of counts in a sample: abac has the profile 2,1,1.
    Start with: pmlexact solve 2,1,1
    """


def main() -> None:
    sys.unraisablehook = _on_unraisable
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, as with 2>&-
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "r+"))
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Unbuffered text output (python -u) drops the rest of a short write without an error.
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", 1, sys.stdout.encoding, closefd=False)
    try:
        cli(prog_name="pmlexact")
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            # Otherwise Python's last flush fails again, prints a warning and changes the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
