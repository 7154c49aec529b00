"""What a rule about several variables, or with a condition, says of single ones outright."""

from collections.abc import Sequence
from functools import cached_property

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.databases.events import Split
from factored.databases.language import Language
from factored.databases.listed_claim import ListedClaim
from factored.inference.prover.laws import Laws
from factored.inference.prover.proof import Proof, WindowArgument
from factored.inference.prover.theory import Theory

__all__ = ["Consequence"]


class Consequence(Proof):
    """That parts of orthogonal sides are orthogonal, or that one which is not orthogonal varies."""

    def __init__(self, language: Language, claim: Claim, premise: Proof) -> None:
        super().__init__(claim)
        self._language, self._premise = language, premise

    @property
    def premises(self) -> Sequence[Proof]:
        return (self._premise,)

    @cached_property
    def argument(self) -> WindowArgument:
        assert self.claim is not None and self._premise.claim is not None
        window = self._language.window(self._language.scope_of(self._premise.claim))
        claim, premise = window.listed(self.claim), window.listed(self._premise.claim)
        laws = Laws(Theory(Deadline()), window.everything)
        laws.rule(premise)
        laws.theory.clauses_of(claim)
        if claim.relation is Relation.ORTHOGONAL:
            _decompose(laws, claim, premise)
        else:
            _tell_apart(laws, claim.left.blocks, premise.events)
        return WindowArgument(window, laws.theory, (premise,))


def _decompose(laws: Laws, part: ListedClaim, whole: ListedClaim) -> None:
    """A factor in the histories of both parts would be in those of both sides."""
    laws.function(part.left.blocks, whole.left.blocks)
    laws.function(part.right.blocks, whole.right.blocks)
    parts, sides = (laws.theory.tied(claim.left.blocks, claim.right.blocks) for claim in (part, whole))
    laws.theory.state([-parts, sides], "discharge", parts)


def _tell_apart(laws: Laws, blocks: Split, events: Split) -> None:
    """If a variable varies inside an event, then one of its blocks occurs and so does the rest."""
    theory = laws.theory
    laws.separation(blocks)
    for event in events:
        met = [block for block in blocks if block & event]
        for block in met:
            theory.state([-theory.occurs(event & ~block), theory.occurs(laws.everything ^ block)], "cover")
        theory.state([-theory.occurs(event & ~met[0]), *map(theory.occurs, met[1:])], "cover")
