"""The Game of Life as a factored set, from Garrabrant's talk "Finite Factored Sets"."""

from factored.base.errors import LimitError
from factored.causal.circuits.circuit import Circuit, Node
from factored.lattice.count import whole_number

__all__ = ["MAX_SIZE", "game_of_life"]

MAX_SIZE = 61
"""The widest board."""


def game_of_life(size: int = 9) -> Circuit:
    """Return the pyramid of all cells that a square board determines.

    The node ``(time, row, column)`` is 1 where the cell is alive. The cells at time 0 are the inputs, and
    each step loses the outermost ring.

    Raises
    ------
    LimitError
        Past a board of size 61.

    Examples
    --------
    >>> life = game_of_life(5)
    >>> len(life.history((1, 1, 1))), life.before((1, 1, 1), (2, 2, 2))
    (9, True)
    """
    size = whole_number(size, "a board's size", least=1)
    if size > MAX_SIZE:
        raise LimitError(f"a board of size {size} is past the limit of {MAX_SIZE}")
    inputs = {(0, row, column): 2 for row in range(size) for column in range(size)}
    nodes = {
        (time, row, column): Node(
            _next_state, [(time - 1, row + i, column + j) for i in (-1, 0, 1) for j in (-1, 0, 1)], domain=2
        )
        for time in range(1, (size + 1) // 2)
        for row in range(time, size - time)
        for column in range(time, size - time)
    }
    return Circuit(inputs, nodes)


def _next_state(*square: int) -> int:
    alive = square[4]
    neighbours = sum(square) - alive
    return int(neighbours == 3 or (alive and neighbours == 2))
