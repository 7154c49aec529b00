"""Sparing the solver the copies of a model that differ only by renaming."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from factored.databases.listed_claim import ListedClaim
from factored.databases.window import Window
from factored.inference.search import costs
from factored.inference.search.listed.encoding import ShapeFormula
from factored.lattice.bitsets import from_mask, to_mask
from factored.sat.dictionary_order import demand_at_most
from factored.sat.solver import Solver

__all__ = ["break_symmetry"]


def break_symmetry(formula: ShapeFormula, claims: Sequence[ListedClaim] | None) -> None:
    """Demand that a model comes no later in dictionary order than some of its renamings.

    The least of all its renamings meets every such demand, so no model is lost but for a copy. Factors and
    their values are always renamed. With `claims`, so are the outcomes, in ways that no claim can notice.
    """
    words = [[bit for choice in point for bit in choice[1:]] for point in zip(*formula.choices, strict=True)]
    grid = np.arange(len(words)).reshape(formula.sizes)
    for axis, size in enumerate(formula.sizes):
        images = [grid.take(order, axis) for order in _swaps(size)]
        images += [grid.swapaxes(axis, other) for other in range(axis) if formula.sizes[other] == size]
        for image in images:
            moved = [(p, q) for p, q in enumerate(image.ravel().tolist()) if p < q]
            _at_most(
                formula.solver, (pair for p, q in moved for pair in zip(words[p], words[q], strict=True))
            )
    for coordinate, order in _outcome_symmetries(formula.window, claims) if claims is not None else ():
        first = formula.choices[coordinate][0]
        _at_most(formula.solver, zip(first[1:], [first[value] for value in order[1:]], strict=True))


def _swaps(size: int) -> list[list[int]]:
    return [[*range(value), value + 1, value, *range(value + 2, size)] for value in range(size - 1)]


def _at_most(solver: Solver, pairs: Iterable[tuple[int, int]]) -> None:
    demand_at_most(solver, itertools.islice(pairs, costs.SYMMETRY_DEPTH))


def _outcome_symmetries(window: Window, claims: Sequence[ListedClaim]) -> Iterator[tuple[int, list[int]]]:
    """Yield the turns of one coordinate's values that keep each partition and condition in the claims."""
    space = window.space
    if not space.is_product or space.size > costs.MOST_OUTCOMES_FOR_SYMMETRY:
        return
    families = {
        family for claim in claims for family in (claim.left.blocks, claim.right.blocks, claim.events)
    }
    if sum(map(len, families)) * space.size > 2**24:
        return
    numbers = np.arange(space.size).reshape(space.shape)
    for coordinate, size in enumerate(space.shape):
        if 1 < size <= costs.MOST_VALUES_FOR_SYMMETRY:
            turn = np.roll(numbers, 1, coordinate).ravel()
            if all(
                from_mask(to_mask(event, space.size)[turn]) in family
                for family in families
                for event in family
            ):
                yield from ((coordinate, np.roll(range(size), step).tolist()) for step in range(1, size))
