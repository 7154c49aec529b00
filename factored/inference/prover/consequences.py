"""Proofs of one short step, whose instances of the laws are known without a search."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property

from factored.base.claim import Claim
from factored.base.deadline import Deadline
from factored.databases.events import Split, split_of
from factored.databases.language import Language
from factored.databases.listed_claim import ListedClaim
from factored.databases.window import Window
from factored.inference.prover.laws import Laws
from factored.inference.prover.proof import Proof, WindowArgument
from factored.inference.prover.theory import Theory

__all__ = ["Consequence", "Justification"]


class Justification(StrEnum):
    """Why a consequence follows."""

    DECOMPOSITION = "decomposition"
    """Parts of orthogonal sides are orthogonal, in each event that is given."""
    COMPOSITION = "composition"
    """Sides are orthogonal if each two of their parts are."""
    WEAK_UNION = "weak union"
    """From P ⊥ W | C and P ⊥ Q | C to P ⊥ Q | C, W."""
    CONTRACTION = "contraction"
    """From P ⊥ W | C and P ⊥ Q | C, W to P ⊥ Q | C."""
    VARIATION = "variation"
    """A side that is not orthogonal to something is not constant."""
    DENIAL = "denial"
    """One premise denies the other."""


class Consequence(Proof):
    """A claim, or a contradiction, that follows at once from some premises.

    Parameters
    ----------
    names
        For weak union and contraction: P, Q and W.
    """

    def __init__(
        self,
        language: Language,
        claim: Claim | None,
        justification: Justification,
        premises: Sequence[Proof],
        names: Sequence[str] = (),
    ) -> None:
        super().__init__(claim)
        self.justification = justification
        self._language, self._premises, self._names = language, premises, names

    @property
    def premises(self) -> Sequence[Proof]:
        return self._premises

    @cached_property
    def argument(self) -> WindowArgument:
        claims = [proof.claim for proof in (*self._premises, self) if proof.claim]
        window = self._language.window(self._language.scope(name for claim in claims for name in claim.names))
        listed, laws = list(map(window.listed, claims)), Laws(Theory(Deadline()), window.everything)
        premises, goal = listed[: len(self._premises)], listed[-1]
        for premise in premises:
            laws.rule(premise)
        laws.theory.clauses_of(goal)
        if self.justification is Justification.VARIATION:
            _tell_apart(laws, goal.left.blocks, premises[0].events)
        elif self.justification in (Justification.DECOMPOSITION, Justification.COMPOSITION):
            _go_by_parts(laws, window, goal, premises)
        elif self.justification is not Justification.DENIAL:
            shared, other, moved = (window.operand((name,)).blocks for name in self._names)
            for event in premises[0].events:
                _move_across(laws, *(split_of(blocks, event) for blocks in (shared, other, moved)))
        return WindowArgument(window, laws.theory, tuple(premises))


def _go_by_parts(laws: Laws, window: Window, goal: ListedClaim, premises: Sequence[ListedClaim]) -> None:
    """The history of a side is the union of those of its parts."""
    for event in goal.events:
        ties = []
        for claim in (goal, *premises):
            left, right = (split_of(side.blocks, event) for side in (claim.left, claim.right))
            ties.append(laws.theory.tied(left, right))
            for side, whole in ((claim.left, left), (claim.right, right)):
                laws.refinement(
                    whole, [split_of(window.blocks(position), event) for position in side.positions]
                )
        laws.theory.state([-ties[0], *ties[1:]], "discharge", ties[0])


def _move_across(laws: Laws, shared: Split, other: Split, moved: Split) -> None:
    """If `shared` is orthogonal to `moved`, it is so to `other` just if it is in each block of that."""
    theory = laws.theory
    if min(map(len, (shared, other, moved))) < 2:
        return
    laws.invariance(shared, moved)
    laws.invariance(other, moved)
    doubt, overall = theory.tied(shared, moved), theory.tied(shared, other)
    inside = [theory.tied(split_of(shared, block), split_of(other, block)) for block in moved]
    for block, tied in zip(moved, inside, strict=True):
        theory.state([-theory.varies(split_of(other, block)), theory.occurs(block)], "closure")
        theory.state([-tied, doubt, overall], "discharge", tied)
    theory.state([-overall, doubt, *inside], "discharge", overall)


def _tell_apart(laws: Laws, blocks: Split, events: Split) -> None:
    """If a variable varies inside an event, then one of its blocks occurs and so does the rest."""
    theory = laws.theory
    laws.separation(blocks)
    for event in events:
        met = [block for block in blocks if block & event]
        for block in met:
            theory.state([-theory.occurs(event & ~block), theory.occurs(laws.everything ^ block)], "cover")
        theory.state([-theory.occurs(event & ~met[0]), *map(theory.occurs, met[1:])], "cover")
