"""Adding to a survey the independences that none of its variables shows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, combinations_with_replacement, count, islice

import numpy as np

from factored.base.claim import Claim, Relation
from factored.data.findings import Finding, Survey, subject
from factored.data.noise import modular_sum
from factored.data.testing.evidence import Decision
from factored.data.testing.exact import decide_exactly
from factored.data.testing.rectangles import MAX_OUTCOMES, Rectangle, Squares
from factored.data.variables import Role, TableVariable
from factored.databases import space
from factored.databases.column import spelled
from factored.databases.events import Split, split_of
from factored.lattice.bitsets import from_mask, to_mask, union
from factored.lattice.ground import Indices
from factored.lattice.labels import canonical, joint_labels

__all__ = ["MAX_RECTANGLES", "has_few_outcomes", "stages"]

MAX_RECTANGLES = 32
"""The most independences that are added. Only a distribution full of accidents has more."""
_MOST_BITS_IN_A_NAME = 3


def has_few_outcomes(survey: Survey) -> bool:
    """Return whether all partitions of a distribution's outcomes can be tried."""
    cells = math.prod(survey.table.shape(survey.columns))
    return len(survey.table.weights) <= MAX_OUTCOMES and cells <= space.MAX_OUTCOMES


def stages(survey: Survey, *, with_sums: bool) -> Iterator[Survey]:
    """Yield the survey with ever more of the distribution's independences. `with_sums` names XORs as such.

    A distribution such as the uniform one has hundreds, of which the first few already have no model.
    """
    survey = replace(survey, doubts=())
    if len(survey.table.weights) < math.prod(survey.table.shape(survey.columns)):
        note = "The sample space leaves out the outcomes of probability 0; proofs may use that."
        survey = replace(survey, only_possible=True).noting(note)
    builder = _Completer(survey, with_sums)
    rectangles = list(islice(builder.squares.rectangles(), MAX_RECTANGLES + 1))
    done = 0
    while (batch := rectangles[done : min(max(2 * done, 4), MAX_RECTANGLES)]) or not rectangles:
        done += len(batch)
        stage = builder.with_rectangles(batch)
        if done == len(rectangles):
            yield stage
            return
        yield stage.noting("Not all of the distribution's independences were used.")


def _spelled(outcome: Mapping[str, object]) -> str:
    first, *rest = outcome.values()
    return spelled((first, *rest) if rest else first)


class _Completer:
    """Names the sides and conditions of rectangles, and decides the candidates that the new names bring."""

    def __init__(self, survey: Survey, with_sums: bool) -> None:
        self._survey, self._table, self._with_sums = survey, survey.table, with_sums
        self._size = len(survey.table.weights)
        self._everything = (1 << self._size) - 1
        self._variables = list(survey.variables)
        self._labels = {variable.name: variable.on_rows(self._table) for variable in survey.variables}
        self._findings = {subject(claim): finding for claim, finding in survey.rules.items()}
        self._conditions: dict[int, tuple[str, str]] = {}
        self._tolerance = survey.table.tolerance or 0.0
        self.squares = Squares(self._table.weights, self._tolerance)
        self._decide_among_variables()
        for finding in self._findings.values():
            rule = finding.claim
            is_independence = finding.decision is Decision.ORTHOGONAL and rule.left != rule.right
            for event in self._blocks(rule.given) if is_independence and not rule.conditions else ():
                rows, columns = (split_of(self._blocks(side), event) for side in (rule.left, rule.right))
                self.squares.account_for(Rectangle(rows, columns))

    def _decide_among_variables(self) -> None:
        """Decide each pair of variables, given nothing and given each variable."""
        asked = self._distinct((), self._everything)
        for given in (), *zip(asked):
            for left, right in combinations_with_replacement(self._distinct(given, self._everything), 2):
                self._decide(left, right, given=given)

    def _distinct(self, given: tuple[str, ...], event: int) -> list[str]:
        """Return one variable for each partition that the condition leaves open inside an event."""
        firsts = {split_of(self._blocks(given), event): ""}
        for variable in self._variables:
            if variable.role is not Role.CONDITION:
                firsts.setdefault(split_of(self._blocks([*given, variable.name]), event), variable.name)
        return list(firsts.values())[1:]

    def _joint(self, names: Sequence[str]) -> Indices:
        return joint_labels([self._labels[name] for name in names], self._size)

    def _blocks(self, names: Sequence[str]) -> Split:
        labels = self._joint(names)
        return split_of(from_mask(labels == label) for label in np.unique(labels))

    def with_rectangles(self, rectangles: Sequence[Rectangle]) -> Survey:
        """Return the survey with these rectangles and all earlier ones."""
        for rectangle in rectangles:
            event = union(rectangle.rows)
            sides = [self._name(split) for split in rectangle]
            sides.sort(key=list(self._labels).index)
            if event != self._everything and event not in self._conditions:
                self._conditions[event] = self._condition(event)
            self._decide(sides[0], sides[1], event=event)
        self._decide_among_variables()
        for event in self._conditions:
            for left, right in combinations_with_replacement(self._distinct((), event), 2):
                self._decide(left, right, event=event)
        return replace(
            self._survey, variables=tuple(self._variables), findings=tuple(self._findings.values())
        )

    def _decide(
        self, left: str, right: str, *, given: tuple[str, ...] = (), event: int | None = None
    ) -> None:
        conditions = (self._conditions[event],) if event in self._conditions else ()
        claim = Claim((left,), Relation.ORTHOGONAL, (right,), given, conditions)
        if subject(claim) not in self._findings:
            weights = self._table.weights * to_mask(event or self._everything, self._size)
            sides = self._labels[left], self._labels[right], self._joint(given)
            self._findings[subject(claim)] = Finding.of(
                claim, *decide_exactly(weights, *sides, self._tolerance)
            )

    def _name(self, split: Split) -> str:
        """Return a variable that is this partition inside its event, defining one if need be."""
        event = union(split)
        for name in self._labels:
            if split_of(self._blocks([name]), event) == split:
                return name
        if event != self._everything:
            return self._define("U", Role.CONDITION, (*split, self._everything ^ event))
        for parity in self._parities():
            labels = parity.on_rows(self._table)
            if split_of(from_mask(labels == label) for label in np.unique(labels)) == split:
                return self._add(parity, labels)
        return self._define("U", Role.FOUND, split)

    def _parities(self) -> Iterator[TableVariable]:
        bits = [
            name for name in self._survey.columns if self._with_sums and self._table.shape([name]) == (2,)
        ]
        for size in range(2, _MOST_BITS_IN_A_NAME + 1):
            for columns in combinations(bits, size):
                yield modular_sum(self._table, columns, [1] * size, self._taken())

    def _taken(self) -> set[str]:
        return {*self._table.columns, *self._labels}

    def _add(self, variable: TableVariable, labels: Indices) -> str:
        self._variables.append(variable)
        self._labels[variable.name] = labels
        return variable.name

    def _condition(self, event: int) -> tuple[str, str]:
        for name in self._survey.columns:
            if event in self._blocks([name]):
                return name, spelled(self._table.columns[name].at(event.bit_length() - 1))
        return self._define("E", Role.CONDITION, (self._everything ^ event, event)), "1"

    def _define(self, letter: str, role: Role, blocks: Sequence[int]) -> str:
        table, columns = self._table, self._survey.columns
        name = next(f"{letter}{number}" for number in count(1) if f"{letter}{number}" not in self._taken())
        values = np.argmax([to_mask(block, self._size) for block in blocks], axis=0)
        codes = np.full(table.shape(columns), -1)
        codes.flat[table.cells(columns)] = values
        variable = TableVariable(name, role, columns, codes, range(len(blocks)))
        listed = enumerate(variable.blocks(table)["blocks"])
        cases = "; ".join(f"{value} on {' '.join(map(_spelled, block))}" for value, block in listed)
        return self._add(replace(variable, meaning=f"by ({', '.join(columns)}): {cases}"), canonical(values))
