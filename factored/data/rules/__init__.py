"""From a fit to the rules of a database."""
