"""Which instances of the laws the prover takes, in stages of growing cost."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations, islice, product

import numpy as np

from factored.base.claim import Relation
from factored.databases.events import Split, split_of
from factored.databases.listed_claim import ListedClaim
from factored.databases.window import Window
from factored.inference import costs
from factored.inference.prover.dependences import determined
from factored.inference.prover.laws import Laws
from factored.inference.prover.solving.broken_tables import History, state_broken_layers, state_broken_squares
from factored.lattice.ground import Indices

__all__ = ["Stages"]

Table = tuple[Split, Split]


class Stages:
    """Adds orthogonality rules and law instances to a theory. A stage pauses after every table."""

    def __init__(self, laws: Laws, window: Window, rules: Sequence[ListedClaim]) -> None:
        self._laws, self._window = laws, window
        orthogonal = [rule for rule in rules if rule.relation is Relation.ORTHOGONAL and rule.clauses]
        self._rules = sorted(orthogonal, key=lambda rule: -rule.events[0].bit_count())
        self._named: list[Split] = []
        self._dependences: list[tuple[Split, ...]] = []
        self._contexts: set[int] = set()
        self.states_on_need = False
        """Whether the stages have begun in which laws are stated only when a proposal breaks them."""
        self._audited: dict[int, None] = {}
        """The conditions inside which proposals are held against the laws of tables."""
        plain = [rule for rule in self._rules if rule.events == (window.everything,)]
        # Among many rules the simple ones imply most others, and their consequences are the cheapest to draw.
        simple: list[ListedClaim] = []
        others: list[ListedClaim] = []
        for rule in self._rules:
            cells = len(rule.events) * len(rule.left.blocks) * len(rule.right.blocks)
            is_simple = cells <= costs.SIMPLE_RULE_CELLS or len(self._rules) <= costs.MANY_RULES
            (simple if is_simple else others).append(rule)
        self.in_order: list[Callable[[], Iterator[None]]] = [
            partial(self._named_variables, plain),
            partial(self._rule_tables, simple),
            partial(self._named_pairs, simple),
            partial(self._rule_squares, simple),
            partial(self._rule_tables, others),
            partial(self._rule_squares, others),
            self._audit_conditions,
            self._audit_parities,
        ]

    def _tables(self, rules: Iterable[ListedClaim]) -> Iterator[tuple[ListedClaim, int, Table]]:
        for rule in rules:
            for (overlap,) in rule.clauses:
                event = overlap.event
                yield rule, event, (split_of(rule.left.blocks, event), split_of(rule.right.blocks, event))

    def _squares(self, event: int) -> Iterator[Table]:
        """Yield the table of every two blocks of named variables, inside an event."""
        halves = (half for split in self._named for half in _halves(split_of(split, event)))
        return combinations(dict.fromkeys(halves), 2)

    def _layers(self, event: int) -> Split:
        return self._laws.frame((event,))

    def _context(self, event: int) -> None:
        """State inside an event which named variables are functions of one or two others."""
        if event not in self._contexts:
            self._contexts.add(event)
            cut = {split: split_of(split, event) for split in self._named}
            for dependence in self._dependences:
                self._laws.function(*map(cut.__getitem__, dependence))

    def _named_variables(self, rules: Sequence[ListedClaim]) -> Iterator[None]:
        positions: dict[Split, int] = {}
        for position in range(len(self._window.names)):
            if (split := self._window.blocks_within_limit(position)) and split not in positions:
                positions[split] = position
                self._laws.separation(split)
            yield
        self._named, self._dependences = list(positions), []
        codes = [self._window.codes(p) for p in islice(positions.values(), costs.MAX_VARIABLES_TO_COMPARE)]
        for triples in _dependences(np.array(codes)):
            self._dependences += [tuple(self._named[index] for index in triple) for triple in triples]
            yield
        self._context(self._window.everything)
        yield from _each(self._laws.rule, zip(rules))

    def _rule_tables(self, rules: Sequence[ListedClaim]) -> Iterator[None]:
        for rule, event, table in self._tables(rules):
            self._laws.rule(rule)
            self._context(event)
            for side, split in zip((rule.left, rule.right), table, strict=True):
                parts = [split_of(self._window.blocks(position), event) for position in side.positions]
                self._laws.refinement(split, parts)
            if len(table[0]) == len(table[1]) == 2:
                self._laws.diagonal(*table)
            self._laws.orthogonality(*table)
            yield

    def _named_pairs(self, rules: Sequence[ListedClaim]) -> Iterator[None]:
        yield from _each(self._laws.orthogonality, combinations(self._named, 2))
        for rule in rules:
            if sum(rule.events) == self._window.everything:
                sides = rule.left.blocks, rule.right.blocks
                yield from _each(self._laws.orthogonality, product(sides, [rule.events]))

    def _rule_squares(self, rules: Sequence[ListedClaim]) -> Iterator[None]:
        for rule, event, (rows, columns) in self._tables(rules):
            yield from _each(self._laws.square, product(_halves(rows), _halves(columns)))
            if event != self._window.everything:
                sides = _halves(rule.left.blocks), _halves(rule.right.blocks)
                yield from _each(self._laws.layers, product(*sides, [self._layers(event)]))
        yield from _each(self._laws.square, self._squares(self._window.everything))

    def _audit_conditions(self) -> Iterator[None]:
        self.states_on_need = True
        self._audited = dict.fromkeys(event for _, event, _ in self._tables(self._rules))
        self._audit_named_blocks()
        yield

    def _audit_named_blocks(self) -> None:
        self._audited |= dict.fromkeys(block for split in self._named for block in split)
        self._audited.pop(self._window.everything, None)

    def _audit_parities(self) -> Iterator[None]:
        """Treat the XOR of every two named bits as if it had a name too."""
        bits = [split for split in self._named if len(split) == 2]
        parities = (self._layers(first[0] ^ second[0]) for first, second in combinations(bits, 2))
        if len(bits) <= costs.MAX_BITS_TO_PAIR:
            self._named = list(dict.fromkeys([*self._named, *parities]))
            self._audit_named_blocks()
        yield

    def audit(self, history: History) -> Iterator[None]:
        """State the laws that a proposal breaks inside the audited conditions, the most general first."""
        halves = [half for split in self._named for half in _halves(split)]
        stated = len(self._laws.theory)
        for event in sorted(self._audited, key=int.bit_count, reverse=True):
            layers = self._layers(event)
            squares = chain(self._squares(event), product(halves, [layers]))
            yield from state_broken_squares(self._laws, squares, history)
            yield from state_broken_layers(
                self._laws, ((*pair, layers) for pair in combinations(halves, 2)), history
            )
            if len(self._laws.theory) > stated + costs.STEPS_PER_AUDIT:
                return


def _each(law: Callable[..., None], instances: Iterable[tuple[object, ...]]) -> Iterator[None]:
    for arguments in instances:
        law(*arguments)
        yield


def _dependences(codes: Indices) -> Iterator[list[tuple[int, int, int]]]:
    """Yield, for each two variables, the triples (f, first, second) in which f is a function of them."""
    for pair in combinations(range(len(codes)), 2):
        yield [(function, *pair) for function in determined(codes, pair)]


def _halves(split: Split) -> list[Split]:
    """Return the splits of one block from the rest."""
    if len(split) <= 2:
        return [split] if len(split) == 2 else []
    whole = sum(split)
    return [split_of([block, whole ^ block]) for block in split]
