"""Fitting a network to a table: kinds of node, their scores, the search, and the rivals of the best fit."""
