"""Likelihoods of large samples, from the typical ways to give symbols to levels.

docs/enclosure.md has the method and its proof. Importing a module from here loads numba.
"""
