"""Proving claims on one window, with SAT solvers."""
