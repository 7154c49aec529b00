"""Certificates, explanations and countermodels."""
