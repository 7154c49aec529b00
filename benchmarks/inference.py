"""How the decided share and the time of temporal inference grow. No other library does this job."""

import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import factored as ff
from benchmarks._databases import random_database, wide_database
from benchmarks._harness import Table, duration

TIME_LIMIT = 10
SEEDS = 6
HEADER = ("Databases", "Fully decided", "Pairs decided", "Median time", "Longest", "Peak memory")


def measure(variables: int, values: int, rules: int) -> tuple[str, ...]:
    """Return a row's figures, after checking every verdict."""
    times, complete, decided, pairs = [], 0, 0, 0
    for seed in range(SEEDS):
        database, model = random_database(seed, variables=variables, values=values, rules=rules)
        start = time.perf_counter()
        result = ff.infer(database, time_limit=TIME_LIMIT)
        times.append(time.perf_counter() - start)
        source = model.on_grid(database.language)
        assert result.consistent is not False
        assert all(source.satisfies(result.answers[pair].claim) for pair in result.pairs("proved"))
        if result.certificate is not None:
            ff.verify(result.certificate)
        unknown = len(result.pairs("unknown"))
        complete += bool(result.consistent) and not unknown
        decided, pairs = decided + len(result.answers) - unknown, pairs + len(result.answers)
    speed = duration(statistics.median(times)), duration(max(times))
    return f"{complete} of {SEEDS}", f"{decided / pairs:.1%}", *speed, peak_memory()


def measure_wide(variables: int, kinds: tuple[str, ...], values: int, share: float) -> tuple[str, ...]:
    """Return the figures of one wide database, after checking every proof in the network that made it."""
    database, model = wide_database(0, variables=variables, kinds=kinds, values=values, share=share)
    start = time.process_time()
    result = ff.infer(database, time_limit=TIME_LIMIT if variables < 1000 else 6 * TIME_LIMIT)
    spent, peak = time.process_time() - start, peak_memory()
    histories = dict(zip(database.names, model.bound(database.language).histories(), strict=True))
    assert result.consistent is not False
    assert all(histories[a] | histories[b] == histories[b] != histories[a] for a, b in result.pairs("proved"))
    pairs, unknown = len(database.names) * (len(database.names) - 1), len(result.pairs("unknown"))
    found = "yes" if result.consistent else "no"
    return f"{len(database.rules):,}", found, f"{pairs - unknown:,} of {pairs:,}", duration(spent), peak


def fresh_processes() -> ProcessPoolExecutor:
    """Give each row a process with its own peak of memory. A spawned one inherits its parent's."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1)


def peak_memory() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{peak:.0f} MB"


def wide() -> Table:
    cases = {f"Noise network, {n:,} bits": (n, ("sum",), 2, 1.0) for n in (10, 40, 200, 1000)}
    cases |= {f"Graph, {n} trits": (n, ("free",), 3, 1.0) for n in (10, 40, 100)}
    mixture = ("free", "free", "free", "sum", "sum", "gate")
    cases["Sums and gates, 40 bits"] = (40, mixture, 2, 1.0)
    cases["The same kind, 30% of the rules"] = (40, mixture, 2, 0.3)
    with fresh_processes() as pool:
        rows = [(name, *pool.submit(measure_wide, *case).result()) for name, case in cases.items()]
    method = (
        f"`infer` on all ordered pairs of one fresh database each, with a limit of {TIME_LIMIT} s (a minute "
        "for 1,000 variables). The rules are true of a random network in which a node has up to three "
        "parents. In a noise network they say that the named noises are orthogonal and vary. In the others "
        "they are separations and dependences. Time is processor time; memory includes making the database."
    )
    header = ("Database", "Rules", "Model found", "Pairs decided", "Time", "Peak memory")
    return Table("Inference on many variables", method, header, rows)


def one_question() -> Table:
    rows = []
    for variables in (3, 4):
        spent = {"all": 0.0, "one": 0.0}
        for seed in range(SEEDS):
            database, _ = random_database(seed, variables=variables, rules=100)
            start = time.process_time()
            ff.infer(database, time_limit=TIME_LIMIT)
            middle = time.process_time()
            ff.ask(database, "A before B", time_limit=TIME_LIMIT)
            spent["all"] += (middle - start) / SEEDS
            spent["one"] += (time.process_time() - middle) / SEEDS
        rows.append((f"{variables} bits, 100 rules", duration(spent["all"]), duration(spent["one"])))
    method = f"Mean processor time on {SEEDS} such databases."
    return Table("One question against all pairs", method, ("Databases", "All pairs", "A before B"), rows)


def run() -> Iterator[Table]:
    cases = {f"{bits} bits, 100 rules": (bits, 2, 100) for bits in range(2, 7)}
    cases |= {f"3 variables of {values} values, 100 rules": (3, values, 100) for values in range(3, 6)}
    cases |= {f"5 bits, {rules:,} rules": (5, 2, rules) for rules in (10, 1000, 10_000)}
    with fresh_processes() as pool:
        rows = [(name, *pool.submit(measure, *case).result()) for name, case in cases.items()]
    method = (
        f"`infer` on all ordered pairs, on one core with a limit of {TIME_LIMIT} s. A database names its "
        "columns and all their pairwise differences (for bits, XORs), and its rules are random statements "
        "that are true of a random model; two bits allow fewer than 100. Every certificate is verified, and "
        "every proof is checked in that model."
    )
    yield Table("Temporal inference", method, HEADER, rows)
    yield wide()
    yield one_question()
