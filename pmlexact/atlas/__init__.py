"""The shipped solutions and their certificates (see docs/atlas.md)."""

from pmlexact.atlas.archive import Atlas, lookup
from pmlexact.atlas.replay import verify_shipped

__all__ = ["Atlas", "lookup", "verify_shipped"]
