"""The search on samples too large for an exact likelihood at every step (see docs/solver.md)."""
