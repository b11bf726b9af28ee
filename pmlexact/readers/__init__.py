"""Profiles from files, as R, pandas, spreadsheets and shell pipelines write them."""

from pmlexact.readers.counts import read_counts
from pmlexact.readers.fingerprint import read_fingerprint
from pmlexact.readers.sample import read_sample

__all__ = ["read_counts", "read_fingerprint", "read_sample"]
