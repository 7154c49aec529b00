"""Choosing the windows that the prover works on. What it proves on one holds everywhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations, combinations_with_replacement, islice, permutations

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.base.errors import LimitError
from factored.databases.outcomes import Scope
from factored.databases.window import Window
from factored.inference import costs
from factored.inference.knowledge import Knowledge, Work
from factored.inference.prover.graphoid import Graphoid
from factored.inference.prover.proof import Proof, RuleProof
from factored.inference.prover.solving.proposals import Prover
from factored.inference.turns import by_turns

__all__ = ["Windows"]


class Windows:
    """Runs the prover on the whole sample space if that is small, and on a few variables around each claim.

    Attributes
    ----------
    has_whole
        Whether the whole sample space is one of the windows.
    on_whole
        The prover on the whole sample space, if there was one.
    count
        How many windows have been tried.
    """

    def __init__(self, knowledge: Knowledge, deadline: Deadline) -> None:
        self._knowledge, self._language, self._deadline = knowledge, knowledge.language, deadline
        declared = self._language.space.domains
        size = self._language.space.count(declared)
        self._has_parts = size > costs.MAX_OUTCOMES_WITHOUT_PARTS and len(declared) > 1
        self.has_whole = size <= costs.MAX_OUTCOMES_FOR_ONE_WINDOW or not self._has_parts
        self.on_whole: Prover | None = None
        self.count = 0

    def run(self, claims: Sequence[Claim] | None = None) -> Work:
        """Try to prove some claims: by default, the open ones."""
        jobs = {self._whole(claims): 0} if self.has_whole else {}
        if self._has_parts:
            jobs[self._parts(claims)] = 0
        if self._has_parts and claims is None:
            jobs[Graphoid(self._knowledge).run(self._deadline)] = 0
        return by_turns(jobs)

    def _whole(self, claims: Sequence[Claim] | None) -> Work:
        knowledge = self._knowledge
        with suppress(LimitError):
            if self.on_whole is None:
                self.on_whole = Prover(
                    knowledge, self._language.whole, map(RuleProof, knowledge.rules), self._deadline
                )
                self.count += 1
            yield from self.on_whole.run(knowledge.open if claims is None else claims)

    def _parts(self, claims: Sequence[Claim] | None) -> Work:
        knowledge = self._knowledge
        for extra, effort in costs.WINDOW_ROUNDS:
            tried = {tuple(self._language.space.domains)} if self.has_whole else set()
            for seed in self._seeds(claims):
                if (scope := self._widened(seed, extra)) not in tried:
                    tried.add(scope)
                    with suppress(LimitError):
                        yield from _at_most(self._try(self._language.window(scope), claims), effort)
                    yield from knowledge.draw_consequences(self._deadline)
                yield 1 + extra

    def _seeds(self, claims: Sequence[Claim] | None) -> Iterator[Scope]:
        """Yield the scope of each claim that is still undecided, and without a model that of each rule."""
        knowledge, language = self._knowledge, self._language
        for claim in [*knowledge.other_open_claims(), *self._nearest_first()] if claims is None else claims:
            if knowledge.is_undecided(claim):
                yield language.scope_of(claim)
        for scope in self._rules_by_scope:
            if not knowledge.models:
                yield scope

    def _nearest_first(self) -> Iterator[Claim]:
        """Yield the open pairs, those with the fewest variables between them first. Chains give the rest."""
        knowledge, names = self._knowledge, self._language.names
        within = knowledge.always_within.astype(np.float32)
        earlier, later = np.nonzero(knowledge.undecided)
        order = np.argsort((within @ within)[earlier, later], kind="stable")
        for row, column in zip(earlier[order].tolist(), later[order].tolist(), strict=True):
            yield self._language.pair(names[row], names[column])

    @cached_property
    def _rules_by_scope(self) -> dict[Scope, list[Claim]]:
        rules: dict[Scope, list[Claim]] = defaultdict(list)
        for rule in self._knowledge.rules:
            rules[self._language.scope_of(rule)].append(rule)
        return dict(rules)

    @cached_property
    def _scopes_by_variable(self) -> dict[str, list[Scope]]:
        scopes: dict[str, list[Scope]] = {name: [] for name in self._language.space.domains}
        for scope in self._rules_by_scope:
            for name in scope:
                scopes[name].append(scope)
        return scopes

    def _scopes_meeting(self, scope: Iterable[str]) -> Iterable[Scope]:
        return dict.fromkeys(other for name in scope for other in self._scopes_by_variable[name])

    def _widened(self, scope: Scope, extra: int) -> Scope:
        """Add, one by one, the variables that bring the most rules in, or nearly in."""
        space = self._language.space
        for _ in range(extra):
            gains: dict[str, float] = defaultdict(float)
            for other in self._scopes_meeting(scope):
                missing = [name for name in other if name not in scope]
                # A rule that links several of the window's variables says more than one that touches it.
                weight = costs.LINK_GAIN ** (len(other) - len(missing)) / costs.MISSING_LOSS ** len(missing)
                for name in missing:
                    gains[name] += weight * len(self._rules_by_scope[other])
            ranked = sorted(gains, key=gains.__getitem__, reverse=True)
            fitting = (
                name for name in ranked if space.count([*scope, name]) <= costs.MAX_OUTCOMES_TO_WIDEN_TO
            )
            scope = space.scope([*scope, *islice(fitting, 1)])
        return scope

    def _try(self, window: Window, claims: Sequence[Claim] | None) -> Work:
        inside = filter(set(window.scope).issuperset, self._scopes_meeting(window.scope))
        rules = [rule for scope in inside for rule in self._rules_by_scope[scope]]
        lemmas = list(self._lemmas(window, set(rules)))
        goals = list(self._goals(window, claims))
        yield costs.of_opening_window(len(rules), len(window.names))
        # Without an orthogonality nothing is left to the laws that the facts have not shown.
        premises = [*map(RuleProof, rules), *lemmas]
        is_promising = any(p.claim and p.claim.relation is Relation.ORTHOGONAL for p in premises)
        if is_promising or any(claim.is_conditional or len(claim.names) > 2 for claim in goals):
            self.count += 1
            yield from Prover(self._knowledge, window, premises, self._deadline).run(goals)

    def _lemmas(self, window: Window, rules: set[Claim]) -> Iterator[Proof]:
        """Yield the facts about the window's variables, which may rest on rules outside it."""
        pair = self._language.pair
        candidates = [
            *(pair(a, b, Relation.WEAKLY_BEFORE) for a, b in permutations(window.names, 2)),
            *(pair(a, b, Relation.ORTHOGONAL) for a, b in combinations(window.names, 2)),
            *(pair(a, b, Relation.NOT_ORTHOGONAL) for a, b in combinations_with_replacement(window.names, 2)),
        ]
        for claim in candidates:
            mirrored = Claim(claim.right, claim.relation, claim.left)
            if rules.isdisjoint([claim, mirrored]) and (proof := self._knowledge.facts.proof(claim)):
                yield proof

    def _goals(self, window: Window, claims: Sequence[Claim] | None) -> Iterator[Claim]:
        """Yield the claims inside the window, and the lemmas that no model has refuted."""
        knowledge, language = self._knowledge, self._language
        others = knowledge.other_open_claims() if claims is None else claims
        yield from (claim for claim in others if set(window.names).issuperset(claim.names))
        for first, second in permutations(window.names, 2):
            cell = language.positions[first], language.positions[second]
            if knowledge.undecided[cell]:
                yield language.pair(first, second)
            if knowledge.always_within[cell]:
                yield language.pair(first, second, Relation.WEAKLY_BEFORE)
            if knowledge.always_apart[cell] and cell[0] < cell[1]:
                yield language.pair(first, second, Relation.ORTHOGONAL)


def _at_most(job: Work, conflicts: int) -> Work:
    for cost in job:
        yield cost
        if (conflicts := conflicts - cost) <= 0:
            return
