"""How the prover's work is counted and bounded.

Work is counted in *conflicts* of the SAT solver, about 50 microseconds each, and all else at a fixed rate. So
a run is the same on every machine. These numbers bear only on what is found in time, never on what is true.
"""

# Turns.
SEARCH_HEAD_START = 300
"""Most claims are false, and tiny models show it before the prover has stated its laws."""
WINDOW_SURCHARGE = 5
"""On many variables the prover's work counts so many times: most that the facts leave open is false."""
CONFLICTS_FOR_NEVER_BEFORE = 150
"""What `infer` gives the prover for "never before", which nobody asked for, once the rest is done."""
CONFLICTS_BETWEEN_REPORTS = 500
OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""At Python's own rate, looking for cycles took a sixth of the time."""

# Facts.
RULES_PER_CONFLICT = 10
DEPENDENCES_PER_CONFLICT = 50
MAX_READERS_TO_PAIR = 64
"""Pairs of the variables that read one declared variable grow as the square of their number."""
MAX_OUTCOMES_FOR_DEPENDENCES = 2**14
MAX_OUTCOMES_OF_A_SUM = 2**10
"""A step about two sums needs both in one window."""

# The axioms.
MAX_GRAPHOID_CELLS = 2**25
"""Conditions times pairs of variables, at four bytes each."""
MAX_OUTCOMES_OF_A_CONDITION = 2**9
MAX_OUTCOMES_OF_A_SIDE = 2**5
"""A step needs a condition and two sides in one window, and has clauses for each value of the condition."""
LINKS_PER_CONFLICT = 3
MAX_CONDITIONS_TO_MIX = 8
"""Each condition that is asked about multiplies those of the rules."""

# Windows.
LINK_GAIN = 4
MISSING_LOSS = 16
"""In widening a window, a rule counts so much more for each variable inside, and less for each outside."""
MAX_OUTCOMES_FOR_ONE_WINDOW = 2**8
"""Up to this size the whole sample space is tried as a window, without a bound on the effort."""
MAX_OUTCOMES_WITHOUT_PARTS = 16
"""Up to this size it is the only window, since a part is hardly quicker."""
MAX_OUTCOMES_TO_WIDEN_TO = 2**10
WINDOW_ROUNDS = ((0, 1500), (1, 3000), (2, 10_000), (3, 30_000), (4, 100_000))
"""How many variables are added around a claim's own, and the conflicts that each such window may take."""

# One window's theory.
STEPS_PER_CONFLICT = 10
GOALS_PER_CONFLICT = 2
SMALL_THEORY = 5000
"""Below this many steps, claims are tried only at the end of a stage."""
MAX_STEPS = 600_000
MAX_EVENT_BITS = 2**31
"""These two keep a theory within about a gigabyte."""
MAX_TABLE_BITS = 2**26
MAX_VARIABLES_TO_COMPARE = 64
"""Functions of two variables are looked for among all triples of these."""
MAX_BITS_TO_PAIR = 10
"""The last stage names the XOR of every two bits, and then goes through all triples of those."""
MANY_RULES = 20
SIMPLE_RULE_CELLS = 8
"""Among many rules the simple ones imply most others. This many cells are two bits, given a third."""
STEPS_PER_AUDIT = 5000

# Proposals.
RULES_AT_A_TIME = 4
FAILURES_PER_ROUND = 20
FAILURES_AMONG_OLDEST = 2
COVERS_PER_ROUND = 100
"""These bound what is learned from one proposal: more would mostly say the same again."""
MAX_OUTCOMES_TO_NAME = 256
MAX_OUTCOMES_TO_PAIR = 256
"""Naming each outcome, and the edge and corner laws, take memory in the square of the outcomes."""
MAX_OUTCOMES_FOR_RINGS = 2**10
"""A ring can have a cell for each outcome. Past this, the closure law has only its listed instances."""
CONFLICTS_AT_A_TIME = 1000
LITERALS_PER_CONFLICT = 8000
"""In checking a known factor against all steps, which numpy does."""
SPLITS_PER_CONFLICT = 100

# Fewest rules.
MAX_RULES_TO_CHOOSE_AMONG = 100
CONFLICTS_PER_RULE = 30_000
CONFLICTS_TO_REPLACE_A_RULE = 5000
CONFLICTS_TO_MINIMIZE = 500_000
MAX_OUTCOMES_TO_DROP_BY_PROVER = 2**8
"""On more, the prover seldom drops a rule that the facts could not, and takes long to fail."""
FACTORS_OF_TINY_MODELS = (2, 3)
CONFLICTS_FOR_A_TINY_MODEL = 500
CONFLICTS_TO_DROP_IN_BULK = 40_000
"""A proof that is still long after this has hundreds of rules, and nobody reads which few more could go."""
CONFLICTS_PER_SUBSET = 200_000
"""For each set of rules that `repairs` tries."""

# Other tools.
MAX_OUTCOMES_FOR_SMALLEST_MODEL = 2**7
"""On more, ruling out every smaller model is hopeless unless a small one is known."""
MAX_OUTCOMES_FOR_COMPLETENESS = 2**16
"""On more, a triple without a rule is looked for among the first few variables."""
MANY_STATEMENTS = 1000
CONFLICTS_FOR_MANY_STATEMENTS = 40_000
"""`determines` stops here if models disagree on one of many statements, since that settles its verdict."""


# The rates below were fitted to measured times.


def of_solving(variables: int, *, reads_model: bool) -> int:
    """Return the cost of one call of a solver, apart from its conflicts."""
    return 1 + variables // (200 if reads_model else 1000)


def of_covering(absent_events: int, outcomes: int) -> int:
    """Return the cost of covering one event by absent ones."""
    return absent_events * (1 + outcomes // 2000) // 200


def of_rings(splits: int, outcomes: int) -> int:
    """Return the cost of adding splits to rings, or of looking them up there."""
    return splits * (64 + outcomes) // 1500


def of_closure_step(premises: int) -> int:
    """Return the cost of picking the few premises that an instance of the closure law needs."""
    return 5 + premises // 4


def of_opening_window(rules: int, names: int) -> int:
    """Return the cost of gathering a window's rules, lemmas and goals."""
    return 2 + rules + names**2 // 4
