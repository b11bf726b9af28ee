"""Profiles, distributions, exact numbers and exact probabilities."""
