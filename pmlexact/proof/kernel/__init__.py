"""The trusted rules. docs/proofs.md proves each lemma that is named here."""
