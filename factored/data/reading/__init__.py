"""From files and data frames to counted tables."""
