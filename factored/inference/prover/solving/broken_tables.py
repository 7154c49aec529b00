"""The tables of named variables inside conditions, each stated only once a proposal breaks its laws."""

from collections.abc import Callable, Iterable, Iterator

from factored.databases.events import Split, split_of
from factored.inference.prover.laws import Laws

__all__ = ["History", "state_broken_layers", "state_broken_squares"]

History = Callable[[Split], int]
"""The history of any split in a proposal, as a bit mask of its factors."""


def state_broken_squares(
    laws: Laws, squares: Iterable[tuple[Split, Split]], history: History
) -> Iterator[None]:
    """State the laws of each square in which the histories break the mixture or the invariance law."""
    for rows, columns in squares:
        if _breaks_square(rows, columns, history) or _breaks_square(columns, rows, history):
            laws.square(rows, columns)
        yield


def _breaks_square(variable: Split, condition: Split, history: History) -> bool:
    overall, deciding = history(variable), history(condition)
    only_deciding = deciding & ~overall
    if not (overall and only_deciding):
        return False
    in_first, in_second = (history(split_of(variable, block)) for block in condition)
    if overall & deciding:
        # Mixture: a factor that only decides the condition would make the two orthogonal.
        return bool(only_deciding & ~in_first & ~in_second)
    # Invariance: an orthogonal condition changes no history.
    return not in_first == in_second == overall


def state_broken_layers(
    laws: Laws, triples: Iterable[tuple[Split, Split, Split]], history: History
) -> Iterator[None]:
    """State the layers law wherever just three of its four orthogonalities hold."""

    def is_orthogonal(first: Split, second: Split, inside: int = -1) -> bool:
        return not history(split_of(first, inside)) & history(split_of(second, inside))

    for rows, columns, layers in triples:
        orthogonalities = [
            is_orthogonal(rows, columns),
            *(is_orthogonal(rows, columns, layer) for layer in layers),
            any(not history(side) & history(layers) for side in (rows, columns)),
        ]
        if orthogonalities.count(False) == 1:
            laws.layers(rows, columns, layers)
        yield
