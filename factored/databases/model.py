"""Models: a factored set with a map into a sample space."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.errors import InputError, located
from factored.base.html import MAX_ROWS, Cells, Displayable, Parts
from factored.base.text import counted
from factored.databases.language import Language
from factored.databases.listed_claim import ListedClaim, Operand
from factored.databases.window import Window
from factored.lattice.bitsets import to_mask
from factored.lattice.ground import Indices, listed_elements
from factored.sets.factored_set import FactoredSet
from factored.sets.grid import Decomposition, decompose

__all__ = ["GridModel", "Model"]


class Model(Displayable):
    """A factored set and a map from its points to outcomes, which need be neither injective nor surjective.

    Parameters
    ----------
    factored_set
    outcomes
        The map: a list in the order of the points, a mapping from points, a function of the factors (as for
        `FactoredSet.variable`), or a function of the point. An outcome is a tuple of the variables' values,
        a mapping from their names, a bare outcome, or an outcome's number.

    Examples
    --------
    >>> model = Model(FactoredSet.product({"x": 2, "v": 2}), lambda x, v: (x, x ^ v))
    >>> model.outcomes
    ((0, 0), (0, 1), (1, 1), (1, 0))
    """

    def __init__(
        self, factored_set: FactoredSet, outcomes: Iterable[Any] | Mapping[Any, Any] | Callable[..., Any]
    ) -> None:
        if not isinstance(factored_set, FactoredSet):
            raise InputError(f"a model takes a FactoredSet, not {type(factored_set).__name__}")
        points = factored_set.elements
        if isinstance(outcomes, Mapping):
            if missing := [point for point in points if point not in outcomes]:
                raise InputError(f"the point {missing[0]!r} has no outcome")
            images = [outcomes[point] for point in points]
        elif not callable(outcomes):
            images = listed_elements(outcomes)
        elif _takes_a_point(outcomes, factored_set):
            images = list(map(outcomes, points))
        else:
            images = factored_set.tabulate(outcomes)
        if len(images) != len(points):
            raise InputError(f"there are {len(images):,} outcomes for {len(points):,} points")
        self.factored_set = factored_set
        self.outcomes: tuple[Any, ...] = tuple(images)

    def on_grid(self, language: Language) -> "GridModel":
        """Return the model with its points in grid order and its outcomes as numbers."""
        numbers = np.empty(len(self.outcomes), dtype=np.intp)
        with located("the model"):
            numbers[self.factored_set.cells] = [
                language.whole.space.number(outcome) for outcome in self.outcomes
            ]
        return GridModel(language.whole, self.factored_set.sizes, numbers)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        maps = [dict(zip(m.factored_set.elements, m.outcomes, strict=True)) for m in (self, other)]
        return self.factored_set == other.factored_set and maps[0] == maps[1]

    def __hash__(self) -> int:
        return hash(self.factored_set)

    def __repr__(self) -> str:
        return f"<Model with factors of sizes {self.factored_set.sizes}>"

    def _parts(self) -> Parts:
        points = zip(self.factored_set.elements[:MAX_ROWS], self.outcomes, strict=False)
        rows = [[*self.factored_set.values(point).values(), repr(outcome)] for point, outcome in points]
        yield Cells([*self.factored_set.names, "outcome"], rows)
        if len(rows) < len(self.outcomes):
            yield f"and {counted(len(self.outcomes) - len(rows), 'more point')}"


def _takes_a_point(function: Callable[..., Any], factored_set: FactoredSet) -> bool:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # A built-in such as str.
        return True
    if len(parameters) != 1 or parameters[0].kind is parameters[0].VAR_POSITIONAL:
        return False
    has_own_values = any(not isinstance(domain, range) for domain in factored_set.domains.values())
    return parameters[0].name not in factored_set.names and not (
        len(factored_set.names) == 1 and has_own_values
    )


class GridModel:
    """A model as the sizes of its factors and the outcome number of each point, last factor fastest."""

    def __init__(self, window: Window, sizes: Sequence[int], numbers: Indices) -> None:
        self.window = window
        self.sizes = tuple(sizes)
        self.numbers = numbers
        self._rows = np.array([column.codes[numbers] for column in window.columns.values()])
        self._histories: dict[int, tuple[Decomposition | None, list[int]]] = {}

    def history(self, operand: Operand, event: int) -> int:
        """Return a conditional history, as a bit mask of factors."""
        if event not in self._histories:
            inside = to_mask(event, self.window.space.size)[self.numbers]
            parts = _decomposed(self.sizes, inside.tobytes()) if np.count_nonzero(inside) > 1 else None
            self._histories[event] = parts, parts.histories(self._rows) if parts and len(self._rows) else []
        parts, named = self._histories[event]
        history = 0
        for position in operand.positions if parts else ():
            assert parts is not None
            if position < len(named):
                history |= named[position]
            else:
                history |= parts.histories(self.window.codes(position)[None, self.numbers])[0]
        return history

    def histories(self) -> list[int]:
        """Return the history of each named variable, as a bit mask of factors."""
        everything = self.window.everything
        return [self.history(Operand((position,), ()), everything) for position in range(len(self._rows))]

    def satisfies(self, claim: Claim) -> bool:
        """Return whether a claim is true in this model."""
        return self.holds(self.window.listed(claim))

    def violations(self, claims: Iterable[Claim]) -> list[Claim]:
        """Return those of some claims that are false in this model."""
        return [claim for claim in claims if not self.satisfies(claim)]

    def holds(self, claim: ListedClaim) -> bool:
        """Return whether a claim that is listed in the model's window is true in it."""
        for clause in claim.clauses:
            for exists, event, in_left, in_right in clause:
                left, right = self.history(claim.left, event), self.history(claim.right, event)
                if bool((left if in_left else ~left) & (right if in_right else ~right)) is exists:
                    break
            else:
                return False
        return True

    def failing_event(self, claim: ListedClaim) -> int | None:
        """Return the event in which a false claim fails, or None if it takes several to show that."""
        if claim.relation is Relation.ORTHOGONAL:
            return next(e for e in claim.events if self.history(claim.left, e) & self.history(claim.right, e))
        return claim.events[0] if len(claim.events) == 1 else None

    def to_model(self) -> Model:
        """Return the public form, with factors named b1, b2, ..."""
        factored_set = FactoredSet.product({f"b{axis + 1}": size for axis, size in enumerate(self.sizes)})
        return Model(factored_set, [self.window.space.outcome(number) for number in self.numbers.tolist()])

    def to_dict(self) -> dict[str, list[int]]:
        """Return the model as results and certificates store it."""
        return {"sizes": list(self.sizes), "outcomes": self.numbers.tolist()}


def _decomposed(sizes: tuple[int, ...], inside: bytes) -> Decomposition:
    # A search meets the same small events again and again; large ones would only fill memory.
    return (_remembered if len(inside) <= 256 else _remembered.__wrapped__)(sizes, inside)


@lru_cache(maxsize=2**14)
def _remembered(sizes: tuple[int, ...], inside: bytes) -> Decomposition:
    return decompose(sizes, np.frombuffer(inside, dtype=np.bool_))
