"""The variables and findings of a table, while they are gathered."""

import math
from collections.abc import Iterable, Sequence

from factored.base.claim import Claim, Relation
from factored.data.findings import Doubt, Finding, Survey, subject
from factored.data.fit import FittedNode
from factored.data.rules.jury import Hearing
from factored.data.study import Study
from factored.data.testing.evidence import Decision
from factored.data.variables import TableVariable

__all__ = ["Adopted"]


class Adopted:
    """What has been adopted so far.

    Attributes
    ----------
    nodes, above
        The fit's nodes, parents first, and each one's ancestors, itself included.
    variables
        By their names. A column is here as a column, even if it is among `functions`.
    functions, noises
        By a column's name, the function that it is, and its noise.
    taken
        The names that a new variable must not have.
    """

    def __init__(self, study: Study, nodes: Sequence[FittedNode]) -> None:
        self.table, self._notes = study.table, tuple(study.notes)
        self.nodes = {node.name: node for node in nodes}
        self.above: dict[str, set[str]] = {}
        for node in nodes:
            self.above[node.name] = {node.name}.union(*(self.above[parent] for parent in node.parents))
        self.variables = {variable.name: variable for variable in study.variables}
        self.functions: dict[str, TableVariable] = {}
        self.noises: dict[str, TableVariable] = {}
        found = (variable for node in nodes for variable in (node.noise, node.summary) if variable)
        self.taken = {*self.table.columns, *self.variables, *(variable.name for variable in found)}
        self._findings: dict[Claim, Finding] = {}
        self._doubts: list[Doubt] = []

    def named(self, names: Iterable[str]) -> tuple[TableVariable, ...]:
        """Return variables by their names."""
        return tuple(self.variables[name] for name in names)

    def add(self, variable: TableVariable) -> None:
        """Adopt a variable."""
        self.variables[variable.name] = variable
        self.taken.add(variable.name)

    def cells(self, columns: Iterable[str]) -> int:
        """Return how many joint values some columns have, once those that are functions are written out."""
        waiting, axes = set(columns), set()
        for name in reversed(self.nodes):
            if name in waiting and name in self.functions:
                waiting.update(self.functions[name].columns)
            elif name in waiting:
                axes.add(name)
        return math.prod(self.table.shape(axes))

    def record(self, findings: Iterable[Finding]) -> None:
        """Keep findings. On each subject, the first decision stands."""
        for finding in findings:
            known = self._findings.get(key := subject(finding.claim))
            if known is None or known.decision is Decision.UNDECIDED:
                self._findings[key] = finding

    def orthogonality(self, one: TableVariable, other: TableVariable) -> Finding | None:
        """Return the rule that two variables are orthogonal, if there is one."""
        finding = self._findings.get(subject(Claim((one.name,), Relation.ORTHOGONAL, (other.name,))))
        return finding if finding and finding.decision is Decision.ORTHOGONAL else None

    def doubt(self, words: str, hearings: Sequence[Hearing]) -> None:
        """Note what was withheld, if any of the hearings that it needed was lost."""
        if lost := [hearing for hearing in hearings if not hearing.is_kept]:
            self._doubts.append(Doubt(words, *min(lost, key=lambda hearing: hearing.finding.confidence or 0)))

    def survey(self, confidence: float, more_rows_help: bool) -> Survey:
        """Return all of it."""
        variables = tuple((self.variables | self.functions).values())
        return Survey(
            self.table,
            variables,
            confidence,
            tuple(self._findings.values()),
            tuple(self._doubts),
            self._notes,
            more_rows_help=more_rows_help,
        )
