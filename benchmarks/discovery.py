"""How often `discover` is right on simulated tables, and how fast it is beside causal-learn and pgmpy."""

import itertools
from collections.abc import Iterator

import numpy as np

from benchmarks import _learners
from benchmarks._harness import RACE_HEADER, Table, duration, race, seconds
from factored.data import discover, fit_network, read_table
from factored.gallery.samples import as_counts, noisy_copy, random_network, sample, three_bits, trial

SEED = 0
RUNS = 300
TRIALS = 667
RUNS_OF_EXAMPLE_2 = 100
SIZES = 10**4, 10**5, 10**6
ROWS_OF_STANDARD_NETWORKS = 100_000


def run() -> Iterator[Table]:
    yield simulation()
    yield standard_networks()
    yield whole_tables()
    yield tests_race()


def simulation() -> Table:
    generator = np.random.default_rng(SEED)

    def found(chances, rows):
        return set(discover(as_counts(chances, rows, seed=generator), counts="n").pairs("proved"))

    def line(source, rows, conclusion, outcomes):
        return source, f"{rows:,}", conclusion, f"{np.mean(outcomes):.1%}"

    lines = []
    for rows in SIZES:
        runs = [found(noisy_copy(*generator.uniform(0.1, 0.4, 2)), rows) for _ in range(RUNS)]
        for pair in ("X", "Y"), ("Y", "X"):
            lines.append(line("Y = X xor noise", rows, " before ".join(pair), [pair in run for run in runs]))
    for rows in SIZES:
        runs = [found(trial(*generator.integers(2, 5, 2), seed=generator), rows) for _ in range(TRIALS)]
        lines.append(line("a trial", rows, "outcome before treatment", [("Y", "X") in run for run in runs]))
    for rows in SIZES:
        runs = [found(generator.dirichlet(np.ones(4)).reshape(2, 2), rows) for _ in range(RUNS)]
        lines.append(line("any two bits", rows, 'any "before"', list(map(bool, runs))))
    models = (
        three_bits(*generator.uniform(0.1, 0.4, 2), generator.dirichlet([4, 4, 4]))
        for _ in range(RUNS_OF_EXAMPLE_2)
    )
    chains = [{("X", "Y"), ("Y", "Z")} <= found(chances, 10**7) for chances in models]
    return Table(
        "Time from samples",
        f"Default settings; {RUNS} seeded runs a line, {TRIALS} for trials and {RUNS_OF_EXAMPLE_2} for the "
        "last. Biases are uniform in 0.1..0.4. A trial has 2 to 4 equal arms, 2 to 4 outcomes and a weak "
        "effect. Any two bits are drawn from the flat Dirichlet, and the weights of Example 2's third factor "
        "from Dirichlet(4, 4, 4).",
        ("Distribution", "Rows", "Conclusion", "Share of runs"),
        [*lines, line("Example 2's model", 10**7, "X before Y before Z", chains)],
    )


def standard_networks() -> Table:
    learners = {
        "factored": lambda table: _learners.equivalence_class(fit_network(table).to_networkx()),
        "PC": _learners.pc,
        "hill climbing": _learners.hill_climbing,
        "GES": _learners.ges,
    }
    warm_up = sample(_learners.standard_network("cancer"), 100, seed=SEED)
    for learn in learners.values():
        learn(warm_up)
    lines, errors = [], {name: [] for name in learners}
    for name in _learners.STANDARD_NETWORKS:
        network = _learners.standard_network(name)
        table = sample(network, ROWS_OF_STANDARD_NETWORKS, seed=SEED)
        truth, cells, times = _learners.equivalence_class(network.to_networkx()), [], {}
        for learner, learn in learners.items():
            if learner == "GES" and len(table) > _learners.MOST_COLUMNS_FOR_GES:
                cells.append("")
                continue
            graphs = []
            times[learner] = seconds(lambda f=learn, t=table, g=graphs: g.append(f(t)), repeat=1)
            errors[learner].append(_learners.distance(graphs[0], truth))
            cells.append(f"{duration(times[learner])}; {errors[learner][-1]}")
        ours = times.pop("factored")
        lines.append((f"{name} ({len(table)})", *cells, f"{min(times.values()) / ours:.1f}x"))
    means = [f"{np.mean(each):.1f}" if len(each) == len(lines) else "" for each in errors.values()]
    return Table(
        "Fitting a network",
        f"`fit_network` on {ROWS_OF_STANDARD_NETWORKS:,} rows of the bnlearn repository's networks, beside "
        "causal-learn's PC (G test, level 0.01) and GES (BDeu), and pgmpy's hill climbing (BIC). A cell has "
        "the time, and the pairs of columns on which the graph's equivalence class is not the true one. GES "
        f"is left out past {_learners.MOST_COLUMNS_FOR_GES} columns, where it takes too long.",
        ("Network (columns)", *learners, "Ratio to the fastest"),
        [*lines, ("mean of wrong pairs", *means, "")],
    )


def whole_tables() -> Table:
    lines = []
    for rows, columns in (10**4, 5), (10**5, 30), (10**6, 30), (10**5, 100):
        network = random_network(columns, 3, ["table", "channel", "copy"], seed=SEED)
        table, results = sample(network, rows, seed=SEED), []
        taken = seconds(lambda table=table, results=results: results.append(discover(table)), repeat=1)
        claims = results[0].pairs("proved"), results[0].never_before(implied=False)
        counts = (sum(set(pair) <= set(table) for pair in pairs) for pairs in claims)
        lines.append((f"{rows:,}", columns, duration(taken), *counts))
    return Table(
        "Whole tables",
        "`discover` on arrays from a random network of tables, channels and copies, with 3 values a column. "
        "Only claims about two columns are counted.",
        ("Rows", "Columns", "Time", "Before", "Never before"),
        lines,
    )


def chain(rows, columns, values, generator):
    """Return rows in which each column is the one before it plus noise."""
    steps = [generator.choice(values, rows, p=generator.dirichlet(skew(values))) for _ in range(columns)]
    return np.cumsum(steps, axis=0).T.copy() % values


def skew(values):
    return [100] + [10] * (values - 1)


def tests_race() -> Table:
    from causallearn.utils.cit import CIT

    data = chain(10**6, 8, 3, np.random.default_rng(SEED))
    names = [f"X{column}" for column in range(8)]
    lines = []
    for depth in 1, 2:
        tests = [
            (x, y, given)
            for x, y in itertools.combinations(range(8), 2)
            for size in range(depth + 1)
            for given in itertools.combinations(sorted(set(range(8)) - {x, y}), size)
        ]
        p_values = {}

        def ours(tests=tests, p_values=p_values):
            table = read_table(data, names=names)
            p_values["ours"] = [
                table.test(names[x], names[y], given=[names[z] for z in given]).p_value
                for x, y, given in tests
            ]

        def theirs(tests=tests, p_values=p_values):
            test = CIT(data, "gsq")
            p_values["theirs"] = [test(*arguments) for arguments in tests]

        job = f"{len(tests)} G tests, given up to {depth} of the other columns"
        lines.append(race(job, seconds(ours), "causal-learn", seconds(theirs, repeat=1)))
        np.testing.assert_allclose(p_values["ours"], p_values["theirs"], atol=1e-6)
    return Table(
        "Independence tests",
        "An array of 1,000,000 rows and 8 columns of 3 values. Each side's time includes its preparing the "
        "array, and their p-values are checked to agree.",
        RACE_HEADER,
        lines,
    )
