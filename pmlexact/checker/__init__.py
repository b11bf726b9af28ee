"""A second checker of certificates, written from the documentation alone (docs/checker.md).

It needs only numpy and python-flint, and runs wherever this folder is copied.
"""

from .errors import UnreadableError
from .verdict import Established, Result, check

__all__ = ["Established", "Result", "UnreadableError", "check"]
