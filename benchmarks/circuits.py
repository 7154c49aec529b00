"""Histories in circuits too large to list."""

from collections.abc import Iterator

from benchmarks._harness import Table, duration, seconds
from factored.causal.circuits.circuit import Circuit, Node
from factored.gallery.life import game_of_life


def adder(bits: int) -> Circuit:
    inputs = {f"{side}{i}": 2 for i in range(bits) for side in "ab"} | {"carry0": 1}
    carries = {
        f"carry{i + 1}": Node(lambda a, b, c: (a + b + c) // 2, [f"a{i}", f"b{i}", f"carry{i}"])
        for i in range(bits)
    }
    return Circuit(inputs, carries)


def every_history() -> object:
    life = game_of_life(9)
    return [life.history(cell) for cell in life.nodes if cell[0] <= 3]


def given_shared_cells() -> object:
    shared = [(0, row, column) for row in range(2, 7) for column in range(2, 7)]
    return game_of_life(9).orthogonal((3, 3, 3), (3, 5, 5), given=shared)


def run() -> Iterator[Table]:
    jobs = {
        "Life, 9x9: one cell at time 3": lambda: game_of_life(9).history((3, 4, 4)),
        "Life, 9x9: all 83 cells at times 1 to 3": every_history,
        "Life, 9x9: the cell at time 4": lambda: game_of_life(9).history((4, 4, 4)),
        "Life, 9x9: a cell at time 1, given one at time 3": lambda: game_of_life(9).history(
            (1, 1, 1), given={(3, 3, 3): 1}
        ),
        "Life, 9x9: two cells at time 3, orthogonal given the 25 that they share": given_shared_cells,
        "The last carry of a 256-bit adder": lambda: adder(256).history("carry256"),
    }
    yield Table(
        "Histories in circuits",
        "Exact answers, each timed from building the circuit. No peer computes histories.",
        ("Job", "factored"),
        [(name, duration(seconds(job))) for name, job in jobs.items()],
    )
