"""Closure against pgmpy, and the jobs on axioms that have no peer."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import factored as ff
from benchmarks._harness import RACE_HEADER, Table, duration, race, seconds

Statements = list[tuple[list[str], list[str], list[str]]]


def chain(size: int) -> Statements:
    names = [f"X{i}" for i in range(size)]
    return [([names[i + 1]], names[:i], [names[i]]) for i in range(1, size - 1)]


def mutual(size: int) -> Statements:
    names = [f"X{i}" for i in range(size)]
    return [([names[i]], names[:i], []) for i in range(1, size)]


def listed_closure(statements: Statements, rules: str = "semigraphoid") -> list[object]:
    return list(ff.axioms.closure(statements, rules=rules))


def run() -> Iterator[Table]:
    import networkx as nx
    from pgmpy.independencies import Independencies

    rows = []
    for title, statements in [("Markov chain", chain(6)), ("mutual independence", mutual(6))]:
        ours = seconds(partial(listed_closure, statements), number=20)
        theirs = seconds(Independencies(*map(list, statements)).closure, repeat=1)
        rows.append(race(f"{title}, 6 variables", ours, "pgmpy", theirs))
    yield Table(
        "Semigraphoid closure",
        "Each side builds every statement of the closure as an object. Only times are compared: pgmpy's "
        "contraction rule differs from the axiom, so its closure may too.",
        RACE_HEADER,
        rows,
    )

    product, axioms = ff.FactoredSet.product, ff.axioms
    jobs: dict[str, Callable[[], object]] = {
        "close and list a Markov chain, 10 variables": partial(listed_closure, chain(10)),
        "close and list mutual independence, 10 variables": partial(listed_closure, mutual(10)),
        "the same without weak union": partial(
            listed_closure, mutual(10), "symmetry, decomposition, contraction"
        ),
        "close mutual independence, 18 variables": partial(axioms.closure, mutual(18)),
        "derive the ends of a chain given its middle, 18 variables": partial(
            axioms.implies, chain(18), "X0 _|_ X17 | X9"
        ),
        "count the semigraphoids on 4 variables": partial(axioms.count_structures, 4),
        "count the Markov classes of DAGs on 6 variables": partial(axioms.count_structures, 6, rules="dag"),
        "check all partitions of a factored set of 6 points": partial(ff.check_axioms, product([2, 3])),
        "check all partitions of a distribution on 6 points": partial(
            ff.check_axioms, dict.fromkeys(range(6), Fraction(1, 6))
        ),
        "check a sample on 4,096 points": partial(ff.check_axioms, product([2] * 12)),
        "check a DAG of 10 nodes in full": partial(
            ff.check_axioms, nx.path_graph(10, nx.DiGraph), exhaustive=True
        ),
    }
    yield Table(
        "Axioms",
        "One run each, with the semigraphoid axioms for closure and all six for checks.",
        ("Job", "Time"),
        [(title, duration(seconds(job, repeat=1))) for title, job in jobs.items()],
    )
