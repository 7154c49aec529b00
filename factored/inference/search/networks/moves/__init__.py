"""Ways to get a sketch, and to change one so that it mends a rule or refutes a claim."""
