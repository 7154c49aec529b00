"""Distributions on a factored set."""
