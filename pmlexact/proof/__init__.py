"""Proofs of global optimality: a trusted kernel, certificates, and an untrusted search."""
