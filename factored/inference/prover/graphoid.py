"""Conditional orthogonalities that follow by the axioms of a compositional semigraphoid, on many variables.

With composition, statements about two single variables say everything. The other axioms then come to one: if
P ⊥ W | C, then P ⊥ Q | C holds exactly when P ⊥ Q | C, W does. Conditions are exponentially many, so only
those near the rules' and the claims' own are used.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, product
from typing import TypeAlias

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.base.errors import LimitError
from factored.inference import costs
from factored.inference.knowledge import Knowledge, Work
from factored.inference.prover.consequences import Consequence, Justification
from factored.inference.prover.proof import Proof, RuleProof

__all__ = ["Graphoid"]

_Given: TypeAlias = frozenset[int]
_Cell: TypeAlias = tuple[int, int, int]
"""The number of a condition, and two variables that are orthogonal given it."""

_STATED, _MIRRORED = -1, -2


class Graphoid:
    """Closes the rules under the axioms, and records the claims, facts and conflicts that this shows."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._language = knowledge, knowledge.language
        self._rules = [r for r in knowledge.rules if r.relation.is_orthogonality and not r.conditions]
        self._stated: dict[_Cell, Claim] = {}
        self._proofs: dict[_Cell, Proof] = {}
        self._conditions: dict[_Given, int] = {}
        self._numbered: list[_Given] = []
        self._links: list[tuple[int, int, int]] = []
        """Each is the numbers of a condition and of one with a further variable, and that variable."""
        self._reasons = np.zeros((0, 0, 0), dtype=np.int32)
        """For each cell: 0 if it is not known, else `_STATED`, `_MIRRORED`, or its link's number from 1."""

    def run(self, deadline: Deadline) -> Work:
        """Close the rules on ever more conditions, for as long as they fit in memory."""
        if not any(rule.given and rule.relation is Relation.ORTHOGONAL for rule in self._rules):
            return
        most = costs.MAX_GRAPHOID_CELLS // len(self._language.names) ** 2
        for layer in self._layers():
            known = len(self._conditions)
            for condition in filter(self._fits, layer):
                if len(self._conditions) == most:
                    break
                self._conditions.setdefault(condition, len(self._conditions))
            yield 1 + len(self._conditions) // costs.RULES_PER_CONFLICT
            if len(self._conditions) > known:
                self._extend(known)
                yield from self._saturate()
                self._record()
                yield from self._knowledge.draw_consequences(deadline)

    def _positions(self, names: Iterable[str]) -> _Given:
        return frozenset(map(self._language.positions.__getitem__, names))

    def _goals(self) -> list[Claim]:
        return [c for c in self._knowledge.other_open_claims() if c.relation is Relation.ORTHOGONAL]

    def _layers(self) -> Iterator[Iterable[_Given]]:
        """Yield the conditions of the rules and claims, those that hold a side too, and their mixtures."""
        orthogonal = [rule for rule in self._rules if rule.relation is Relation.ORTHOGONAL]
        stated = dict.fromkeys(self._positions(rule.given) for rule in self._rules)
        asked = dict.fromkeys(
            self._positions([*goal.given, *dict(goal.conditions)]) for goal in self._goals()
        )
        yield chain([frozenset()], stated, asked, *map(_smaller, [*stated, *asked]))
        yield (
            self._positions([*rule.given, name]) for rule in orthogonal for name in (*rule.left, *rule.right)
        )
        goals = self._goals()
        wanted = dict.fromkeys(self._positions([*goal.given, *dict(goal.conditions)]) for goal in goals)
        if len(wanted) <= costs.MAX_CONDITIONS_TO_MIX:
            parts = dict.fromkeys(part for condition in wanted for part in (condition, *_smaller(condition)))
            yield (condition | part for condition, part in product(list(self._conditions), parts))

    def _fits(self, positions: Iterable[int]) -> bool:
        scope = self._language.scope(self._language.names[position] for position in positions)
        return self._language.space.count(scope) <= costs.MAX_OUTCOMES_OF_A_CONDITION

    def _extend(self, known: int) -> None:
        """Make room for the conditions past the known ones, with their rules and links."""
        count, conditions = len(self._language.names), self._conditions
        reasons = np.zeros((len(conditions), count, count), dtype=np.int32)
        if known:
            reasons[:known] = self._reasons
        else:
            reasons[0][self._knowledge.facts.orthogonal()] = _STATED
        self._reasons, self._numbered = reasons, list(conditions)
        for rule in self._rules:
            number = conditions.get(self._positions(rule.given), -1)
            if rule.given and rule.relation is Relation.ORTHOGONAL and number >= known:
                for first, second in product(self._positions(rule.left), self._positions(rule.right)):
                    reasons[number, first, second] = _STATED
                    self._stated.setdefault((number, first, second), rule)
        for condition, larger in conditions.items():
            for moved in sorted(condition):
                smaller = conditions.get(condition - {moved}, -1)
                if smaller >= 0 and max(smaller, larger) >= known:
                    self._links.append((smaller, larger, moved))

    def _saturate(self) -> Work:
        # A step is proved on the window of all its variables, so large ones are kept out.
        is_small = np.array(
            [v.table.size <= costs.MAX_OUTCOMES_OF_A_SIDE for v in self._language.variables.values()]
        )
        reasons, changed = self._reasons, set(range(len(self._reasons)))
        while changed:
            for number in changed:
                reasons[number][(reasons[number] == 0) & (reasons[number].T != 0)] = _MIRRORED
            pending, changed = changed, set()
            for link, (smaller, larger, moved) in enumerate(self._links, 1):
                if smaller in pending or larger in pending or smaller in changed or larger in changed:
                    rows = np.flatnonzero((reasons[smaller, :, moved] != 0) & is_small)
                    for source, target in ((smaller, larger), (larger, smaller)):
                        row, column = np.nonzero(
                            (reasons[source, rows] != 0) & (reasons[target, rows] == 0) & is_small
                        )
                        if len(row):
                            reasons[target, rows[row], column] = link
                            changed.add(target)
                    yield 0 if link % costs.LINKS_PER_CONFLICT else 1

    def _record(self) -> None:
        knowledge, pair = self._knowledge, self._language.pair
        for rule in self._rules:
            if rule.relation is Relation.NOT_ORTHOGONAL and not knowledge.models:
                denied = Claim(rule.left, Relation.ORTHOGONAL, rule.right, rule.given)
                if proof := self._proof(denied):
                    knowledge.record_proof(
                        Consequence(self._language, None, Justification.DENIAL, [proof, RuleProof(rule)])
                    )
                    return
        outright = (pair(*names, Relation.ORTHOGONAL) for names in knowledge.named(self._reasons[0] > 0))
        for claim in filter(knowledge.is_undecided, [*self._goals(), *outright]):
            if proof := self._proof(claim):
                knowledge.record_proof(proof)

    def _proof(self, claim: Claim) -> Proof | None:
        """Return the proof of any orthogonality whose parts are known."""
        number = self._conditions.get(self._positions([*claim.given, *dict(claim.conditions)]))
        if number is None:
            return None
        cells = [
            (number, *pair) for pair in product(self._positions(claim.left), self._positions(claim.right))
        ]
        if not all(self._reasons[cell] for cell in cells):
            return None
        try:
            self._language.checked(claim)
        except LimitError:
            return None
        parts = list(map(self._cell_proof, cells))
        if parts[0].claim == claim:
            return parts[0]
        return Consequence(
            self._language,
            claim,
            Justification.COMPOSITION if parts[1:] else Justification.DECOMPOSITION,
            parts,
        )

    def _cell_proof(self, goal: _Cell) -> Proof:
        pending = [goal]
        while pending:
            premises = self._premises(cell := pending[-1])
            if missing := [premise for premise in premises if premise not in self._proofs]:
                pending += missing
            elif pending.pop() not in self._proofs:
                self._proofs[cell] = self._step(cell, [self._proofs[premise] for premise in premises])
        return self._proofs[goal]

    def _premises(self, cell: _Cell) -> list[_Cell]:
        (number, shared, other), reason = cell, int(self._reasons[cell])
        if reason < 0:
            return [(number, other, shared)] if reason == _MIRRORED else []
        smaller, larger, moved = self._links[reason - 1]
        return [(smaller, shared, moved), (larger if number == smaller else smaller, shared, other)]

    def _step(self, cell: _Cell, premises: Sequence[Proof]) -> Proof:
        (number, shared, other), reason, names = cell, int(self._reasons[cell]), self._language.names
        if reason == _MIRRORED:
            return premises[0]
        given = tuple(names[position] for position in sorted(self._numbered[number]))
        claim = Claim((names[shared],), Relation.ORTHOGONAL, (names[other],), given)
        if reason != _STATED:
            smaller, _, moved = self._links[reason - 1]
            justification = Justification.CONTRACTION if number == smaller else Justification.WEAK_UNION
            return Consequence(
                self._language, claim, justification, premises, [names[p] for p in (shared, other, moved)]
            )
        if (rule := self._stated.get(cell)) is None:
            fact = self._knowledge.facts.proof(claim)
            assert fact is not None
            return fact
        is_whole = len(rule.left) == len(rule.right) == 1
        return (
            RuleProof(rule)
            if is_whole
            else Consequence(self._language, claim, Justification.DECOMPOSITION, [RuleProof(rule)])
        )


def _smaller(condition: _Given) -> Iterator[_Given]:
    """Yield the conditions without one or two of the variables."""
    for count in (1, 2):
        yield from map(condition.difference, combinations(sorted(condition), count))
