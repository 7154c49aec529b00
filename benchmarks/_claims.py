"""The table of true and false claims on the data page: ``python -m benchmarks._claims``."""

import contextlib
import io
from collections import Counter

import networkx as nx
import numpy as np

from benchmarks import _learners
from benchmarks._harness import Table
from factored import BayesianNetwork, discover
from factored.gallery.samples import random_network, sample, trial

ROWS = 50_000
NETWORKS = 10
COLUMNS = 7
PEERS = {"PC": _learners.pc, "FCI": _learners.fci, "GES": _learners.ges}


def sources():
    """Yield each kind of source, with its networks and how many of their first nodes are hidden."""
    seeds = range(NETWORKS)
    for title, values, kinds in (
        ("Partial copies, 4 values", 4, ["copy"]),
        ("Channels, 3 values", 3, ["channel"]),
        ("XORs with noise", 2, ["channel"]),
        ("Tables, channels and copies", 3, ["table", "channel", "copy"]),
        ("Plain tables", 3, ["table"]),
    ):
        yield title, [random_network(COLUMNS, values, kinds, seed=seed) for seed in seeds], 0
    yield (
        "Plain tables, 2 hidden",
        [random_network(COLUMNS + 2, 3, ["table"], seed=seed) for seed in seeds],
        2,
    )
    yield "Trials", [as_network(trial(2, 2, seed=seed)) for seed in seeds], 0
    small = _learners.STANDARD_NETWORKS[:4]
    yield ", ".join(small).title(), list(map(_learners.standard_network, small)), 0


def as_network(chances):
    tables = {"X": chances.sum(axis=1), "Y": chances}
    return BayesianNetwork({"X": 2, "Y": 2}, parents={"Y": ["X"]}, tables=tables, normalize=True)


def tally(network, hidden, generator):
    rows = sample(network, ROWS, seed=generator)
    table = {name: rows[name] for name in sorted(network.nodes[hidden:])}
    true = {pair for pair in nx.transitive_closure(network.to_networkx()).edges if set(pair) <= set(table)}
    result = discover(table)
    with contextlib.redirect_stdout(io.StringIO()):
        claims = {name: _learners.ancestors(learn(table)) for name, learn in PEERS.items()}
    claims["before"] = {pair for pair in result.pairs("proved") if set(pair) <= set(table)}
    never = {pair for pair in result.never_before(implied=False) if set(pair) <= set(table)}
    counts = Counter(
        {"true": len(true), ("never", True): len(never - true), ("never", False): len(never & true)}
    )
    counts.update((name, pair in true) for name, pairs in claims.items() for pair in pairs)
    return counts


def claims() -> Table:
    generator, lines = np.random.default_rng(0), []
    for title, networks, hidden in sources():
        total = sum((tally(network, hidden, generator) for network in networks), Counter())
        cells = (f"{total[name, True]}, {total[name, False]}" for name in ("before", *PEERS, "never"))
        lines.append((title, total["true"], *cells))
    return Table(
        "True and false claims",
        f"{NETWORKS} random networks of {COLUMNS} columns a line, and {ROWS:,} rows of each.",
        ("Source", "True orders", "`discover`", *PEERS, "Never before"),
        lines,
    )


if __name__ == "__main__":
    print(claims().markdown())
