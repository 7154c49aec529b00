"""What is known so far about some claims."""

from collections.abc import Collection, Iterable, Iterator
from typing import TypeAlias

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.databases.bound import BoundModel
from factored.databases.language import Language
from factored.inference.costs import RULES_PER_CONFLICT
from factored.inference.prover.contexts import Contexts
from factored.inference.prover.facts import Facts
from factored.inference.prover.proof import Proof, RuleProof
from factored.lattice.bitsets import to_mask
from factored.lattice.ground import Mask

__all__ = ["Knowledge", "Pair", "Work"]

Pair: TypeAlias = tuple[str, str]
"""The names of an earlier and a later variable."""
Work: TypeAlias = Iterator[int]
"""A job that pauses often, and yields what it has just spent, in conflicts or their equal in time."""


class Knowledge:
    """The state that the search and the prover share.

    The claims "X before Y" can number millions. They are kept in matrices, with a row for each earlier
    variable and a column for each later one, and become a `Claim` only on request.

    Attributes
    ----------
    open
        The claims not yet decided. It shrinks as they are.
    facts
        What is proved of unconditional histories, whether it was asked or not.
    asked, undecided, proved
        Which pairs are among the claims, which of those are open, and which are proved.
    countermodels
        For each refuted pair, the position of its countermodel in `models`; for the others, -1.
    always_within, always_apart, never_ordered
        What every model seen so far says of each pair. Only that is worth trying to prove.
    contradiction
        A proof that the rules have no model.
    """

    def __init__(
        self,
        language: Language,
        rules: Iterable[Claim],
        claims: Iterable[Claim] = (),
        *,
        all_pairs: bool = False,
        needs_model: bool = True,
    ) -> None:
        self.language, self.rules, self._needs_model = language, tuple(rules), needs_model
        self.facts = Facts(language)
        self._contexts = Contexts(language, self.rules)
        self.models: list[BoundModel] = []
        self.contradiction: Proof | None = None
        count = len(language.names)
        self.asked = ~np.eye(count, dtype=np.bool_) if all_pairs else np.zeros((count, count), dtype=np.bool_)
        self._others: dict[Claim, None] = {}
        for claim in claims:
            if cell := self._cell(claim):
                self.asked[cell] = True
            else:
                self._others[claim] = None
        self.undecided, self.proved = self.asked.copy(), np.zeros_like(self.asked)
        self.countermodels = np.full((count, count), -1, dtype=np.int32)
        self._pairs_left = int(self.asked.sum())
        self.always_within, self.always_apart, self.never_ordered = np.ones((3, count, count), dtype=np.bool_)
        self._refuted: dict[Claim, int] = {}
        self._proofs: dict[Claim, Proof] = {}
        self.open = _OpenClaims(self)

    def _cell(self, claim: Claim) -> tuple[int, int] | None:
        """Return a claim's place in the matrices, if it has one."""
        if claim.relation is not Relation.BEFORE or claim.is_conditional or claim.left[1:] or claim.right[1:]:
            return None
        return self.language.positions[claim.left[0]], self.language.positions[claim.right[0]]

    @property
    def consistent(self) -> bool | None:
        """Whether the rules have a model, or None if that is not known."""
        return True if self.models else False if self.contradiction else None

    @property
    def settled(self) -> bool:
        """Whether nothing is left to do."""
        return bool(self.contradiction or (not self.open and (self.models or not self._needs_model)))

    def named(self, pairs: Mask) -> list[Pair]:
        """Return the pairs that a matrix marks."""
        names = self.language.names
        earlier, later = (positions.tolist() for positions in np.nonzero(pairs))
        return [(names[row], names[column]) for row, column in zip(earlier, later, strict=True)]

    def open_pairs(self) -> list[Pair]:
        """Return the open claims "earlier before later"."""
        return self.named(self.undecided)

    def other_open_claims(self) -> list[Claim]:
        """Return the open claims that are not among `open_pairs`."""
        return list(self._others)

    def proof(self, claim: Claim) -> Proof | None:
        """Return a claim's proof, if it has one."""
        return self._proofs.get(claim) or self.facts.proof(claim)

    def is_undecided(self, claim: Claim) -> bool:
        """Return whether a claim, asked or not, has neither a proof nor a recorded countermodel."""
        return claim in self.open or not (
            claim in self._proofs or self.countermodel(claim) is not None or self.facts.proves(claim)
        )

    def countermodel(self, claim: Claim) -> int | None:
        """Return the position in `models` of the countermodel to one of the claims, if it has one."""
        cell = self._cell(claim)
        position = int(self.countermodels[cell]) if cell else self._refuted.get(claim, -1)
        return position if position >= 0 else None

    def record_model(self, model: BoundModel) -> int:
        """Keep a model of the rules, if it is the first or refutes something. Return how much it refutes."""
        before, position = len(self.open), len(self.models)
        within, apart = _compared(model.histories())
        ordered = within & ~within.T
        self.always_within &= within
        self.always_apart &= apart
        self.never_ordered &= ~ordered
        self.countermodels[refuted := self.undecided & ~ordered] = position
        self._close(refuted)
        for claim in model.violations(self._others) if self._others else ():
            del self._others[claim]
            self._refuted[claim] = position
        if len(self.open) < before or not self.models:
            self.models.append(model)
        return before - len(self.open)

    def record_proof(self, proof: Proof) -> None:
        """Keep a proof: of an open claim, of a lemma, or that the rules have no model."""
        if (claim := proof.claim) is None:
            self.contradiction = proof
            return
        self._proofs.setdefault(claim, proof)
        self.facts.learn(proof)
        self._others.pop(claim, None)
        if (cell := self._cell(claim)) and self.undecided[cell]:
            self.undecided[cell], self.proved[cell] = False, True
            self._pairs_left -= 1

    def learn_rules(self, deadline: Deadline) -> Work:
        """Give the rules to `facts`, and close the claims that follow there."""
        for count, rule in enumerate(self.rules, 1):
            self.facts.learn(RuleProof(rule))
            if not count % RULES_PER_CONFLICT:
                yield 1
        yield from self.draw_consequences(deadline)

    def draw_consequences(self, deadline: Deadline) -> Work:
        """Close the claims that follow from the facts, if those have grown."""
        while self.facts.has_news:
            yield from self.facts.saturate(deadline)
            for proof in self._contexts.proofs(self.facts):
                if proof is not None:
                    self.facts.learn(proof)
                yield 1
            self.record_facts()

    def record_facts(self) -> None:
        """Close the claims that the facts prove so far."""
        self.contradiction = self.contradiction or self.facts.contradiction()
        if self._pairs_left:
            proved = self.undecided & self.facts.before()
            self.proved |= proved
            self._close(proved)
        self._others = {claim: None for claim in self._others if not self.facts.proves(claim)}

    def _close(self, pairs: Mask) -> None:
        self.undecided &= ~pairs
        self._pairs_left = int(np.count_nonzero(self.undecided))


class _OpenClaims(Collection[Claim]):
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def __len__(self) -> int:
        return self._knowledge._pairs_left + len(self._knowledge._others)

    def __iter__(self) -> Iterator[Claim]:
        pairs, others = self._knowledge.open_pairs(), self._knowledge.other_open_claims()
        yield from (self._knowledge.language.pair(*pair) for pair in pairs)
        yield from others

    def __contains__(self, claim: object) -> bool:
        cell = self._knowledge._cell(claim) if isinstance(claim, Claim) else None
        return bool(self._knowledge.undecided[cell]) if cell else claim in self._knowledge._others


def _compared(histories: list[int]) -> tuple[Mask, Mask]:
    """Return for which pairs the first history is a subset of the second, and which are disjoint."""
    factors = max((history.bit_length() for history in histories), default=0)
    members = np.array([to_mask(history, factors) for history in histories], dtype=np.float32)
    members = members.reshape(len(histories), factors)
    shared = members @ members.T
    return shared == members.sum(axis=1)[:, None], shared == 0
