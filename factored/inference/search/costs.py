"""How the search's work is counted, shared out and bounded.

Work is counted in conflicts of the SAT solver, about 50 microseconds each, and all else at a fixed rate.
These numbers bear only on what is found in time, never on what is true.
"""

# Turns between the two kinds of model.
MAX_POINTS = 4096
"""The largest listed model that the search will build."""
MOST_VARIABLES_TO_LIST = 8
"""With more declared variables, no listed model that a solver can reach meets rules of any substance."""
FEW_OUTCOMES = 32
"""Up to here listed models go first, since the smallest are the easiest to read. Past it, networks do."""
HEAD_START = 6000
"""What the kind that goes first may spend before the other begins. That is mostly enough."""
SURCHARGE = 3
"""From then on, the work of the other kind counts so many times."""

# Listed models: the shapes.
GROWTH_OF_RUNGS = {2: 6.0, 3: 2.2, 4: 2.2, 5: 1.5}
"""How many times larger each shape tried is than the one before it, by the number of factors."""
MOST_LIVE_SHAPES = 5
"""Each has a solver, and its memory."""
FALLOFF = 1.5
"""Each shape gets this much less effort than the one before it, since small models are likelier."""
ENTRY_FEE = 4
"""A new shape starts in debt by this much for each gate of a history, which is what stating it takes."""
SMALL_SHAPES_FIRST = 3000
"""Guessing and growing give larger models, so they wait this long."""
MOST_SOLVER_VARIABLES = 300_000
"""A larger formula is given up, to bound memory."""
MOST_VALUE_PAIRS = 1000
"""Past this for the two largest variables, no formula can afford to let a point take every outcome."""

# Listed models: one solver.
CONFLICTS_IN_A_TURN = 500
RULES_AT_A_TIME = 4
"""How many of the rules that a candidate breaks enter the formula. Most rules never need to."""
SOLVER_VARIABLES_PER_CONFLICT = 5
SYMMETRY_DEPTH = 40
"""Comparing more literals of a model and its mirror image rules out few more copies."""
MOST_VALUES_FOR_SYMMETRY = 16
MOST_OUTCOMES_FOR_SYMMETRY = 4096
"""Past these two, finding the symmetries costs more than they save."""

# Listed models: growing one.
MOST_POINTS_TO_GROW = 300
CONFLICTS_TO_EXTEND = 3000
"""An extension that exists is nearly always found at once."""
NEW_VALUES = 8
"""How many values of a variable, beyond those in use, an extension may take."""

# Listed models: mutating one.
OUTCOMES_TO_MUTATE = range(17, 257)
"""Below, the solver reaches every model that matters. Above, a step costs too much."""
MOST_BITS_TO_MUTATE = 9
RULES_TO_MUTATE_BY = 200
"""Further rules are tested only once a model has broken them."""
STEPS_TO_MUTATE = 3000
STEPS_BETWEEN_RISES = 40
WEIGHT_KEPT = 0.95
"""At each rise in the weight of the broken rules, this share of the earlier rises stays."""
PRICE_OF_A_FACTOR = 1.0
"""For the mean size of a history. Without it, variables soon read every factor and can no longer move."""

# Networks: counting the work.
CELLS_PER_CONFLICT = 40_000
RULES_PER_CONFLICT = 25
NODES_PER_CONFLICT = 25
"""For one pass over a sketch."""
COLUMNS_PER_PASS = 3000
"""On masks this long, the bits take as much time as the pass itself."""

# Networks: limits.
ERROR_BITS = 50
"""Each check of a model errs with chance below 2 to the minus this, and a run makes fewer than 2^20."""
MOST_ROWS = 256
"""A move gives no node more rows, since checks and certificates grow with them."""
MOST_ROWS_HINTED = 2**14
"""The same, for parents that the rules themselves suggest."""
FORMULAS_TO_REMEMBER = 2**16

# Networks: what a sketch pays, in broken rules. Without a price, edges would pile up to mend single rules.
PRICE_OF_AN_EDGE = 0.4
PRICE_OF_A_LIKELY_EDGE = 0.1
"""Between variables that one derived variable reads."""
PRICE_OF_A_SOURCE = 0.1
PRICE_OF_AN_OFFSET = 0.4
PRICE_OF_A_FUNCTION = 0.6
"""Special mechanisms are where forecasts fail, and where later moves have no room."""

# Networks: the walk to a first model.
TEMPERATURE = 0.3
"""A change that breaks one more rule is taken about one time in thirty."""
FOCUS = 0.85
"""The share of the changes that aim at a broken rule. The rest simplify."""
PATIENCE = 15
"""After so many changes in vain, the broken rules weigh more."""
FADING = 60
"""After so many rises, all extra weight is halved, so that old troubles are forgotten."""
DIGITS_OF_A_WEIGHT = 4
"""A rule that outgrows these is deferred. Heavier ones would wreck the rest of the graph for its sake."""
MOST_DEFERRED = (2, 3, 5)
EDGES_TO_COMPARE = 120
STEPS_BETWEEN_LOOKS = 600
PAIRS_FOR_A_LOOK = 200
"""A short walk takes one look for so many pairs of variables. Most that succeed do so early."""
LOOKS_BEFORE_THAWING = 2
"""Tuned rows stay as they are during a walk. If that leads nowhere so soon, they were the wrong ones."""
FEW_BROKEN = 7
"""A sketch with so few broken rules is worth building or mending: the forecast misses some coincidences."""

# Networks: tuning single rows.
VARIABLES_TO_TUNE = 4
CELLS_TO_TUNE = 2**9
"""The most joint values of a window. A step multiplies them by a few hundred tests."""
RULES_TO_WATCH = 12
"""Each rule outside a window costs an elimination of its own, so only the latest to break are tested."""
CELLS_TO_WATCH = 2**13
EVENTS_TO_TUNE = 32
STEPS_TO_TUNE = 300
WINDOWS_IN_VAIN = 8
"""Divided by the number of broken rules: the nearer a model, the more it is worth going on."""
TEMPERATURE_TO_TUNE = 0.2
PRICE_OF_FORCED_ROWS = 0.25
"""For a node with no other rows. It is less than mending half of a rule gains."""

# Networks: refuting.
BEFORE_STARTING_AFRESH = 20_000
"""Changes to the first model refute most that can be refuted within about this much."""
STROLL = 60
"""The changes tried between two rounds, so that each starts from another graph."""
ATTEMPTS_IN_A_ROUND = 150
"""Building and judging a model costs about as much as this many attempts."""
PAIRS_IN_A_ROUND = 4000
"""A round looks at a sample of the open pairs, since it counts them after every change."""
STEPS_TO_MEND = 20
"""A change that breaks a few rules is mended soon or never."""
CONFLICTS_FOR_A_QUESTION = 500
"""In the first round over the claims that are no pairs. Most fall at the first attempt."""

# Shrinking a countermodel.
CHECKS_TO_SHRINK = 24
"""For each kind of step. Halving finds the few nodes that must stay as they are in about this many checks."""
MOST_POINTS_TO_SHRINK = 256
"""A network this small is listed, and then loses values of its factors one by one."""
