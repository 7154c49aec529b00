"""Claims made ready to be checked in many network models."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from factored.base.claim import Claim, Relation
from factored.databases.language import Language
from factored.databases.networks.draws import Products, Term
from factored.lattice.bitsets import from_mask
from factored.lattice.ground import Indices

__all__ = ["Checklist", "GivenValues", "Question", "Tests", "masks_of", "numbered", "tests_of"]

GivenValues: TypeAlias = tuple[tuple[int, int], ...]
"""Readings, each with a value."""

_TESTS_AT_A_TIME = 2048


class Question(NamedTuple):
    """A claim, with its names as the numbers of a `Wiring`'s readings."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    given: tuple[int, ...]
    event: GivenValues

    @property
    def known(self) -> tuple[int, ...]:
        """All the readings that it is conditional on."""
        return (*self.given, *dict(self.event)) if self.event else self.given


def numbered(language: Language, claim: Claim) -> Question:
    """Return a claim as a question about readings."""
    place = language.positions.__getitem__
    left, right = tuple(map(place, claim.left)), tuple(map(place, claim.right))
    if not claim.conditions:
        return Question(left, right, tuple(map(place, claim.given)), ())
    codes = language.condition_codes(claim)
    if claim.relation is Relation.OCCURS:
        declared = {name: number for number, name in enumerate(language.space.domains, len(language.names))}
        return Question((), (), (), tuple((declared[name], code) for name, code in codes))
    event = {place(name): code for name, code in codes}
    given = tuple(place(name) for name in claim.given if place(name) not in event)
    return Question(left, right, given, tuple(event.items()))


def masks_of(sides: Sequence[Iterable[int]]) -> dict[int, int]:
    """Return, for each number that occurs in some sides, the mask of those sides."""
    places: dict[int, list[int]] = {}
    for place, side in enumerate(sides):
        for number in side:
            places.setdefault(number, []).append(place)
    masks = {}
    for number, found in places.items():
        marks = np.zeros(found[-1] + 1, dtype=np.bool_)
        marks[found] = True
        masks[number] = from_mask(marks)
    return masks


class Tests(NamedTuple):
    """Tests for dependence, each of one question in one event.

    The rows of `columns` say which of the products are, for each test: both sides, neither, left, and right.
    """

    questions: Indices
    products: Products
    columns: Indices


class Checklist:
    """Some claims, sorted by the way in which they are checked.

    Attributes
    ----------
    separable
        The positions of the claims of conditional orthogonality, or of its failure.
    """

    def __init__(self, language: Language, claims: Iterable[Claim]) -> None:
        self.language, self.claims = language, tuple(claims)
        self.questions = [numbered(language, claim) for claim in self.claims]
        self.separable: list[int] = []
        self.unconditional: list[int] = []
        self.others: list[int] = []
        for position, claim in enumerate(self.claims):
            if not claim.relation.is_orthogonality:
                self.others.append(position)
            else:
                (self.separable if claim.is_conditional else self.unconditional).append(position)
        self.first_tests = lru_cache(maxsize=2)(self._first_tests)

    @cached_property
    def masks(self) -> tuple[dict[int, int], dict[int, int], dict[int, int]]:
        """For each reading, the separable claims that have it on the left, on the right, and given."""
        questions = [self.questions[position] for position in self.separable]
        left, right = masks_of([q.left for q in questions]), masks_of([q.right for q in questions])
        return left, right, masks_of([question.known for question in questions])

    def events(self, position: int) -> Iterator[GivenValues]:
        """Yield each event that a claim is given, whether or not any outcome is in it."""
        _, _, given, event = self.questions[position]
        given = tuple(dict.fromkeys(given))
        for values in itertools.product(*(range(self._size(reading)) for reading in given)):
            yield (*zip(given, values, strict=True), *event)

    def _size(self, reading: int) -> int:
        return len(self.language.variables[self.language.names[reading]].values)

    def _first_tests(self, positions: tuple[int, ...]) -> list[Tests]:
        """Return one test for each of some claims. Most dependences show in any event."""
        events = (
            (*sorted((reading, min(1, self._size(reading) - 1)) for reading in set(given)), *event)
            for _, _, given, event in map(self.questions.__getitem__, positions)
        )
        return list(self.tests(zip(positions, events, strict=True)))

    def tests(self, cases: Iterable[tuple[int, GivenValues]]) -> Iterator[Tests]:
        """Yield the tests of some claims, each in an event."""
        return tests_of(self.questions, cases)


def tests_of(questions: Sequence[Question], cases: Iterable[tuple[int, GivenValues]]) -> Iterator[Tests]:
    """Yield the tests of some questions, each a position and an event, in groups of a bounded size."""
    cases = iter(cases)
    while group := list(itertools.islice(cases, _TESTS_AT_A_TIME)):
        terms: dict[Term, int] = {}
        columns = []
        for position, event in group:
            left, right, _, _ = questions[position]
            sides = (left, right), ((), ()), (left, ()), ((), right)
            columns.append([terms.setdefault(Term(*side, event), len(terms)) for side in sides])
        yield Tests(
            np.array([position for position, _ in group]), Products.of(list(terms)), np.array(columns).T
        )
