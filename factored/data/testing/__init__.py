"""The evidence for one rule, in a sample or in an exact distribution."""
