"""Plumbing that knows nothing about PML."""
