"""Cases with known answers, and the files that hold them (see docs/vectors.md)."""
