"""Runs the examples of the README and of every page in docs/, each page in a scratch folder.

A `pycon` block is a doctest. In a `console` block, `$ pmlexact ...` must print the lines below
it, where `...` stands for any text, and may end in `> FILE` or `| head -N`. `$ cat FILE` creates
the file if it does not exist. A command must exit 0, unless it is shown printing an error or
`$ echo $?` follows it.
"""

import doctest
import os
import re
import shlex
import shutil
import sys
import warnings
from pathlib import Path

import click
import pytest

from pmlexact.cli.main import cli
from tests.cli.running import run

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_pmlexact(arguments):
    """What a terminal would show, progress aside, and the exit status."""
    target = limit = None
    match arguments:
        case [*arguments, ">", target]:
            pass
        case [*arguments, "|", "head", limit]:
            pass
    result = run(*arguments)
    shown = result.stdout
    if target:
        Path(target).write_text(shown, encoding="utf-8")
        shown = ""
    if limit:
        shown = "".join(shown.splitlines(keepends=True)[: -int(limit)])
    return shown + (result.stderr if result.exit_code == 2 else ""), result.exit_code


def check_console(block):
    before, *parts = PROMPT.split(block)
    assert not before.strip(), f"a console block starts with a command, not {before!r}"
    commands, outputs = parts[::2], parts[1::2]
    status = None
    for command, expected, following in zip(commands, outputs, [*commands[1:], None], strict=True):
        match shlex.split(command.replace("\\\n", " "), comments=True):
            case ["echo", "$?"]:
                shown = f"{status}\n"
            case ["cat", name]:
                if not Path(name).exists():
                    Path(name).write_text(expected.rstrip("\n") + "\n", encoding="utf-8")
                shown = text_of(Path(name))
            case ["pmlexact", *arguments]:
                shown, status = run_pmlexact(arguments)
                may_fail = following == "echo $?" or "Error: " in expected
                assert status == 0 or may_fail, f"$ {command}\n{shown}exited {status}"
            case _:
                pytest.fail(f"cannot run {command!r}; use an sh block")
        matches = doctest.OutputChecker().check_output(expected, shown, FLAGS)
        assert matches, f"$ {command}\nexpected:\n{expected}\ngot:\n{shown}"


def check_pycon(block, names, page):
    example = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    report = []
    outcome = doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(
        example, out=report.append, clear_globs=False
    )
    assert outcome.attempted and not outcome.failed, "".join(report)
    names.update(example.globs)


@pytest.mark.parametrize(
    "page",
    [page for page in (README, *DOCS) if BLOCK.search(text_of(page))],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    for kind, block in BLOCK.findall(text_of(page)):
        if "octave-cli" in block and not shutil.which("octave-cli"):
            warnings.warn(f"an example in {page.name} needs Octave and was not run", stacklevel=1)
        elif kind == "console":
            check_console(block)
        else:
            check_pycon(block, names, page)


def test_a_wrong_example_fails():
    with pytest.raises(AssertionError, match="got:"):
        check_console("$ pmlexact prob 2,1 --dist 1/2*2\n... 2/3 ...\n")
    with pytest.raises(AssertionError, match="exited 2"):
        check_console("$ pmlexact solve 0.5\n...\n")
    with pytest.raises(AssertionError, match="Expected"):
        check_pycon(">>> 1 + 1\n3\n", {}, README)


@pytest.mark.parametrize("page", [README, *DOCS], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_readme_lists_every_page():
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in text_of(README)] == []


def test_every_command_is_in_the_manual():
    manual = text_of(ROOT / "docs" / "commands.md")
    commands = cli.list_commands(click.Context(cli))
    assert [name for name in commands if f"`{name}" not in manual] == []
