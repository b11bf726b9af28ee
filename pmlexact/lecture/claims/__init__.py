"""One module for each claim. Each `examine` takes what is claimed as optional arguments, so that
a false variant can be put through the same checks."""
