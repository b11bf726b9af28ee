"""Finds the steps of a proof. Nothing here is trusted: the kernel replays all that it finds."""
