"""Runs the command line inside the test's process."""

import json

from click.testing import CliRunner

from pmlexact.cli.main import cli


def run(*arguments, stdin=None):
    """The result has `exit_code`, `stdout` and `stderr`. A traceback fails the test."""
    return CliRunner().invoke(
        cli, list(map(str, arguments)), input=stdin, catch_exceptions=False, prog_name="pmlexact"
    )


def run_json(*arguments, stdin=None, exit_code=0):
    result = run(*arguments, "--json", stdin=stdin)
    assert result.exit_code == exit_code, result.stderr
    return json.loads(result.stdout)


def refusal(*arguments, stdin=None):
    """The message of a command that must exit 2 and print nothing else."""
    result = run(*arguments, stdin=stdin)
    assert (result.exit_code, result.stdout) == (2, ""), result.output
    return result.stderr
