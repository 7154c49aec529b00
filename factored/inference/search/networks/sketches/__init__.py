"""Sketches of network models: what they are, what they are forecast to do, and how they are built."""
