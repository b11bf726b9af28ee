"""Files of version 2 that every checker must turn down, by name.

Those of `false` can be read and do not prove their claim. Those of `unreadable` are damaged,
ambiguous or past a limit. Most are edits of a fresh proof, so that they have only the one fault.
"""

import base64
import json
import zlib
from dataclasses import replace
from functools import cache

from flint import fmpq

from pmlexact import Distribution, Profile
from pmlexact.proof.certificate import MAX_FILE_BYTES, Certificate
from pmlexact.proof.steps import MAX_STEP_BYTES, unpack
from pmlexact.solve import prove

TINY = fmpq(1, 10**40)
WORSE = {
    ("4,2,1", None): Distribution.uniform(3),
    ("2,1^12", None): Distribution.uniform(87),
    ("13,1", None): Distribution(["13/14"], continuous_mass="1/14"),
    ("3,1", None): Distribution(["0.5000001", "0.4999999"]),
    ("3,1,1", None): Distribution([fmpq(3, 5) + TINY], fmpq(2, 5) - TINY),
    ("4,4,2,1^3", 6): Distribution.uniform(6),
    ("1,1", None): Distribution.uniform(10**30),
    ("3,1^4", 12): Distribution.from_levels([("0.34", 1), ("0.06", 11)]),
}
SENSELESS_STEPS = "X Z S99,16 S-1,16 S1,0 S0.0,2 P-99 P0 M0,2 M-1,2 M-1,0,1 G G0 G1,1 T T0 B1 B E"
SENSELESS_STEPS += " Z0,0.5 Z5,0.5 V0,1 U0 L1,0 N0,1,2 N1,1,4 F C A D0 D1 T1,0,0,-1,5"


@cache
def genuine(text, limit=None, by_cases=True):
    solution = prove(Profile.parse(text), limit, by_cases=by_cases)
    assert solution.status == "proven"
    return solution.certificate


def certificate(text, limit=None, by_cases=True):
    return Certificate.from_bytes(genuine(text, limit, by_cases))


def packed(text):
    return base64.b64encode(zlib.compress(text.encode(), 1)).decode()


def words(text):
    return list(map(str, unpack(certificate(text).steps)))


def _with(text, limit=None, by_cases=True, **changes):
    return replace(certificate(text, limit, by_cases), **changes).to_bytes()


def _with_steps(*steps, **changes):
    return _with("2,1,1", steps=packed(" ".join(steps)), **changes)


def _edited(text, *path, by_cases=True, **entries):
    """A fresh proof, with these entries set in the object at the end of the path."""
    part = document = json.loads(genuine(text, None, by_cases))
    for key in path:
        part = part[key]
    part.update(entries)
    return json.dumps(document).encode()


def _respelt(old, new):
    assert genuine("2,1,1").count(old.encode()) == 1
    return genuine("2,1,1").replace(old.encode(), new.encode())


def _false_claims():
    for (text, limit), worse in WORSE.items():
        yield f"a worse claim for {text} on {limit}", _with(text, limit, distribution=worse)
    yield "another profile", _with("2,1,1", profile=Profile.parse("2,1^3"))
    yield "another profile of two symbols", _with("2,1", profile=Profile.parse("4,1"))
    yield "an optimum outside the class", _with("2,1,1", max_support=4, among_all=True)
    yield "a wider class", _with("2,1,1", 4, max_support=5)
    yield "no limit on the class", _with("2,1,1", 4, max_support=None)
    yield "a bounded proof among all", _with("2,1,1", 4, among_all=True)
    yield "a wider class with a tail", _with("3,1^4", 12, max_support=13)
    yield "continuous mass in a class", _with("1,1", max_support=9)
    yield "a class of no symbols", _with("2,1,1", max_support=0)
    yield "a class of too few symbols", _with("2,1", max_support=1)
    low, four = fmpq(57, 100), Distribution.uniform(4)
    yield "a bound below the claim", _with("2,1,1", upper_bound=low)
    yield "a bound just below the claim", _with("2,1,1", upper_bound=fmpq(72, 125) - TINY)
    yield "a bound below the optimum", _with("2,1,1", upper_bound=low, distribution=four)
    yield "a bound without steps", _with_steps(upper_bound=fmpq(3, 5))
    first, *others = json.loads(genuine("16,9,4,1"))["claim"]["distribution"]["centre"]
    assert first != "53/100"
    yield (
        "a point that is not stationary",
        _edited("16,9,4,1", "claim", "distribution", centre=["53/100", *others]),
    )
    yield "a family's worse claim", _with("2,1,1", by_cases=False, distribution=four)
    yield "a family's bound", _with("2,1,1", by_cases=False, upper_bound=fmpq(3, 5))
    yield "outside the family", _with("2,1,1", by_cases=False, profile=Profile.parse("5,1,1"))


def _false_steps():
    true = words("2,1,1")
    yield "no steps", _with_steps()
    yield "a step too few", _with_steps(*true[:-1])
    yield "a step too many", _with_steps(*true, "B")
    at = true.index("C")
    yield "a bound at the optimum", _with_steps(*true[:at], "B", *true[at + 1 :])
    yield "the optimum called empty", _with_steps(*true[:at], "E", *true[at + 1 :])
    yield "an empty child left out", _with_steps("S0,5", *true)
    yield "a malformed step in an empty case", _with_steps("S0,5", *true, "B1")
    yield "an index with a point, after its twin", _with_steps("S0,5", "S0.0,5", *true, "E", "E")
    yield "endless splitting", _with_steps(*["Z2,0.5"] * 100_000)
    for step in SENSELESS_STEPS.split():
        yield f"the senseless step {step}", _with_steps(step)


@cache
def false():
    return dict((*_false_claims(), *_false_steps()))


def _damaged():
    yield "nothing", b""
    yield "not text", b"\xff\xfe\x00"
    yield "deep nesting", b"[" * 100_000
    yield "a list", b"[]"
    yield "blanks", b" " * 17_000_000
    yield "cut short", genuine("2,1,1")[:-20]
    yield "another format", _edited("2,1,1", format="other")
    yield "a later version", _edited("2,1,1", version=3)
    yield "the layout of another version", _edited("2,1,1", version=1)
    yield "a version of true", _edited("2,1,1", version=True)
    yield "an empty claim", _edited("2,1,1", claim={})
    yield "a count of 0", _edited("2,1,1", "claim", profile=[2, 1, 1, 0])
    yield "a word for among_all", _edited("2,1,1", "proof", among_all="yes")
    yield "steps not in base 64", _with("2,1,1", steps="not base64")
    yield "packed steps cut short", _with("2,1,1", steps=packed("B B")[:-4])
    yield "words that are no steps", _with_steps("import", "os")
    yield "an unknown family", _edited("2,1,1", "proof", by_cases=False, family="other")
    for number in ("nan", "NaN", "inf", "-inf", "1e999", "0x1p3"):
        yield f"a split at {number}", _with_steps(f"S0,{number}", "B", "B")
    for number in ("NaN", "Infinity", '"nan"', '"inf"', '"1/0"'):
        yield f"a bound of {number}", _respelt('"upper_bound": null', f'"upper_bound": {number}')
    yield "a max_support of Infinity", _respelt('"max_support": null', '"max_support": Infinity')
    yield "a probability of nan", _respelt('"1/5"', '"nan"')


def _ambiguous():
    for place, key, earlier in [
        ("the file", "version", "1"),
        ("the claim", "max_support", "3"),
        ("the distribution", "continuous_mass", '"1"'),
        ("the proof", "steps", '""'),
    ]:
        yield f"a duplicate key in {place}", _respelt(f'"{key}"', f'"{key}": {earlier}, "{key}"')
    for place, text, path in [
        ("the file", "2,1,1", []),
        ("the claim", "2,1,1", ["claim"]),
        ("the distribution", "2,1,1", ["claim", "distribution"]),
        ("the proof", "2,1,1", ["proof"]),
        ("a field", "4,1", ["claim", "distribution", "field"]),
        ("a level", "4,1", ["claim", "distribution", "levels", 0, 0]),
        ("a stationary point", "16,9,4,1", ["claim", "distribution"]),
    ]:
        yield f"an unknown key in {place}", _edited(text, *path, probability="1/2")
    yield "an unknown key in a family", _edited("2,1,1", "proof", by_cases=False, probability="1")
    levels = {"levels": [["1/4", "4"]], "continuous_mass": "0"}
    yield "both forms of a distribution", _edited("16,9,4,1", "claim", "distribution", **levels)
    level = "claim", "distribution", "levels", 0, 0
    yield "both forms of a level", _edited("4,1", *level, plain=["1", "0"], scaled=["1"])
    for family in ("nearly_equal", "one_repeated", "few_atoms"):
        yield f"both steps and the family {family}", _edited("2,1,1", "proof", family=family)
    yield "steps outside the proof", _edited("2,1,1", steps=packed(""))


@cache
def too_large():
    """The part of `unreadable` that is past a stated limit."""
    claim = {"profile": [2] + [1] * 30, "max_support": None, "upper_bound": "1"}
    centre = [f"{k}/6200" for k in range(20, 10, -1)]
    point = {"counts": [40] * 10, "centre": centre, "radius_bits": 16}
    level = {"levels": [["1/1" + "0" * 5000, "1" + "0" * 5000]], "continuous_mass": "0"}
    proof = {"among_all": False, "steps": packed("")}
    return {
        "a costly point": _edited("2,1,1", claim=claim | {"distribution": point}, proof=proof),
        "too many atoms": _edited("2,1,1", claim=claim | {"distribution": level}, proof=proof),
        "a huge profile": _with("2,1,1", profile=Profile.parse("500,400,1")),
        "a max_support of 4,000 digits": _with("2,1,1", max_support=10**4000),
        "too many bytes": genuine("2,1,1") + b" " * MAX_FILE_BYTES,
        "too many steps": _with_steps("B " * (MAX_STEP_BYTES // 2) + "B"),
    }


@cache
def unreadable():
    nines, level = "9" * 5000, ("claim", "distribution", "levels", 0, 0)
    long_numbers = {
        "an over of 5,000 nines": _edited("4,2,1", *level, over=nines),
        "a max_support of 5,000 digits": _respelt('"max_support": null', f'"max_support": {nines}'),
    }
    return dict((*_damaged(), *_ambiguous())) | long_numbers | too_large()
