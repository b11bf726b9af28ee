"""Tools for conjectures: formulas, maxima over a family, and the atlas as data."""
