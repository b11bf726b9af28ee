"""Each route to a profile's probability, and the choice among them."""
