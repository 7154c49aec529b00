"""The tables of named variables inside conditions, each stated only once a proposal breaks its laws."""

from collections.abc import Callable, Iterable, Iterator

from factored.databases.events import Split, split_of
from factored.inference.prover.laws import Laws

__all__ = ["History", "watch_layers", "watch_squares"]

History = Callable[[Split], int]
"""The history of any split in a proposal, as a bit mask of its factors."""


def watch_squares(laws: Laws, squares: Iterable[tuple[Split, Split]], history: History) -> Iterator[None]:
    """State the laws of each square in which the histories break the mixture or the invariance law."""
    for square in squares:
        for first, second in (square, square[::-1]):
            whole, condition = history(first), history(second)
            mixed = condition & ~whole
            if whole and mixed:
                one, other = (history(split_of(first, block)) for block in second)
                if mixed & ~one & ~other if whole & condition else not one == other == whole:
                    laws.square(*square)
        yield


def watch_layers(
    laws: Laws, triples: Iterable[tuple[Split, Split, Split]], history: History
) -> Iterator[None]:
    """State the layers law wherever just three of its four orthogonalities hold."""
    for rows, columns, layers in triples:
        tables = sum(not history(split_of(rows, z)) & history(split_of(columns, z)) for z in (-1, *layers))
        if tables + any(not history(side) & history(layers) for side in (rows, columns)) == 3:
            laws.layers(rows, columns, layers)
        yield
