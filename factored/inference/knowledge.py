"""What is known so far about a list of claims."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from factored.databases.claim import Claim
from factored.databases.language import Language
from factored.databases.model import GridModel
from factored.inference.prover.theory import Theory

__all__ = ["Knowledge", "Proof", "Work"]

Work: TypeAlias = Iterator[int]
"""A job that pauses often, and yields what it has just spent, in conflicts or their equal in time."""


@dataclass(frozen=True)
class Proof:
    """A theory in which a claim follows from some rules."""

    theory: Theory
    rules: tuple[Claim, ...]


class Knowledge:
    """The state that the search and the prover share.

    Attributes
    ----------
    open
        The claims not yet decided, in order.
    refuted
        For each refuted claim, the position of its countermodel in `models`.
    contradiction
        A proof that the rules have no model.
    """

    def __init__(
        self, language: Language, rules: Iterable[Claim], claims: Iterable[Claim], *, needs_model: bool = True
    ) -> None:
        self._needs_model = needs_model
        self.language = language
        self.rules = tuple(rules)
        self.open = dict.fromkeys(claims)
        self.models: list[GridModel] = []
        self.refuted: dict[Claim, int] = {}
        self.proved: dict[Claim, Proof] = {}
        self.contradiction: Proof | None = None

    @property
    def consistent(self) -> bool | None:
        """Whether the rules have a model, or None if that is not known."""
        return True if self.models else False if self.contradiction else None

    @property
    def settled(self) -> bool:
        """Whether nothing is left to do."""
        return bool(self.contradiction or (not self.open and (self.models or not self._needs_model)))

    def record_model(self, model: GridModel) -> None:
        """Keep a model of the rules, if it is the first or refutes something."""
        refuted = [claim for claim in self.open if not model.satisfies(claim)]
        if refuted or not self.models:
            self.models.append(model)
        for claim in refuted:
            del self.open[claim]
            self.refuted[claim] = len(self.models) - 1

    def record_proof(self, claim: Claim, proof: Proof) -> None:
        """Keep the proof of an open claim."""
        del self.open[claim]
        self.proved[claim] = proof
