"""Deterministic graphs of Python functions."""
