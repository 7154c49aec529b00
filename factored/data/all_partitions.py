"""Adding to a survey the independences that none of its variables shows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations_with_replacement, count, islice

import numpy as np

from factored.data.findings import Finding, Survey
from factored.data.testing.exact import decide_exactly
from factored.data.testing.rectangles import MAX_OUTCOMES, Rectangle, Squares
from factored.data.variables import Kind, Variable, tabulated
from factored.databases import space
from factored.databases.column import spelled
from factored.databases.events import Split, from_mask, split_of, to_mask, union
from factored.lattice.ground import Indices
from factored.lattice.labels import canonical, refine

__all__ = ["MAX_RECTANGLES", "stages"]

MAX_RECTANGLES = 32
"""The most independences that are added. Only a distribution full of accidents has more."""


def stages(survey: Survey) -> Iterator[Survey]:
    """Yield the survey with ever more of the other independences, if the outcomes are few.

    A distribution such as the uniform one has hundreds, of which the first few already have no model.
    """
    table = survey.table
    cells = math.prod(table.shape(survey.columns))
    if len(table.weights) > MAX_OUTCOMES or cells > space.MAX_OUTCOMES:
        yield survey.noting("There are too many outcomes to try all their partitions.")
        return
    if len(table.weights) < cells:
        survey = replace(survey, only_possible=True)
        survey = survey.noting(
            "The sample space leaves out the outcomes of probability 0; proofs may use that."
        )
    builder = _Builder(survey)
    rectangles = list(islice(builder.squares.rectangles(), MAX_RECTANGLES + 1))
    yield replace(survey, is_partial=survey.is_partial or bool(rectangles))
    done = 0
    while done < min(len(rectangles), MAX_RECTANGLES):
        batch = rectangles[done : max(2 * done, 4)]
        done += len(batch)
        yield replace(builder.with_rectangles(batch), is_partial=survey.is_partial or done < len(rectangles))


def _spelled(outcome: Mapping[str, object]) -> str:
    first, *rest = outcome.values()
    return spelled((first, *rest) if rest else first)


class _Builder:
    """Names the sides and conditions of rectangles, and decides the candidates that the new names bring."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._table = survey, survey.table
        self._size = len(survey.table.weights)
        self._everything = (1 << self._size) - 1
        self._variables = list(survey.variables)
        self._labels = {v.name: v.on_rows(self._table) for v in survey.variables if v.kind is not Kind.COPY}
        self._findings = {finding.written(): finding for finding in survey.findings}
        self._conditions: dict[int, tuple[str, int | str]] = {}
        self._tolerance = survey.table.tolerance or 0.0
        self.squares = Squares(self._table.weights, self._tolerance)
        for rule in survey.rules:
            for event in self._blocks(rule.given) if rule.is_independence else ():
                rows, columns = (split_of(self._blocks(side), event) for side in (rule.left, rule.right))
                self.squares.account_for(Rectangle(rows, columns))

    def _joint(self, names: Sequence[str]) -> Indices:
        return reduce(refine, [self._labels[name] for name in names], np.zeros(self._size, dtype=np.intp))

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
            self._decide(sides[0], sides[1], event)
        asked = [v.name for v in self._variables if v.kind not in {Kind.COPY, Kind.CONDITION}]
        for event in self._everything, *self._conditions:
            # Inside an event, variables that are one partition there are asked about once.
            firsts = {split_of(self._blocks([name]), event): name for name in reversed(asked)}
            distinct = [name for name in asked if name in firsts.values() and self._varies(name, event)]
            for left, right in combinations_with_replacement(distinct, 2):
                self._decide(left, right, event)
        survey = self._survey
        return replace(
            survey,
            variables=tuple(self._variables),
            findings=tuple(self._findings.values()),
            tried=survey.tried + len(self._findings) - len(survey.findings),
        )

    def _varies(self, name: str, event: int) -> bool:
        return len(split_of(self._blocks([name]), event)) > 1

    def _decide(self, left: str, right: str, event: int) -> None:
        weights = self._table.weights * to_mask(event, self._size)
        ruling = decide_exactly(
            weights, self._labels[left], self._labels[right], self._joint([]), self._tolerance
        )
        given, value = self._conditions.get(event, (None, None))
        finding = Finding((left,), (right,), () if given is None else (given,), *ruling, value)
        self._findings.setdefault(finding.written(), finding)

    def _name(self, split: Split) -> str:
        """Return a variable that is this partition inside its event, defining one if need be."""
        event = union(split)
        for name in self._labels:
            if split_of(self._blocks([name]), event) == split:
                return name
        if event == self._everything:
            return self._define("U", Kind.FOUND, split)
        return self._define("U", Kind.CONDITION, (*split, self._everything ^ event))

    def _condition(self, event: int) -> tuple[str, int | str]:
        for name in self._survey.columns:
            if event in self._blocks([name]):
                return name, self._table.columns[name].at(event.bit_length() - 1)
        return self._define("E", Kind.CONDITION, (self._everything ^ event, event)), 1

    def _define(self, letter: str, kind: Kind, blocks: Sequence[int]) -> str:
        table, columns = self._table, self._survey.columns
        taken = {*table.columns, *(variable.name for variable in self._variables)}
        name = next(f"{letter}{number}" for number in count(1) if f"{letter}{number}" not in taken)
        values = np.argmax([to_mask(block, self._size) for block in blocks], axis=0)
        codes = np.full(table.shape(columns), -1)
        codes.flat[table.cells(columns)] = values
        definition = tabulated(table, columns, codes, range(len(blocks)))
        listed = (
            f"{value} on " + " ".join(map(_spelled, block))
            for value, block in enumerate(definition["blocks"])
        )
        meaning = f"by ({', '.join(columns)}): {'; '.join(listed)}"
        self._variables.append(Variable(name, kind, columns, codes, definition, meaning))
        self._labels[name] = canonical(values)
        return name
