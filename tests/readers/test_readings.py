"""Files that invite a wrong reading: each is read rightly, or draws a question that works."""

import re
import shlex

import pytest

from pmlexact.core.profile import Profile
from tests.cli.running import refusal, run_json


@pytest.fixture
def ask(tmp_path):
    """The arguments that read `text`, in which " / " separates lines, from a file."""

    def arguments(form, text):
        form, _, suffix = form.partition(".")
        path = tmp_path / f"data.{suffix or 'txt'}"
        path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return ["prob", "--continuous", "1", f"--{form}", path]

    return arguments


def profile(*arguments):
    return Profile(run_json(*arguments)["profile"])


READ = {
    ("counts", "3,2,1,1"): [
        " 3 2 1 1",
        "# Created by Octave / # name: counts / # type: matrix / # columns: 4 /  3 2 1 1 /  / ",
        "   3   2   1   1",
        "x = /  /    3   2   1   1",
        "Trees per species / 3 2 1 1",
        "   3 /    2 /    1 /    1",
        "      3 /       2 /       1 /       1",
        "[3, 2, 1, 1]",
        "[ /   3, /   2, /   1, /   1 / ]",
        "[3. 2. 1. 1.]",
        "[1] 3 2 1 1",
        "x <- c(3, 2, 1, 1)",
        "x = [3; 2; 1; 1];",
        "array([3, 2, 1, 1], dtype=int32)",
        '{"oak": 3, "ash, white": 2, "elm": 1, "[": 1}',
        "Counter({'a': 3, 'b': 2, 'c': 1, 'd': 1})",
        "[('a', 3), ('b', 2), ('c', 1), ('d', 1)]",
        '"","x","Freq" / "1","10",3 / "2","20",2 / "3","30",1 / "4","40",1',
        '"","oak","ash","elm","yew" / "p1",3,2,1,1',
        '"","oak","ash","elm","yew" / "1",3,2,1,1',
        "site,oak,ash,elm,yew,notes / north,3,2,1,1,wet",
        "V1,V2,V3,V4 / 3,2,1,1",
        "x / a b c d / 3 2 1 1",
        "Species A,3 / Species B,2 / Species C,1 / Species D,1",
        '      3 "a" /       2 a /       1 "" /       1 "',
        "# 3 / a 2 / b 1 / c 1",
        "```csv / tree,stems / oak,3 / ash,2 / elm,1 / yew,1 / ```",
        "sep=; / oak;3 / ash;2 / elm;1 / yew;1",
        "(a),3 / (b),2 / (c),1 / (d),1",
        "oak,\uff13 / ash,2 / elm,1 / yew,1",
    ],
    ("counts", "4,3,2,2,1,1,1"): ["4 3 2 2 1 / 1 1", "[1] 4 3 2 2 / [5] 1 1 1"],
    ("counts", "500,300,200"): ["500 300 200", " 500 300 200", "  500 300 200"],
    ("counts", "1200,3,1"): ["1 200 / 3 / 1", "count / 1 200 / 3 / 1"],
    ("counts", "2100,1200"): ["count / 1 200 / 2 100"],
    ("counts", "2,1,1"): ["1 / 1 / 2", "1,1,2", "[1, 1, 2]", "die,count / 6,1 / 5,1 / 4,2"],
    ("counts", "2021,3"): ["species,count / oak,2021 / ash,3", "ash,3 / oak,2021", "[2021, 3]"],
    ("sample", "2,1,1"): [
        "[1,2,1,3]",
        "[1 2 1 3]",
        "[[1 2 1 3]]",
        '[ /   "a b", /   "c, d", /   "a b", /   "]" / ]',
        "['a' 'b' 'a' 'c']",
        "[\"it's\", 'b', \"it's\", 'c']",
        "[red oak, ash, red oak, red fir]",
        '["species", "a", "a", "b"]',
        "(1, 2, 1, 3)",
        '[1] "a b" "c" / [3] "a b" "d"',
        "[1] oak ash oak elm / Levels: ash elm oak",
        " 1 2 1 3",
        "# / a / # / b",
        "# / # drawn in May / # / a / b / a / c",
        "( / a / a / )",
        "[a] / [b] / [a] / [c]",
        "tree / oak / ash / oak",
    ],
    ("sample", "3,1"): ["[1] 7 7 7 2"],
    ("sample", "4,2,1"): ["1 2 1 3 1 / 2 1"],
    ("sample.csv", "2,1,1"): ["oak / ash / oak / elm", "5 / 3 / 3 / 1"],
    ("fingerprint", "3,2,2,1x4"): [
        "Vm m / 4 1 / 2 2 / 1 3",
        "m Vm / 1 4 / 2 2 / 3 1",
        "N(r),r / 4,1 / 1,3 / 2,2",
        "species,abundance / 4,1 / 2,2 / 1,3",
        "times,species / 3,1 / 2,2 / 1,4",
        '"","x" / "1",4 / "2",2 / "3",1',
        '"","x","Freq" / "1","1",4 / "2","2",2 / "3","3",1',
        "Group.1,x / 1,4 / 2,2 / 3,1",
        "count,count / 3,1 / 2,2 / 1,4",
        "f1,f2,f3 / 4,2,1",
        "singletons,doubletons,tripletons / 4,2,1",
        '{"1": 4, "2": 2, "3": 1}',
        "[[1, 4], [2, 2], [3, 1]]",
        "((1, 4), (2, 2), (3, 1))",
        "[1 4; 2 2; 3 1]",
    ],
    ("fingerprint", "5,2,1x3"): [
        "3,1,0,0,1",
        " 3 1 0 0 1",
        "3 / 1 / 0 / 0 / 1",
        "n_j / 3 / 1 / 0 / 0 / 1",
        "[3, 1, 0, 0, 1]",
        "[1] 3 1 0 0 1",
        "f1,f2,f5 / 3,1,1",
        '"","f1","f2","f5" / "north",3,1,1',
    ],
    ("fingerprint", "3,3"): ['{"3": 2}', "[[3, 2]]", "[(3, 2)]", "3,2", "j,n_j / 3,2"],
    ("fingerprint", "2x100,1x200"): ["1 200 / 2 100", "Spiders / 1 200 / 2 100", "[200, 100]"],
}


@pytest.mark.parametrize(
    ("form", "expected", "text"), [(*key, text) for key, texts in READ.items() for text in texts]
)
def test_read_without_a_question(ask, form, expected, text):
    assert profile(*ask(form, text)) == Profile.parse(expected)


# Each option that the question must name, and the profile that it then gives.
ASKED = [
    (
        "counts",
        "Common name,2021 / robin,3 / wren,2",
        {"--header": "3,2", "--no-header": "2021,3,2"},
    ),
    ("counts", "Vogel;1998 / Amsel;3 / Fink;2", {"--header": "3,2"}),
    ("counts", "Common name,7 / robin,3 / wren,2", {"--header": "3,2", "--no-header": "7,3,2"}),
    ("counts", "2021 / 3 / 2", {"--header": "3,2", "--no-header": "2021,3,2"}),
    ("counts", "year,oak,ash / 2021,3,2", {"--column 2": "3,2", "--column 1": "2021,3,2"}),
    ("counts", "Jahr,oak,ash / 2021,3,2", {"--column 2": "3,2", "--column 1": "2021,3,2"}),
    ("counts", "plot,oak,ash / 7,3,2", {"--column 2": "3,2", "--column 1": "7,3,2"}),
    ("counts", "site,year,oak,ash / A,2021,3,2", {"--column 3": "3,2", "--column 2": "2021,3,2"}),
    ("counts", "a;4 / b;2 / c;1 / Gesamtergebnis;7", {"--total": "4,2,1", "--no-total": "7,4,2,1"}),
    ("counts", "a,4 / b,2 / \u5408\u8a08,6", {"--total": "4,2", "--no-total": "6,4,2"}),
    ("counts", "die,count / 1,4 / 2,2 / Summe,6", {"--total": "4,2"}),
    ("counts", "4 / 2 / 1 / 7", {"--total": "4,2,1", "--no-total": "7,4,2,1"}),
    ("counts", "oak,ash,Summe / 4,2,6", {"--total": "4,2", "--no-total": "6,4,2"}),
    ("counts", "      4 a /       2 b /       6 total", {"--total": "4,2"}),
    ("counts", "total,9 / of,2 / the,1", {"--no-total": "9,2,1"}),
    ("counts", "4 3 2 2 1 / 1 1 1 1 1", {"--row all": "4,3,2,2,1x6"}),
    ("sample.csv", "tree / oak / ash / oak", {"--header": "2,1", "--no-header": "2,1,1"}),
    ("sample.TSV", "Baumart / oak / ash / oak", {"--header": "2,1"}),
    ("sample.csv", "My trees /  / tree / oak / ash / oak", {"--header": "2,1"}),
    ("sample", "# / a / b / a", {"--header": "2,1", "--no-header": "2,1,1"}),
    ("sample", "a b a c / b a c d", {"--column 0": "1,1", "--row all": "3,2,2,1"}),
    ("sample", "1 2 / 1 2 / 3 4", {"--column 0": "2,1", "--row all": "2,2,1,1"}),
    ("sample", "(1, 2) / (1, 2) / (1, 3)", {"--column 0": "2,1"}),
    ("fingerprint", "4 1 / 2 2 / 1 3", {"--column 1": "3,2,2,1x4", "--column 2": "4,2,2,1x3"}),
    ("fingerprint", "Arten,Anzahl / 4,1 / 2,2 / 1,3", {"--column 1": "3,2,2,1x4"}),
    ("fingerprint", "species,abundance / 3,1 / 2,4 / 1,2", {"--column 1": "4,4,2,1x3"}),
    ("fingerprint", "f1,f2 / 4,2", {"--row 1": "2,2,1x4", "--column 2": "4,4"}),
    ("fingerprint", "once,twice / 4,2", {"--row 1": "2,2,1x4"}),
    ("fingerprint", "1 2 5 / 3 1 1", {"--header --row 1": "5,2,1x3"}),
    ("fingerprint", "[0 3 1]", {"--row all": "3,2,2,2"}),
    ("fingerprint", "0,3,1", {"--row all": "3,2,2,2"}),
    ("fingerprint", "1 3 2 1", {"--row all": "4,3,3,2,2,2,1"}),
]


@pytest.mark.parametrize(("form", "text", "answers"), ASKED, ids=[case[1] for case in ASKED])
def test_following_the_advice_gives_the_profile_that_it_names(ask, form, text, answers):
    arguments = ask(form, text)
    question = refusal(*arguments)
    for option, expected in answers.items():
        advice = re.search(rf"(--row \S+ )?{option}\b", question)
        assert advice, question
        assert profile(*arguments, *shlex.split(advice[0])) == Profile.parse(expected)


@pytest.mark.parametrize(
    ("text", "row", "expected"),
    [
        ('"","oak","ash" / "p1",2,1 / "p2",5,3', "p2", "5,3"),
        ('"","oak","ash" / "p1",2,1 / "p2",5,3', "1", "2,1"),
        (",oak,ash / 0,2,1 / 1,5,3", "0", "2,1"),
        ("year,oak,ash / 2020,2,1 / 2021,5,3", "2021", "5,3"),
        ("plot,oak,ash / 2,2,1 / 1,5,3", "1", "5,3"),
        ("oak,ash / 2,1 / 1,5", "1", "2,1"),
        ("oak,ash / 2,1 / 1,5", "2", "5,1"),
        ("2 1 / 5 3", "2", "5,3"),
    ],
)
def test_of_several_sites_one_is_chosen(ask, text, row, expected):
    arguments = ask("counts", text)
    assert "--row" in refusal(*arguments)
    assert profile(*arguments, "--row", row) == Profile.parse(expected)


@pytest.mark.parametrize(
    ("form", "text", "options", "named"),
    [
        ("sample", "[1, null, 1]", "", "'null'"),
        ("sample", "[1 2 3 ... 7 8 9]", "", "'...'"),
        ("sample", "[1] 7 NA 7", "", "'NA'"),
        ("sample", '[1] 7 7 /  [ reached getOption("max.print") ]', "", "--column"),
        ("sample", '[{"tree": "oak"}, {"tree": "ash"}]', "", "flat list"),
        ("sample", '{ /   "trees": [ /     "oak", /     "ash" /   ] / }', "", "flat list"),
        ("sample", "[np.int64(1), np.int64(1)]", "", "flat list"),
        ("sample", "# a b a", "", "comments"),
        ("sample", "[]", "--column 2", "no observations"),
        ("sample", "elm,NA / oak,2 / oak,3", "--column 1", "--header"),
        ("counts", '"","x","Freq" / "1","oak",3 / "2","oak",2', "", "lines 2 and 3"),
        ("fingerprint", "site,f1,f2 / north,4,2", "", "--row 1"),
        ("sample", "[]", "", "no observations"),
        ("sample", "a,b / c,d", "--row 1", "--row all"),
        ("counts", "[3, -2]", "", "'-2'"),
        ("counts", "All,6 / oak,4 / ash,2", "", "total"),
        ("counts", "Total,4 / oak,4", "", "total"),
        ("counts", "[]", "", "no observations"),
        ("counts", "site,oak,ash,elm / p1,3,NA,1", "", "'NA'"),
        ("counts", "oak,ash,elm / 3,many,1", "", "'many'"),
        ("counts", "species,north,south / oak,4,1", "", "--column"),
        ("counts", "oak,4 / ash,2", "--total", "not the sum"),
        ("counts", ",oak,ash / p1,2,1 / p2,5,3", "--row p3", "'p1', 'p2'"),
        ("fingerprint", "f1,f2,f3+ / 4,2,1", "", "pools"),
        ("fingerprint", "f0,f1,f2 / 4,2,1", "", "0 times"),
        ("fingerprint", "1 2 5 / 3 1 1", "--row 2", "--header"),
        ("fingerprint", "oak,4 / ash,2", "", "'oak'"),
        ("fingerprint", "1,4", "--total", "--counts"),
    ],
)
def test_the_cause_is_named(ask, form, text, options, named):
    assert named in refusal(*ask(form, text), *options.split())
