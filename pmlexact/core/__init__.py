"""Profiles, distributions, their properties, and profile polynomials."""
