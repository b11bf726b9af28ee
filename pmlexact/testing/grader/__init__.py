"""Asks another implementation for its answers, and scores them (see docs/grading.md)."""
