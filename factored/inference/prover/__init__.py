"""Proving claims for all models, from the laws in proofs/laws.md."""
