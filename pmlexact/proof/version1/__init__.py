"""Turns the steps of a version 1 certificate into present ones. Nothing here is trusted."""
