"""Models given as networks of nodes, and what is true in them, without listing their points."""
