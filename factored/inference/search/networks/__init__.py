"""Looking for network models: a first one, and then others that refute what is still open."""
