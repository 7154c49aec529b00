"""Running a method's experiment, in full or on a sample."""
