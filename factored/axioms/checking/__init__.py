"""Checking the axioms on a given relation."""
