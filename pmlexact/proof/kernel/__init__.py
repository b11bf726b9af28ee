"""The trusted rules. docs/proofs.md leads to the proof of each lemma that is named here."""
