"""The code behind Lemma 3: each profile of n as a word of at most 2 sqrt(n) log2(n) bits.

A word is a number in base n. It has one digit for each part from 2 to just below sqrt(n), saying
how often that part occurs, then floor(sqrt(n)) digits that list the larger parts, each less one,
padded with zeros. The singletons are what remains of n.
"""

from collections import Counter
from math import isqrt

from pmlexact.core.profile import MAX_SAMPLE_SIZE, Profile, as_profile
from pmlexact.numbers import shown, whole_number
from pmlexact.support.errors import InputError
from pmlexact.support.limits import check_limit


def code_length(n: int) -> int:
    """The number of bits in every word for a profile of n."""
    n = _checked(n)
    return (n ** (len(_small_parts(n)) + isqrt(n)) - 1).bit_length()


def encode(profile: Profile) -> str:
    profile = as_profile(profile)
    n, fingerprint = profile.n, profile.fingerprint
    small = _small_parts(n)
    digits = [fingerprint.get(part, 0) for part in small]
    digits += [part - 1 for part in profile.counts if part >= small.stop]
    number = 0
    for digit in reversed(digits):
        number = number * n + digit
    return f"{number:b}".zfill(code_length(n)) if n > 1 else ""


def decode(word: str, n: int) -> Profile:
    n = _checked(n)
    if not isinstance(word, str) or len(word) != code_length(n) or word.strip("01"):
        raise InputError(f"a word for n = {n} is {code_length(n)} characters, each 0 or 1")
    number = int(word or "0", 2)
    fingerprint: Counter[int] = Counter()
    for part in _small_parts(n):
        number, fingerprint[part] = divmod(number, n)
    while number:
        number, digit = divmod(number, n)
        fingerprint[digit + 1] += 1
    singletons = n - sum(part * times for part, times in fingerprint.items())
    if singletons >= 0:
        fingerprint[1] += singletons
        profile = Profile.from_fingerprint(fingerprint)
        if encode(profile) == word:
            return profile
    raise InputError(f"no profile of {n} has the word {shown(word)}")


def _checked(n: int) -> int:
    n = whole_number(n, "n", 1)
    check_limit("for this code, n", n, MAX_SAMPLE_SIZE)
    return n


def _small_parts(n: int) -> range:
    return range(2, max(2, isqrt(n - 1) + 1))
