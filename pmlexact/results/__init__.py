"""What the solver returns, and the estimates that follow from it."""
