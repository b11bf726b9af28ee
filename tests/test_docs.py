"""Runs the examples of the README and of every page in docs/, each page in a scratch folder.

A `pycon` block is a doctest. In a `console` block, `$ pmlexact ...` must print the lines below
it, where `...` stands for any text, and may end in `> FILE` or `| head -N`. `$ cat FILE` creates
the file if it does not exist. A command must exit 0, unless it is shown printing an error or
`$ echo $?` follows it. The examples in docstrings run too, and every link must lead somewhere.
"""

import doctest
import os
import re
import shlex
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import click
import pytest

from pmlexact.cli.main import cli
from tests.cli.running import run

ROOT = Path(__file__).resolve().parent.parent
README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [README, *DOCS]
WITH_DOCTESTS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "pmlexact").rglob("*.py"))
    if re.search(r"^ *>>> ", path.read_text(encoding="utf-8"), re.MULTILINE)
]
FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def text_of(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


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


def needs_octave(block):
    return "octave-cli" in block


def runs_of(page):
    """A page runs without its Octave examples, and once more up to the last of them."""
    blocks = BLOCK.findall(text_of(page))
    if plain := [(kind, block) for kind, block in blocks if not needs_octave(block)]:
        yield pytest.param(page, plain, id=name_of(page))
    if places := [place for place, (_, block) in enumerate(blocks) if needs_octave(block)]:
        name = f"{name_of(page)} with Octave"
        yield pytest.param(page, blocks[: places[-1] + 1], id=name, marks=pytest.mark.octave)


@pytest.mark.parametrize(("page", "blocks"), [each for page in PAGES for each in runs_of(page)])
def test_examples(page, blocks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    for kind, block in blocks:
        if kind == "console":
            check_console(block)
        else:
            check_pycon(block, names, page)


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstring_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(import_module(module), optionflags=FLAGS, verbose=False)
    assert outcome.attempted and not outcome.failed


def test_a_wrong_example_fails():
    with pytest.raises(AssertionError, match="got:"):
        check_console("$ pmlexact prob 2,1 --dist 1/2*2\n... 2/3 ...\n")
    with pytest.raises(AssertionError, match="exited 2"):
        check_console("$ pmlexact solve 0.5\n...\n")
    with pytest.raises(AssertionError, match="Expected"):
        check_pycon(">>> 1 + 1\n3\n", {}, README)


def links(page):
    """The file and the anchor of each link or picture that is not on the web."""
    prose = re.sub(r"`[^`\n]*`|\$[^$]*\$", "", FENCED.sub("", text_of(page)))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", prose):
        yield (page.parent / file if file else page).resolve(), anchor


def anchors(text):
    """GitHub drops a heading's punctuation, joins its words by hyphens, and numbers repeats."""
    found, seen = set(re.findall(r'<a (?:id|name)="([^"]+)"', text)), Counter()
    for heading in re.findall(r"^#+ +(.*?) *$", FENCED.sub("", text), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)|[^\w\- ]", "", heading.lower()).replace(" ", "-")
        found.add(f"{words}-{seen[words]}" if seen[words] else words)
        seen[words] += 1
    return found


def test_anchors_are_made_as_on_github():
    text = "# `a_b`: [C](d.md), $e^2$\n```sh\n# comment\n```\n## Again\n## Again\n"
    assert anchors(text) == {"a_b-c-e2", "again", "again-1"}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_and_headings(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(text_of(file)))
    ]
    assert broken == []


def test_the_readme_lists_every_page_and_those_list_the_pages_in_subfolders():
    listed = {file for file, _ in links(README)}
    for page in listed & set(DOCS):
        listed |= {file for file, _ in links(page) if file.parent != ROOT / "docs"}
    assert [name_of(page) for page in DOCS if page not in listed] == []


def test_every_command_is_in_the_manual():
    manual = text_of(ROOT / "docs" / "commands.md")
    commands = cli.list_commands(click.Context(cli))
    assert [name for name in commands if f"`{name}" not in manual] == []
