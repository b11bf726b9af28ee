"""One module for each command; NAME.py defines `command` and imports heavy code inside it."""
