"""What is true in a network model of a database's variables."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.base.errors import InputError
from factored.base.statement import quoted
from factored.databases.language import Language
from factored.databases.networks.checklist import Checklist, GivenValues, Question, Tests, tests_of
from factored.databases.networks.draws import PRIME, Draws, Products, Residues, Term
from factored.databases.networks.node import NetworkNode
from factored.databases.networks.rewiring import rewirings
from factored.databases.networks.wiring import Wiring
from factored.lattice.bitsets import to_mask, union
from factored.lattice.ground import Mask

__all__ = ["Failure", "Judge", "holds_of"]

_WORTH_REWIRING = 20  # Fewer conditional claims are quicker to test one by one.


class Failure(NamedTuple):
    """The event in which a claim fails, as names with values, and each side's history there."""

    event: tuple[tuple[str, Any], ...]
    left: int
    right: int


class Judge:
    """Decides claims in a network whose nodes include the declared variables. See `NetworkModel.bound`.

    Where the graph and the equations settle a claim, they are used. The rest is settled by elimination at
    random weights modulo a prime, which can miss a dependence and cannot invent one.

    Attributes
    ----------
    used_chance
        Whether some answer so far rests on a zero at random weights. If not, all are certain.
    """

    def __init__(
        self, nodes: Sequence[NetworkNode], language: Language, seed: int, error_bits: int, deadline: Deadline
    ) -> None:
        self.language, self.used_chance = language, False
        self._wiring = Wiring(nodes, language)
        self._draws = Draws(self._wiring, seed, error_bits, deadline)
        self._histories: dict[GivenValues, dict[int, int]] = {}
        if language.space.filters:
            self._check_where()

    @property
    def cells(self) -> float:
        """A measure of the work done so far, in cells of tables."""
        return self._draws.cells

    def lift_deadline(self) -> None:
        """Let later checks take their time."""
        self._draws.deadline = Deadline()

    def histories(self) -> list[int]:
        """Return the history of each named variable, as a bit mask of the model's `factor_names`."""
        readings = range(len(self.language.names))
        return list(map(self._histories_in((), readings).__getitem__, readings))

    def satisfies(self, claim: Claim) -> bool:
        """Return whether a claim is true in this model. For many, `violations` is far quicker."""
        return not self.violations([claim])

    def violations(self, claims: Iterable[Claim] | Checklist) -> list[Claim]:
        """Return those of some claims that are false in this model, in their order."""
        checklist = claims if isinstance(claims, Checklist) else Checklist(self.language, claims)
        dependent = self._dependent_outright(checklist) | self._dependent_given(checklist)
        false = [
            position
            for position in (*checklist.unconditional, *checklist.separable)
            if (position in dependent) is (checklist.claims[position].relation is Relation.ORTHOGONAL)
        ]
        return [checklist.claims[position] for position in sorted([*false, *self._false_others(checklist)])]

    def failure(self, claim: Claim) -> Failure | None:
        """Return the histories that make a false claim false, or None if it fails in no single event."""
        checklist = Checklist(self.language, [claim])
        (question,) = checklist.questions
        if claim.relation is Relation.OCCURS or (
            question.given and claim.relation is not Relation.ORTHOGONAL
        ):
            return None
        event = question.event
        if question.given:
            tests = checklist.tests((0, event) for event in checklist.events(0))
            shown = (found for group in tests for found in self._show_dependence(group, self._draws.count))
            event = next(itertools.compress(checklist.events(0), shown), event)
        names = self.language.names
        values = tuple((names[r], self.language.variables[names[r]].values[code]) for r, code in event)
        return Failure(values, *self._sides(question._replace(event=event)))

    def _check_where(self) -> None:
        space = self.language.space
        first = len(self.language.names) + len(space.domains)
        failing = [((reading, False),) for reading in range(first, first + len(space.filters))]
        for test, chances in zip(space.filters, self._chances(failing).T, strict=True):
            if chances.any():
                names = ", ".join(map(quoted, test.scope))
                raise InputError(f"the model gives {names} values that `where` excludes")
        self.used_chance = True

    def _chances(self, events: Sequence[GivenValues]) -> Residues:
        return self._draws.expectations(
            Products.of([Term((), (), event) for event in events]), self._draws.count
        )

    def _histories_in(self, event: GivenValues, readings: Iterable[int]) -> dict[int, int]:
        known, bounds = self._histories.setdefault(event, {}), self._wiring.history_bounds
        missing = sorted(set(readings).difference(known))
        if not event:
            known |= {reading: bounds[reading].factors for reading in missing if bounds[reading].is_exact}
            missing = [reading for reading in missing if reading not in known]
        if missing:
            known |= zip(missing, self._draws.histories(missing, event), strict=True)
            self.used_chance |= bool(event) or any(known[r] != bounds[r].factors for r in missing)
        return known

    def _sides(self, question: Question) -> tuple[int, int]:
        histories = self._histories_in(question.event, question.left + question.right)
        return union(map(histories.__getitem__, question.left)), union(
            map(histories.__getitem__, question.right)
        )

    def _dependent_outright(self, checklist: Checklist) -> set[int]:
        """Return the unconditional claims whose sides' histories meet."""
        if not checklist.unconditional:
            return set()
        bounds = [bound.factors for bound in self._wiring.history_bounds]
        possible = list(_meeting(checklist, checklist.unconditional, bounds))
        readings = {r for position in possible for side in checklist.questions[position][:2] for r in side}
        return set(_meeting(checklist, possible, self._histories_in((), readings)))

    def _dependent_given(self, checklist: Checklist) -> set[int]:
        """Return the conditional claims whose sides are dependent in some event."""
        if not (count := len(checklist.separable)):
            return set()
        rewired = self._rewired if count >= _WORTH_REWIRING else {}
        connected = self._wiring.connected(*checklist.masks, (1 << count) - 1, rewired)
        intricate = union(
            mask for side in checklist.masks for reading, mask in side.items() if reading not in self._plain
        )
        positions = np.array(checklist.separable)
        dependent = set(positions[to_mask(connected & ~intricate, count)].tolist())
        unsure = positions[to_mask(connected & intricate, count)].tolist()
        for tests in checklist.first_tests(tuple(unsure)):
            dependent.update(tests.questions[self._show_dependence(tests, 1)].tolist())
        for draws in (1, self._draws.count):
            cases = ((p, event) for p in unsure if p not in dependent for event in checklist.events(p))
            for tests in checklist.tests(cases):
                dependent.update(tests.questions[self._show_dependence(tests, draws)].tolist())
        self.used_chance |= bool(rewired) or not dependent.issuperset(unsure)
        return dependent

    @cached_property
    def _rewired(self) -> dict[int, tuple[int, ...]]:
        """Other parents for some nodes, with which the distribution of the variables is the same."""
        first, nodes, refused = len(self._wiring.readings), self._wiring.nodes, set[int]()
        while guesses := list(rewirings(self._wiring, refused)):
            questions = [
                Question((first + g.node,), tuple(first + n for n in g.blanket), (), ()) for g in guesses
            ]
            cases = (
                (
                    position,
                    tuple((first + parent, value) for parent, value in zip(parents, values, strict=True)),
                )
                for position, (_, parents, _) in enumerate(guesses)
                for values in itertools.product(*(range(nodes[parent].size) for parent in parents))
            )
            wrong = {
                guesses[position].node
                for tests in tests_of(questions, cases)
                for position in tests.questions[self._show_dependence(tests, self._draws.count)]
            }
            if not wrong:
                break
            refused |= wrong
        return {node: parents for node, parents, _ in guesses}

    @cached_property
    def _plain(self) -> set[int]:
        return set(filter(self._wiring.is_plain_node, range(len(self.language.names))))

    def _show_dependence(self, tests: Tests, draws: int) -> Mask:
        both, neither, left, right = self._draws.expectations(tests.products, draws).T[tests.columns]
        shown: Mask = ((both * neither - left * right) % PRIME).any(axis=1)
        return shown

    def _false_others(self, checklist: Checklist) -> Iterator[int]:
        """Yield the claims about time and about outcomes that are false."""
        occurrences, wanted = [], dict[GivenValues, set[int]]()
        for position in checklist.others:
            left, right, _, event = checklist.questions[position]
            if checklist.claims[position].relation is Relation.OCCURS:
                occurrences.append(position)
            else:
                wanted.setdefault(event, set()).update(left + right)
        for event, readings in wanted.items():
            self._histories_in(event, readings)
        for position in sorted(set(checklist.others).difference(occurrences)):
            if not holds_of(checklist.claims[position].relation, *self._sides(checklist.questions[position])):
                yield position
        if occurrences:
            chances = self._chances([checklist.questions[position].event for position in occurrences])
            for position, draws in zip(occurrences, chances.T, strict=True):
                if set(draws.tolist()) <= {0, 1}:
                    self.used_chance = True
                    yield position


def holds_of(relation: Relation, left: int, right: int) -> bool:
    """Return whether a relation holds between two histories, given as masks."""
    is_within = left | right == right
    return {
        Relation.ORTHOGONAL: not left & right,
        Relation.NOT_ORTHOGONAL: bool(left & right),
        Relation.BEFORE: is_within and left != right,
        Relation.NEVER_BEFORE: not is_within or left == right,
        Relation.WEAKLY_BEFORE: is_within,
        Relation.SAME_HISTORY: left == right,
    }[relation]


def _meeting(
    checklist: Checklist, positions: Iterable[int], histories: Sequence[int] | dict[int, int]
) -> Iterator[int]:
    for position in positions:
        left, right, _, _ = checklist.questions[position]
        factors = histories[left[0]] if len(left) == 1 else union(histories[reading] for reading in left)
        for reading in right:
            if factors & histories[reading]:
                yield position
                break
