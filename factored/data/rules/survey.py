"""The rules of a table: those that its fit has, and that the jury keeps."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from factored.base.claim import Relation
from factored.base.deadline import Deadline
from factored.base.errors import InputError
from factored.base.statement import quoted
from factored.data import noise
from factored.data.findings import Finding, Survey
from factored.data.fit import FittedNode
from factored.data.fitting.kinds import NodeKind, function_values
from factored.data.fitting.scores import MAX_CELLS
from factored.data.rules.adopted import Adopted
from factored.data.rules.contexts import state_contexts
from factored.data.rules.jury import Hearing, Jury
from factored.data.study import Fitted, Study
from factored.data.testing.candidates import CandidateRule
from factored.data.testing.evidence import Decision
from factored.data.variables import Role, TableVariable

__all__ = ["survey"]

_MOST_NEAR = 24
"""A variable is compared with so many of its nearest relatives, so that rules grow as the columns do."""
_MOST_SCREENED = 4
"""And with so many given its parents."""


def survey(study: Study, fitted: Fitted, jury: Jury, deadline: Deadline) -> Survey:
    """Return the variables and rules of a fitted table.

    Raises
    ------
    InputError
        If the rows contradict a background rule.
    OutOfTimeError
    """
    adopted = Adopted(study, fitted.nodes)
    surveyor = _Surveyor(study, adopted, jury)
    for step in (
        surveyor.state_background,
        surveyor.adopt_functions,
        surveyor.adopt_noise,
        surveyor.adopt_summaries,
        surveyor.separate_columns,
        partial(state_contexts, adopted, jury),
        surveyor.screen_off,
        surveyor.state_dependences,
    ):
        deadline.check()
        step()
    return adopted.survey(jury.confidence, jury.has_simpler_rival())


class _Surveyor:
    def __init__(self, study: Study, adopted: Adopted, jury: Jury) -> None:
        self._study, self._adopted, self._jury = study, adopted, jury
        self._nodes, self._variables, self._noises = adopted.nodes, adopted.variables, adopted.noises
        self._near = _nearest_first(list(adopted.nodes.values()))

    def _candidate(self, left: str, right: str, given: Sequence[str] = ()) -> CandidateRule:
        return CandidateRule(self._variables[left], self._variables[right], self._adopted.named(given))

    def state_background(self) -> None:
        """Take the user's rules as they are, unless the rows clearly contradict one."""
        for rule in self._study.background.rules:
            is_orthogonal = rule.relation is Relation.ORTHOGONAL
            for left, right in itertools.product(rule.left, rule.right) if is_orthogonal else ():
                candidate = self._candidate(left, right, rule.given)
                if not rule.conditions and self._jury.tester.can_test(candidate):
                    [(decision, evidence)] = self._jury.tester.rulings([candidate])
                    if decision is Decision.NOT_ORTHOGONAL:
                        raise InputError(f"the table contradicts the rule {rule} ({rule.note}): {evidence}")
            decision = Decision.ORTHOGONAL if is_orthogonal else Decision.NOT_ORTHOGONAL
            self._adopted.record([Finding(rule, decision, str(rule.note))])

    def adopt_functions(self) -> None:
        """Make a derived variable of each column that its parents determine."""
        for node in self._nodes.values():
            if node.kind is not NodeKind.FUNCTION:
                continue
            column = self._variables[node.name]
            meaning = f"a function of {', '.join(map(quoted, node.parents))}; no row is an exception"
            function = TableVariable(
                node.name, Role.FUNCTION, node.parents, function_values(node.counts), column.values, meaning
            )
            claim = CandidateRule(column, column, self._adopted.named(node.parents)).claim
            hearing = self._jury.function(
                Finding(claim, Decision.UNDECIDED, "no row is an exception"), node.name
            )
            self._adopted.doubt(f"{quoted(node.name)} may be a function of others", [hearing])
            if hearing.is_kept and self._adopted.cells(function.columns) * len(column.values) <= MAX_CELLS:
                self._adopted.functions[node.name] = function
                self._adopted.record([hearing.finding])

    def adopt_noise(self) -> None:
        """Keep each noise that is orthogonal to its column's parents, and compare it with its relatives."""
        options = {name: list(self._noise_options(node)) for name, node in self._nodes.items() if node.noise}
        own = {variable.name for variables in options.values() for variable in variables}
        for name, variables in options.items():
            for variable in variables:
                self._jury.introduce(variable, name, self._nodes[name].laid_out(variable))
        for variable in self._variables.values():
            if variable.role is Role.FEATURE and variable.name not in own:
                self._jury.introduce(variable)
        for name, variables in options.items():
            self._choose_noise(self._nodes[name], variables)
        upstream = [
            CandidateRule(other, variable)
            for name, variable in self._noises.items()
            for other in self._adopted.named(self._relatives(name))
        ]
        self._adopted.record(hearing.finding for hearing in self._jury.orthogonalities(upstream))

    def _noise_options(self, node: FittedNode) -> Iterator[TableVariable]:
        """Yield a column's noise, and then the event that it has its likeliest value, which claims less."""
        assert node.noise is not None
        if self._adopted.cells(node.noise.columns) <= MAX_CELLS:
            yield node.noise
            if node.kind is NodeKind.CHANNEL and len(node.noise.values) > 2:
                event = node.laid_out(node.noise) == node.noise_counts(node.noise).argmax()
                yield noise.copied(
                    self._study.table, node.name, node.parents, event.astype(np.intp), self._adopted.taken
                )

    def _choose_noise(self, node: FittedNode, options: Sequence[TableVariable]) -> None:
        hearings: list[Hearing] = []
        for variable in options:
            hearings = self._jury.orthogonalities(
                [CandidateRule(p, variable) for p in self._adopted.named(node.parents)]
            )
            if all(hearing.is_kept for hearing in hearings):
                self._noises[node.name] = variable
                self._adopted.add(variable)
                self._adopted.record(hearing.finding for hearing in hearings)
                return
        self._adopted.doubt(
            f"{quoted(node.name)} may be {' and '.join(map(quoted, node.parents))} with noise", hearings
        )

    def adopt_summaries(self) -> None:
        """Keep each function of a column's parents that screens it off from them."""
        for name, node in self._nodes.items():
            if node.summary is None or self._adopted.cells([name, *node.parents]) > MAX_CELLS:
                continue
            self._jury.route(name, node.summary)
            column, parents, given = self._variables[name], self._adopted.named(node.parents), (node.summary,)
            hearings = self._jury.orthogonalities(
                [CandidateRule(parent, column, given) for parent in parents]
            )
            if all(hearing.is_kept for hearing in hearings):
                self._adopted.add(node.summary)
                self._adopted.record(hearing.finding for hearing in hearings)
                self._adopted.record(self._jury.dependences([CandidateRule(column, column, given)]))

    def _relatives(self, name: str) -> list[str]:
        """Return the nearest columns that share an ancestor with a column, and do not descend from it."""
        above = self._adopted.above
        related = (
            other for other in self._near[name] if above[other] & above[name] and name not in above[other]
        )
        return list(dict.fromkeys([*self._nodes[name].parents, *itertools.islice(related, _MOST_NEAR)]))

    def separate_columns(self) -> None:
        """Hear the pairs of columns that the fit makes orthogonal.

        Two parents of one column each show an effect on it, so the rows have the power to show one between
        them. Any other pair is one of many, in which a weak dependence may hide.
        """
        groups = [node.parents for node in self._nodes.values()]
        groups += [v.columns for v in self._study.variables if v.role is Role.FEATURE]
        joined = sorted({pair for group in groups for pair in itertools.combinations(group, 2)})
        hearings = self._jury.orthogonalities([self._candidate(*pair) for pair in joined])
        self._adopted.record(hearing.finding for hearing in hearings)
        for hearing in hearings:
            self._adopted.doubt(
                " and ".join(map(quoted, hearing.finding.claim.names)) + " may be orthogonal", [hearing]
            )
        others = sorted(set(itertools.combinations(self._study.names, 2)) - set(joined))
        candidates = [self._candidate(*pair) for pair in others]
        hearings = self._jury.orthogonalities(candidates, among_many=True)
        self._adopted.record(hearing.finding for hearing in hearings)

    def screen_off(self) -> None:
        """Hear whether a plain column's parents screen it off from its nearest relatives, and their noise."""
        candidates, dependences = [], []
        for name, node in self._nodes.items():
            if node.parents and name not in self._adopted.functions and name not in self._noises:
                column, parents = self._variables[name], self._adopted.named(node.parents)
                others = [other for other in self._relatives(name) if other not in node.parents]
                noises = [self._noises[parent] for parent in node.parents if parent in self._noises]
                screened = [*self._adopted.named(others[:_MOST_SCREENED]), *noises]
                candidates += [CandidateRule(column, other, parents) for other in screened]
                dependences += [
                    CandidateRule(column, column, parents),
                    *(CandidateRule(n, column) for n in noises),
                ]
        self._adopted.record(hearing.finding for hearing in self._jury.orthogonalities(candidates))
        self._adopted.record(self._jury.dependences(dependences))

    def state_dependences(self) -> None:
        """Say which variables vary, and which columns depend on their nearest relatives."""
        candidates = [CandidateRule(v, v) for v in self._variables.values() if v.role is not Role.FUNCTION]
        for name in self._nodes:
            candidates += [
                CandidateRule(other, self._variables[name])
                for other in self._adopted.named(self._relatives(name))
            ]
        self._adopted.record(self._jury.dependences(candidates))


def _nearest_first(nodes: Sequence[FittedNode]) -> dict[str, list[str]]:
    """Return for each column the others that edges join to it, by their distance."""
    adjacent: dict[str, list[str]] = {node.name: list(node.parents) for node in nodes}
    for node in nodes:
        for parent in node.parents:
            adjacent[parent].append(node.name)
    nearest = {}
    for name in adjacent:
        reached, seen = [name], {name}
        for column in reached:
            reached += [other for other in adjacent[column] if other not in seen]
            seen.update(adjacent[column])
        nearest[name] = reached[1:]
    return nearest
