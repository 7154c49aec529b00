"""What follows of unconditional histories, for all variables at once.

Orthogonality and order say something of every factor. Supposing that a factor is in one history, they and the
dependences place it in or out of others, which gives more orthogonality and order. A non-orthogonality says
that there is a factor of some kind: a *witness*. Where a witness is placed shows which inclusions are strict,
and which are impossible.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.databases.language import Language
from factored.databases.space import MAX_OUTCOMES
from factored.databases.window import MAX_BLOCK_BITS
from factored.inference.costs import DEPENDENCES_PER_CONFLICT
from factored.inference.prover.chains import Chains, WitnessFactor
from factored.inference.prover.consequences import Consequence, Justification
from factored.inference.prover.dependences import dependences
from factored.inference.prover.placements import Kind, Placements, Relations
from factored.inference.prover.proof import Proof
from factored.inference.prover.sums import is_unit
from factored.lattice.bitsets import from_mask, members, to_mask, union
from factored.lattice.ground import Mask

__all__ = ["Facts"]


class _Placed(NamedTuple):
    """A witness, the variables whose histories it is in, and those whose histories it is not in."""

    witness: WitnessFactor
    varying: int
    steady: int


class _Witnessed(NamedTuple):
    """For each variable, the histories that some factor of its own is in, and that one is not in."""

    placed: list[_Placed]
    meets: list[int]
    exceeds: list[int]


class Facts:
    """Proved claims about the unconditional histories of single variables, and their consequences."""

    def __init__(self, language: Language) -> None:
        self._language, self._count = language, len(language.names)
        self._relations = Relations(self._count)
        self._chains = Chains(language, self._relations)
        self._witnesses: dict[tuple[frozenset[int], tuple[int, ...]], WitnessFactor] = {}
        self._never: dict[tuple[int, int], Proof] = {}
        self._witnessed_now: _Witnessed | None = None
        self._quiet = 0  # How many variables in a row have given nothing new.
        self._source = 0
        self._has_new_witness = False

    def learn(self, proof: Proof) -> None:
        """Take in what a rule or a proved claim says of such histories."""
        claim, positions = proof.claim, self._language.positions
        assert claim is not None
        if _is_plain(claim):
            self._learn_plain(proof, claim.relation, positions[claim.left[0]], positions[claim.right[0]])
        elif claim.relation is Relation.ORTHOGONAL and not claim.is_conditional:
            for first, second in product(claim.left, claim.right):
                part = Claim((first,), claim.relation, (second,))
                self.learn(Consequence(self._language, part, Justification.DECOMPOSITION, [proof]))
        elif claim.relation is Relation.NOT_ORTHOGONAL:
            for side in (claim.left, claim.right):
                if len(side) == 1 and (frozenset([positions[side[0]]]), ()) not in self._witnesses:
                    varies = Claim(side, claim.relation, side)
                    self.learn(Consequence(self._language, varies, Justification.VARIATION, [proof]))

    def _learn_plain(self, proof: Proof, relation: Relation, left: int, right: int) -> None:
        if relation is Relation.ORTHOGONAL:
            self._state(Kind.APART, left, right, proof)
        elif relation is Relation.NOT_ORTHOGONAL:
            self._add_witness(WitnessFactor(proof, tuple(dict.fromkeys([left, right])), ()))
        elif relation is Relation.NEVER_BEFORE:
            self._never.setdefault((left, right), proof)
        else:
            self._state(Kind.WITHIN, left, right, proof)
            if relation is Relation.SAME_HISTORY:
                self._state(Kind.WITHIN, right, left, proof)
            elif relation is Relation.BEFORE:
                self._add_witness(WitnessFactor(proof, (right,), (left,)))

    def _state(self, kind: Kind, first: int, second: int, proof: Proof) -> None:
        if self._relations.add(kind, first, 1 << second):
            self._chains.note_stated(kind, first, second, proof)
            self._quiet, self._witnessed_now = 0, None

    def _add_witness(self, witness: WitnessFactor) -> None:
        known = self._witnesses.get(key := (frozenset(witness.inside), witness.outside))
        if known is None or isinstance(known.proof, Consequence):
            self._witnesses[key], self._witnessed_now, self._has_new_witness = witness, None, True

    @property
    def has_news(self) -> bool:
        """Whether something was learned whose consequences have not been drawn."""
        return self._quiet < self._count or self._has_new_witness

    def saturate(self, deadline: Deadline) -> Iterator[int]:
        """Draw the consequences of what has been learned, pausing to yield the cost."""
        if self._chains.placements is None:
            self._chains.placements = Placements(self._count, dependences(self._language, deadline))
        placements = self._chains.placements
        cost = 1 + (self._count + len(placements.dependences)) // DEPENDENCES_PER_CONFLICT
        while self._quiet < self._count:
            source, self._source = self._source, (self._source + 1) % self._count
            is_fruitful = self._explore(source, placements) | self._follow_sums(source)
            self._quiet = 0 if is_fruitful else self._quiet + 1
            yield cost
        self._has_new_witness = False

    def _explore(self, source: int, placements: Placements) -> bool:
        return self._note(source, placements.explore(source, self._relations.masks), by_sums=False)

    def _follow_sums(self, source: int) -> bool:
        sums, steady = self._chains.sums, self._relations.masks[Kind.APART][source]
        if (modulus := sums.modulus(source)) is None or not steady or steady >> source & 1:
            return False
        found = dict.fromkeys(Kind, 0)
        for variable, (factor, _) in sums.multiples(source, members(steady)).items():
            if factor == 0 or is_unit(factor, modulus):
                found[Kind.WITHIN if factor else Kind.APART] |= 1 << variable
        return self._note(source, found, by_sums=True)

    def _note(self, source: int, found: dict[Kind, int], *, by_sums: bool) -> bool:
        if not any(seconds & ~self._relations.masks[kind][source] for kind, seconds in found.items()):
            return False
        self._relations.time += 1
        self._chains.note_found(source, by_sums=by_sums)
        for kind, seconds in found.items():
            self._relations.add(kind, source, seconds)
        self._witnessed_now = None
        return True

    @property
    def _witnessed(self) -> _Witnessed:
        if self._witnessed_now is None:
            found = _Witnessed([], [0] * self._count, [0] * self._count)
            # That one variable is not constant is the plainest reason, so proofs try those first.
            for witness in sorted(self._witnesses.values(), key=WitnessFactor.complexity):
                found.placed.append(placed := self._placed(witness))
                for variable in members(placed.varying):
                    found.meets[variable] |= placed.varying
                    found.exceeds[variable] |= placed.steady
            self._witnessed_now = found
        return self._witnessed_now

    def _placed(self, witness: WitnessFactor) -> _Placed:
        masks, times = self._relations.masks, self._relations.times
        varying = union(masks[Kind.WITHIN][variable] for variable in witness.inside)
        apart = union(masks[Kind.APART][variable] for variable in witness.inside)
        below = union(from_mask(times[Kind.WITHIN][:, variable] > 0) for variable in witness.outside)
        return _Placed(witness, varying, apart | below)

    def _matrix(self, rows: list[int]) -> Mask:
        return np.array([to_mask(row, self._count) for row in rows], dtype=np.bool_).reshape(
            self._count, self._count
        )

    @cached_property
    def _checkable(self) -> Mask:
        """The pairs that fit in one window, as a certificate needs."""
        language, fits = self._language, np.ones((self._count, self._count), dtype=np.bool_)
        variables = list(language.variables.values())
        cells = np.array([variable.table.size for variable in variables], dtype=np.float64)
        values = np.array([len(variable.values) for variable in variables])
        limits = np.minimum(MAX_OUTCOMES, MAX_BLOCK_BITS // values)
        for first in np.flatnonzero(cells * cells.max(initial=0) > limits.min(initial=MAX_OUTCOMES)):
            for second, other in enumerate(variables):
                count = language.space.count({*variables[first].scope, *other.scope})
                fits[first, second] = fits[second, first] = count <= min(limits[first], limits[second])
        return fits

    def known(self, kind: Kind) -> Mask:
        """Return the matrix of the pairs that are proved to be apart, or within."""
        return self._relations.times[kind] > 0

    def orthogonal(self) -> Mask:
        """Return the matrix of the pairs that are proved to be orthogonal."""
        return self.known(Kind.APART) & self._checkable

    def before(self) -> Mask:
        """Return the matrix of the pairs of which the first is proved to be before the second."""
        return self.known(Kind.WITHIN) & self._matrix(self._witnessed.exceeds).T & self._checkable

    def never_before(self) -> Mask:
        """Return the matrix of the pairs of which the first is proved never to be before the second."""
        never: Mask = (self.known(Kind.WITHIN).T | self._matrix(self._witnessed.exceeds)) & self._checkable
        for pair in self._never:
            never[pair] = True
        return never

    def proves(self, claim: Claim) -> bool:
        """Return whether a claim is among the facts."""
        if not _is_plain(claim):
            return False
        left, right = (self._language.positions[side[0]] for side in (claim.left, claim.right))
        if not self._checkable[left, right]:
            return False
        within, contains = (self._relations.holds(Kind.WITHIN, *p) for p in ((left, right), (right, left)))
        match claim.relation:
            case Relation.ORTHOGONAL:
                return self._relations.holds(Kind.APART, left, right)
            case Relation.NOT_ORTHOGONAL:
                return bool(self._witnessed.meets[left] >> right & 1)
            case Relation.WEAKLY_BEFORE:
                return within
            case Relation.SAME_HISTORY:
                return within and contains
            case Relation.BEFORE:
                return within and bool(self._witnessed.exceeds[right] >> left & 1)
        return contains or (left, right) in self._never or bool(self._witnessed.exceeds[left] >> right & 1)

    def proof(self, claim: Claim) -> Proof | None:
        """Return the proof of a claim, if it is among the facts."""
        if not self.proves(claim):
            return None
        left, right = (self._language.positions[side[0]] for side in (claim.left, claim.right))
        chains = self._chains
        match claim.relation:
            case Relation.ORTHOGONAL:
                return chains.restated(claim, [(Kind.APART, left, right)])
            case Relation.NOT_ORTHOGONAL:
                return chains.witnessed(claim, self._witness((left, right), ()), (left, right), ())
            case Relation.WEAKLY_BEFORE:
                return chains.restated(claim, [(Kind.WITHIN, left, right)])
            case Relation.SAME_HISTORY:
                return chains.restated(claim, [(Kind.WITHIN, left, right), (Kind.WITHIN, right, left)])
            case Relation.BEFORE:
                witness = self._witness((right,), (left,))
                return chains.witnessed(claim, witness, (right,), (left,), [(Kind.WITHIN, left, right)])
        if self._witnessed.exceeds[left] >> right & 1:
            return chains.witnessed(claim, self._witness((left,), (right,)), (left,), (right,))
        return self._never.get((left, right)) or chains.restated(claim, [(Kind.WITHIN, right, left)])

    def _witness(self, inside: tuple[int, ...], outside: tuple[int, ...]) -> WitnessFactor:
        varying, steady = (union(1 << variable for variable in side) for side in (inside, outside))
        return next(
            placed.witness
            for placed in self._witnessed.placed
            if placed.varying & varying == varying and placed.steady & steady == steady
        )

    def contradiction(self) -> Proof | None:
        """Return a proof that the rules have no model, if a witness is both in a history and not."""
        for witness, varying, steady in self._witnessed.placed:
            if clashes := members(varying & steady):
                return self._chains.witnessed(None, witness, clashes[:1], clashes[:1])
        return None


def _is_plain(claim: Claim) -> bool:
    return len(claim.left) == len(claim.right) == 1 and not claim.is_conditional
