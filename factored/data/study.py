"""From a counted table to its best network."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from factored.base.claim import Claim
from factored.base.deadline import Deadline
from factored.base.progress import Progress
from factored.base.text import counted
from factored.data.background import read_background, search_within
from factored.data.fit import Fit, FittedNode, fitted_nodes
from factored.data.fitting.counting import Counts, mask_of
from factored.data.fitting.kinds import NodeKind
from factored.data.fitting.scores import Allowed, Scores
from factored.data.fitting.search import Found
from factored.data.reading.table import Table
from factored.data.variables import Role, named_variables
from factored.lattice.count import whole_number
from factored.lattice.ground import Floats

__all__ = ["Fitted", "Study"]

_ROWS_FOR_EXACT = 1e12
"""A distribution is fitted as a sample of so many rows. With more, rounding would drown the scores."""


@dataclass(frozen=True)
class Fitted:
    """A finished search, and its best network as nodes, parents first."""

    scores: Scores
    found: Found
    nodes: list[FittedNode]
    fit: Fit


class Study:
    """A table, its named variables and the options of `discover`, all checked.

    Attributes
    ----------
    names
        The columns that are fitted. The search knows each by its position here.
    """

    def __init__(
        self,
        table: Table,
        features: Mapping[str, Any] | None,
        randomised: Iterable[str] | str,
        rules: Iterable[str | Claim] | str,
        differences: bool,
        subset_size: int | None,
    ) -> None:
        self.table, self.seeks_noise = table, differences
        self.variables, constant = named_variables(table, features)
        self.names = [variable.name for variable in self.variables if variable.role is Role.COLUMN]
        self.background = read_background(self.variables, randomised, rules)
        largest = (
            len(self.names) if subset_size is None else whole_number(subset_size, "subset_size", least=2)
        )
        self._most_parents = largest - 1
        self.notes = [f"Left out, as constant: {', '.join(constant)}."] if constant else []
        if table.dropped:
            self.notes.append(f"Left out, for a missing value: {counted(table.dropped, 'row')}.")

    @cached_property
    def counts(self) -> Counts:
        """The rows of the columns that are fitted."""
        codes = [self.table.columns[name].codes for name in self.names]
        return Counts(codes, self.table.shape(self.names), self._weights())

    def _weights(self) -> Floats:
        weights, tolerance = self.table.weights, self.table.tolerance
        if tolerance is None:
            return weights.astype(np.float64)
        # So many rows that a relative difference of the tolerance is just too small to show.
        rows = min(_ROWS_FOR_EXACT, 4 / max(tolerance, 1e-9) ** 2)
        chances: Floats = (weights / weights.sum()).astype(np.float64)
        return np.maximum(chances * rows, 1e-100)

    def fitted(self, deadline: Deadline, progress: Progress) -> Fitted:
        """Search for the best network.

        Raises
        ------
        OutOfTimeError
            If the deadline passes. A search that was cut short could contradict a longer one.
        """
        scores = Scores(self.counts, self._allowed(), deadline)
        found = search_within(scores, self.background, progress)
        nodes = fitted_nodes(self.table, self.variables, scores, found)
        copies = [variable for variable in self.variables if variable.role is Role.FUNCTION]
        return Fitted(scores, found, nodes, Fit(self.table, nodes, copies))

    def _allowed(self) -> Allowed:
        columns = range(len(self.names))
        varying = mask_of(
            column for column in columns if np.count_nonzero(self.counts.joint(1 << column)) > 1
        )
        children = varying & ~self.background.randomised
        parents = [varying ^ 1 << column if children >> column & 1 else 0 for column in columns]
        features = defaultdict(list)
        for variable in self.variables:
            if variable.role is Role.FEATURE:
                features[self.background.places[variable.name]].append(variable.codes)
        kinds = (
            set(NodeKind)
            if self.seeks_noise
            else set(NodeKind) - {NodeKind.CHANNEL, NodeKind.COPY, NodeKind.SUMMARY}
        )
        return Allowed(parents, self._most_parents, kinds, dict(features))
