"""Looking for models of the rules in which a claim is false."""
