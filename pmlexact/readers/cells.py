"""What one cell of a table says: a whole number, a label, or the name of a column."""

import re
import unicodedata

from pmlexact.numbers import shown, to_rational
from pmlexact.support.errors import InputError

COUNT_WORDS = frozenset(
    {"count", "counts", "freq", "frequency", "frequencies", "n", "abundance", "occurrences"}
    | {"individuals", "reads", "tally", "times"}
)
LABEL_WORDS = frozenset(
    {"species", "taxon", "taxa", "otu", "asv", "symbol", "symbols", "word", "words", "token"}
    | {"label", "labels", "name", "id", "item", "type", "class", "category", "group", "key"}
    | {"value", "values", "observation", "observations", "obs", "outcome", "sample", "data"}
    | {"index", "var1", "v1", "site", "plot", "allele", "letter", "response"}
)
_NAMING_WORDS = COUNT_WORDS | LABEL_WORDS | {"j", "nj"}

_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,9})?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}(([\s'\u2019_]\d{3})+|(,\d{3}){2,}|(,\d{3})+(?=\.))(\.0*)?")
_DECIMAL_OR_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Anything that stands where a number should, so that it is reported and not taken for a name.
_NUMBER_LIKE = re.compile(
    r"[-+\u2212<>=\u2264\u2265~(']*\s?[.,]?\d[\d.,/'\u2019_\u00a0\u202f]*( \d{3})*(e[+-]?\d+)?"
    r"([-\u2013]\d+)?\s?[+%*)]?|n/?a|nan|null|none|-?inf|#[a-z/0]+[!?]|#n/a|[-?]",
    re.IGNORECASE,
)


def is_number_like(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    return _DECIMAL.fullmatch(cell) is not None


def cell_number(cell: str, comma_groups: bool = False) -> int:
    """The whole number that `cell` spells. With `comma_groups`, 1,234 is known to be 1234."""
    text = cell.replace("\u2212", "-")
    if _DECIMAL_OR_GROUPED.fullmatch(text):
        if not (comma_groups and "," in text):
            raise InputError(
                f"{shown(cell)} may hold a decimal mark or a thousands separator; "
                "a count is a whole number, written with digits only"
            )
        text = text.replace(",", "")
    elif _GROUPED.fullmatch(text):
        text = re.sub(r"[^\d.]", "", text)
    if not is_number(text):
        raise InputError(
            f"{shown(cell)} is not a whole number" if cell else "a number is missing; write 0"
        )
    value = to_rational(text.replace(",", "."))
    if value < 0:
        raise InputError(f"{shown(cell)} is negative")
    if value.q != 1:
        raise InputError(
            f"{shown(cell)} is not a whole number; give the raw counts, not shares or estimates"
        )
    return int(value.p)


def label(cell: str) -> str:
    """A symbol's name. NA, 007 and 7 all differ; only spacing and composed accents are unified."""
    return unicodedata.normalize("NFC", " ".join(cell.replace("\ufeff", "").split()))


def words(cell: str) -> list[str]:
    return re.findall(r"[^\W_]+", cell.lower())


def names_a_column(cell: str) -> bool:
    """Whether the cell consists of words that usually head a column, as `species_name` does."""
    found = words(cell)
    return bool(found) and _NAMING_WORDS.issuperset(found)
