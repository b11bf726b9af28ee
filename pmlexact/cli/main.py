"""The `pmlexact` entry point: finds commands lazily and turns failures into exit statuses."""

import io
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from pmlexact.cli import commands
from pmlexact.support.errors import InputError
from pmlexact.support.interrupts import is_interrupt

# Status 1 is kept for a failed check, though Python and click would use it for any error.
UNUSABLE_INPUT = 2
INTERNAL_ERROR = 3
# The statuses that a shell reports for SIGINT and SIGPIPE.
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
    except click.ClickException as error:
        error.show()
        sys.exit(UNUSABLE_INPUT)
    except EOFError as error:  # click would take it for the end of typed input, and exit 1
        raise RuntimeError(f"data ended early: {error}") from error
    except (KeyboardInterrupt, click.Abort, SystemError) as error:
        if isinstance(error, SystemError) and not is_interrupt(error):
            raise
        _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        sys.exit(CLOSED_PIPE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"Error: {place}{error.strerror or error}", UNUSABLE_INPUT)


def _on_unraisable(unraisable: Any) -> None:
    """Python would drop a Ctrl-C that arrives in one of the compiler's callbacks."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        os._exit(INTERRUPTED)
    sys.__unraisablehook__(unraisable)


def _describe_crash(error: Exception) -> str:
    """One message in place of a traceback, which PMLEXACT_TRACEBACK=1 adds."""
    import traceback

    if os.environ.get("PMLEXACT_TRACEBACK"):
        traceback.print_exception(error)
    if isinstance(error, MemoryError):
        return "Error: out of memory, so the command did not finish."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"Internal error: {type(error).__name__}: {error} ({place.filename}, line {place.lineno})\n"
        "This is a fault of pmlexact or its installation, and no verdict on your input. "
        "Set PMLEXACT_TRACEBACK=1 to get the details for a report."
    )


def _fail(message: str, status: int) -> NoReturn:
    with suppress(OSError):  # the status must survive an unwritable standard error
        click.echo(message, err=True)
    sys.exit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pmlexact")
def cli() -> None:
    """Exact profile probabilities and proved profile maximum likelihood (PML) distributions.

    A profile is the multiset of counts in a sample: abac has the profile 2,1,1.
    Start with: pmlexact solve 2,1,1
    """


def _prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, as with 2>&-
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "r+"))
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Unbuffered text output (python -u) drops the rest of a short write without an error.
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", 1, sys.stdout.encoding, closefd=False)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file's name need not be text, nor a label printable in the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")


def main() -> None:
    sys.unraisablehook = _on_unraisable
    _prepare_streams()
    try:
        cli(prog_name="pmlexact")
    except Exception as error:
        _fail(_describe_crash(error), INTERNAL_ERROR)
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            # Otherwise Python's last flush fails again, prints a warning and changes the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
