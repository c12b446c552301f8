"""Measurements behind the figures in docs/. They are run by hand; no test asserts a time."""
