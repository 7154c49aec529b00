"""Putting the argument of a proof into words: as lemmas that are each stated once, and then cited."""
