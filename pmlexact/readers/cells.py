"""What one cell of a table says: a whole number, a label, or the name of a column."""

import re
import unicodedata

from pmlexact.numbers import shown, to_rational
from pmlexact.support.errors import InputError

# Usual headings. Where none of them is found, the layout decides, or the user is asked.
COUNT_WORDS = {"count", "counts", "freq", "frequency", "frequencies", "n", "abundance"}
COUNT_WORDS |= {"occurrences", "individuals", "reads", "tally", "times"}
SYMBOL_WORDS = {"species", "taxon", "taxa", "otu", "asv", "symbol", "symbols", "word", "words"}
SYMBOL_WORDS |= {"token", "allele", "letter", "item"}
LABEL_WORDS = SYMBOL_WORDS | {"label", "labels", "name", "id", "type", "class", "category", "key"}
LABEL_WORDS |= {"value", "values", "observation", "observations", "obs", "outcome", "response"}
LABEL_WORDS |= {"index", "var1", "data", "group", "sample", "site", "plot", "station", "year"}
NAMING_WORDS = COUNT_WORDS | LABEL_WORDS | {"j", "nj", "v1"}

TOTAL = re.compile(r"\W*((grand |sub-?)?totals?|sum)\b.{0,20}", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d")

_GROUPED = re.compile(r"[1-9]\d{0,2}(([\s'\u2019_]\d{3})+|(,\d{3}){2,}|(,\d{3})+(?=\.))(\.0*)?")
_DECIMAL_OR_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
is_number = re.compile(r"[+-]?(\d++[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,9})?", re.ASCII).fullmatch
# Anything that stands where a number should, so that it is reported and not taken for a name.
is_number_like = re.compile(
    r"[-+\u2212<>=\u2264\u2265~(']*\s?[.,]?\d[\d.,/'\u2019_\u00a0\u202f]*( \d{3})*(e[+-]?\d+)?"
    r"([-\u2013]\d+)?\s?[+%*)]?|n/?a|nan|null|none|-?inf|#[a-z/0]+[!?]|#n/a|[-?]",
    re.IGNORECASE,
).fullmatch


def cell_number(cell: str, comma_groups: bool = False) -> int:
    """The whole number that `cell` spells. With `comma_groups`, 1,234 is known to be 1234."""
    text = unicodedata.normalize("NFKC", cell) if cell.isdecimal() else cell.replace("\u2212", "-")
    if _GROUPED.fullmatch(text) or (comma_groups and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text)):
        text = re.sub(r"[^\d.]", "", text)
    elif _DECIMAL_OR_GROUPED.fullmatch(text):
        raise InputError(f"{shown(cell)} may hold a decimal or a thousands mark; write digits only")
    if not cell:
        raise InputError("a number is missing; write 0")
    value = to_rational(text.replace(",", ".")) if is_number(text) else None
    if value is None or value.q != 1:
        raise InputError(f"{shown(cell)} is not a whole number; give the raw counts")
    if value < 0:
        raise InputError(f"{shown(cell)} is negative")
    return int(value.p)


def label(cell: str) -> str:
    """A symbol's name. NA, 007 and 7 all differ; only spacing and composed accents are unified."""
    return unicodedata.normalize("NFC", " ".join(cell.replace("\ufeff", "").split()))


def words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", cell.lower()))


def names_a_column(cell: str, vocabulary: set[str] = NAMING_WORDS) -> bool:
    """Whether the cell consists of words that usually head a column, as `species_name` does."""
    return bool(found := words(cell)) and found <= vocabulary


def heads_labels(cell: str) -> bool:
    return names_a_column(cell, LABEL_WORDS)
