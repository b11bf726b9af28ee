"""The claims of Lecture 12 of Cornell's ECE 6980 (J. Acharya, 2017), computed and judged."""

from pmlexact.lecture.catalogue import CLAIM_IDS, check_claims
from pmlexact.lecture.code import code_length, decode, encode
from pmlexact.lecture.settings import Settings

__all__ = ["CLAIM_IDS", "Settings", "check_claims", "code_length", "decode", "encode"]
