"""All models of one shape, as a formula."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from factored.base.claim import Relation
from factored.databases.events import Split, split_of
from factored.databases.listed_claim import ListedClaim, Operand
from factored.databases.model import GridModel
from factored.databases.window import Window
from factored.inference.search.listed.shapes import Shape
from factored.lattice.bitsets import from_mask, to_mask
from factored.sat.solver import FALSE, TRUE, Solver

__all__ = ["ShapeFormula"]


class ShapeFormula:
    """Each point of a grid picks an outcome; events, histories and claims become literals on demand.

    Sets of factors are bit masks. The *part* of a point on a set is its values of those factors.
    With a `base`, the points of that model, which has no larger factors and no more, keep their outcomes.
    With `values`, each coordinate of the sample space takes only those listed, which include the base's.
    """

    def __init__(
        self,
        window: Window,
        sizes: Shape,
        solver: Solver,
        base: GridModel | None = None,
        values: Sequence[Sequence[int]] | None = None,
    ) -> None:
        self.window, self.sizes, self.solver = window, sizes, solver
        self._all_factors = (1 << len(sizes)) - 1
        self._points = range(math.prod(sizes))
        self._base = base
        self._values = values or list(map(range, window.space.shape))
        self.choices = [
            [self._one_of(size, allowed, code) for code in codes]
            for size, allowed, codes in zip(
                window.space.shape, self._values, self._fixed_codes(), strict=True
            )
        ]
        """For each coordinate of the sample space and each point, one literal for each value."""
        self.events = 0
        """How many events have been read off the sample space."""
        self._diagrams: dict[tuple[int, int], list[int]] = {}
        self._reaches: dict[tuple[int, int], list[int]] = {}
        self._splits: dict[tuple[int, int], int] = {}
        self._histories: dict[Split, list[int]] = {}
        self._tied: dict[ListedClaim, list[int]] = {}
        self._claims: dict[ListedClaim, int] = {}
        solver.add_all([literal] for literal in self._inside(window.everything))

    def _fixed_codes(self) -> Iterator[list[int]]:
        """Yield each coordinate's value at each point of the base model, and -1 at the other points."""
        for column in self.window.space.columns.values():
            codes = np.full(self.sizes, -1)
            if self._base is not None:
                old = self._base.sizes + (1,) * (len(self.sizes) - len(self._base.sizes))
                codes[tuple(map(slice, old))] = column.codes[self._base.numbers].reshape(old)
            yield codes.ravel().tolist()

    def _one_of(self, count: int, allowed: Sequence[int], fixed: int) -> list[int]:
        literals = [FALSE] * count
        if fixed >= 0:
            literals[fixed] = TRUE
        elif count == 2:
            literals[1] = self.solver.variable()
            literals[0] = -literals[1]
        else:
            for value in allowed:
                literals[value] = self.solver.variable()
            self.solver.exactly_one([literals[value] for value in allowed])
        return literals

    def holds(self, claim: ListedClaim) -> int:
        """Return a literal that is true exactly in the models where the claim is."""
        if claim not in self._claims:
            any_of, all_of = self.solver.any_of, self.solver.all_of
            clauses = []
            for clause in claim.clauses:
                overlaps = []
                for exists, event, in_left, in_right in clause:
                    left, right = self._history(claim.left, event), self._history(claim.right, event)
                    some = any_of(
                        all_of([a if in_left else -a, b if in_right else -b])
                        for a, b in zip(left, right, strict=True)
                    )
                    overlaps.append(some if exists else -some)
                clauses.append(any_of(overlaps))
            self._claims[claim] = all_of(clauses)
        return self._claims[claim]

    def repair(self, rule: ListedClaim, model: GridModel) -> None:
        """Demand enough of a rule to exclude a model that breaks it."""
        if rule.events == (self.window.everything,):
            self.solver.add([self.holds(rule)])
        elif rule.relation is Relation.ORTHOGONAL:
            for (overlap,) in rule.clauses:
                if model.history(rule.left, overlap.event) & model.history(rule.right, overlap.event):
                    self._require_chimeras(rule, overlap.event)
        else:
            self._forbid_separation(rule, model)

    def _table(self, rule: ListedClaim, event: int) -> tuple[Split, Split]:
        return self._cut(rule.left.blocks, event), self._cut(rule.right.blocks, event)

    def _forbid_separation(self, rule: ListedClaim, model: GridModel) -> None:
        """Demand that, in some event, the factors that keep the sides apart in the model fail to."""
        events = [overlap.event for overlap in rule.clauses[0]]
        if rule not in self._tied:
            self._tied[rule] = self.solver.variables(len(events))
            self.solver.add(self._tied[rule])
        for event, tied in zip(events, self._tied[rule], strict=True):
            rows, columns = self._table(rule, event)
            factors = (
                model.history(rule.left, event) if model.history(rule.right, event) else self._all_factors
            )
            apart = (
                self._generates(factors, rows, event),
                self._generates(self._all_factors ^ factors, columns, event),
            )
            self.solver.add([-tied, -apart[0], -apart[1]])

    def _require_chimeras(self, rule: ListedClaim, event: int) -> None:
        """Demand a set of factors across which every chimera of a row and a column lies in both.

        This says the same as disjoint histories, and the solver draws its consequences much sooner.
        """
        rows, columns = self._table(rule, event)
        left, right = (
            self._base.history(side, event) if self._base else 0 for side in (rule.left, rule.right)
        )
        possible = (factors for factors in range(self._all_factors + 1) if factors & (left | right) == left)
        choices = {factors: self.solver.variable() for factors in possible}
        self.solver.add(list(choices.values()))
        for row, column in itertools.product(rows, columns):
            self.solver.deadline.check()
            cell = self._inside(row & column)
            for factors, chosen in choices.items():
                others = self._all_factors ^ factors
                here, there = self._reach(row, factors), self._reach(column, others)
                points = zip(_parts(self.sizes, factors), _parts(self.sizes, others), cell, strict=True)
                self.solver.add_all((-chosen, -here[a], -there[b], inside) for a, b, inside in points)
            self.solver.add(
                [-self._reach(row, 0)[0], -self._reach(column, 0)[0], *self._reach(row & column, 0)]
            )

    def model(self) -> GridModel:
        """Return the model that the solver has just found."""
        space, value = self.window.space, self.solver.value
        codes = [
            [[*map(value, literals)].index(True) for literals in coordinate] for coordinate in self.choices
        ]
        cells = np.zeros(len(self._points), dtype=np.intp)
        for size, code in zip(space.shape, codes, strict=True):
            cells = cells * size + code
        return GridModel(self.window, self.sizes, np.searchsorted(space.cells, cells))

    def _history(self, operand: Operand, event: int) -> list[int]:
        """Return, for each factor, whether it is in the history. That of a refinement is the union."""
        parts = [self._split_history(self.window.blocks(position), event) for position in operand.positions]
        return [self.solver.any_of(memberships) for memberships in zip(*parts, strict=True)]

    def _split_history(self, blocks: Split, event: int) -> list[int]:
        split = blocks if event == self.window.everything else split_of(blocks, event)
        if len(split) < 2:
            return [FALSE] * len(self.sizes)
        if split not in self._histories:
            self._cut(blocks, event)
            if event == self.window.everything:
                candidates = [self._all_factors ^ 1 << axis for axis in range(len(self.sizes))]
            else:
                candidates = list(range(self._all_factors))
            fails = {factors: -self._generates(factors, split, event) for factors in candidates}
            self._histories[split] = [
                self.solver.all_of(failure for factors, failure in fails.items() if not factors >> axis & 1)
                for axis in range(len(self.sizes))
            ]
        return self._histories[split]

    def _cut(self, blocks: Split, event: int) -> Split:
        """Return the blocks inside an event, each defined by one gate on the block and the event."""
        for block in blocks:
            if block & event and (block & event, self._all_factors) not in self._reaches:
                both = zip(self._inside(block), self._inside(event), strict=True)
                self._reaches[block & event, self._all_factors] = list(map(self.solver.all_of, both))
        return split_of(blocks, event)

    def _generates(self, factors: int, split: Split, event: int) -> int:
        """Return whether the event is a product across `factors`, and they fix the block."""
        if factors == self._all_factors:
            return TRUE
        self.solver.deadline.check()
        any_of, all_of = self.solver.any_of, self.solver.all_of
        clashes: list[int] = []
        earlier = self._reach(split[0], factors)
        for position, block in enumerate(split[1:], 2):
            pairs = list(zip(earlier, self._reach(block, factors), strict=True))
            clashes += map(all_of, pairs)
            if position < len(split):
                earlier = list(map(any_of, pairs))
        return all_of([self._is_product(event, factors), -any_of(clashes)])

    def _is_product(self, event: int, factors: int) -> int:
        if not factors or event == self.window.everything:
            return TRUE
        others = self._all_factors ^ factors
        key = event, min(factors, others)
        if key not in self._splits:
            here, there = self._reach(event, factors), self._reach(event, others)
            points = zip(
                _parts(self.sizes, factors), _parts(self.sizes, others), self._inside(event), strict=True
            )
            gaps = [self.solver.all_of([here[a], there[b], -inside]) for a, b, inside in points]
            self._splits[key] = -self.solver.any_of(gaps)
        return self._splits[key]

    def _inside(self, event: int) -> list[int]:
        return self._reach(event, self._all_factors)

    def _reach(self, event: int, factors: int) -> list[int]:
        """Return, for each part on `factors`, whether some point of the event has it."""
        if (event, factors) not in self._reaches:
            if factors == self._all_factors:
                space = self.window.space
                self.events += 1
                cells = np.zeros(math.prod(space.shape), dtype=np.bool_)
                cells[space.cells] = to_mask(event, space.size)
                literals = self._diagram(0, from_mask(cells))
            else:
                wider = self._reach(event, factors | factors + 1)
                literals = [self.solver.any_of(wider[line]) for line in _lines(self.sizes, factors)]
            self._reaches[event, factors] = literals
        return self._reaches[event, factors]

    def _diagram(self, coordinate: int, cells: int) -> list[int]:
        """Return, for each point, whether its coordinates from this one on name one of the `cells`."""
        shape = self.window.space.shape
        while coordinate < len(shape) and shape[coordinate] == 1:
            coordinate += 1
        width = math.prod(shape[coordinate + 1 :])
        if not cells or cells.bit_count() == math.prod(shape[coordinate:]):
            return [TRUE if cells else FALSE] * len(self._points)
        if (coordinate, cells) not in self._diagrams:
            self.solver.deadline.check()
            values_of: dict[int, list[int]] = {}
            for value in self._values[coordinate]:
                values_of.setdefault(cells >> value * width & (1 << width) - 1, []).append(value)
            branches = [
                (values, self._diagram(coordinate + 1, rest)) for rest, values in values_of.items() if rest
            ]
            any_of, all_of = self.solver.any_of, self.solver.all_of
            self._diagrams[coordinate, cells] = [
                any_of(all_of([any_of(choice[v] for v in values), rest[point]]) for values, rest in branches)
                for point, choice in enumerate(self.choices[coordinate])
            ]
        return self._diagrams[coordinate, cells]


@cache
def _parts(sizes: Shape, factors: int) -> list[int]:
    """Return the number of each point's part on `factors`."""
    kept = [size if factors >> axis & 1 else 1 for axis, size in enumerate(sizes)]
    return list(np.broadcast_to(np.arange(math.prod(kept)).reshape(kept), sizes).ravel().tolist())


@cache
def _lines(sizes: Shape, factors: int) -> list[slice]:
    """Return, for each part on `factors`, the parts that extend it by the first factor left out."""
    added = (factors + 1 & ~factors).bit_length() - 1
    outer = math.prod(sizes[:added])
    inner = math.prod(size for axis, size in enumerate(sizes) if axis > added and factors >> axis & 1)
    span = sizes[added] * inner
    return [
        slice(a * span + b, (a + 1) * span, inner) for a, b in itertools.product(range(outer), range(inner))
    ]
