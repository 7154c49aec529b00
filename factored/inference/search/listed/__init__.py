"""Models that list their points, found by SAT."""
