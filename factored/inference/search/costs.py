"""How the search's work is counted, shared out and bounded.

Work is counted in conflicts of the SAT solver, about 50 microseconds each, and all else at a fixed rate.
These numbers bear only on what is found in time, never on what is true.
"""

# Shrinking a countermodel.
CHECKS_TO_SHRINK = 24
"""For each kind of step. Halving finds the few nodes that must stay as they are in about this many checks."""
MOST_POINTS_TO_SHRINK = 256
"""A network this small is listed, and then loses values of its factors one by one."""
