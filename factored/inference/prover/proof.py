"""Proofs: a claim, the premises that it rests on, and the argument from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from factored.base.claim import Claim
from factored.databases.listed_claim import ListedClaim
from factored.databases.window import Window
from factored.inference.prover.theory import Theory

__all__ = ["Chain", "ChainTerm", "Difference", "Link", "Proof", "RuleProof", "WindowArgument", "WindowProof"]


class Difference(NamedTuple):
    """The variable ``name - factor * source``, modulo their common number of values."""

    name: str
    factor: int
    source: str


ChainTerm: TypeAlias = str | Difference
"""A variable whose unconditional history a chain speaks of."""


class Link(NamedTuple):
    """That the factor at hand is in a term's history, or is not.

    Attributes
    ----------
    since
        The terms, placed earlier in the chain, from which that follows.
    premise
        The orthogonality or order that gives it. Without one, the term is a function of those terms.
    """

    term: ChainTerm
    varies: bool
    since: tuple[ChainTerm, ...]
    premise: Claim | None = None


@dataclass(frozen=True)
class Chain:
    """Deductions about one factor, which is in the histories of `inside` and not in those of `outside`.

    Attributes
    ----------
    witness
        The premise that says there is such a factor. Without one, the factor is only supposed.
    shows
        With a witness: the names whose histories the factor is found to be in, and not to be in. If this is
        None, the last link contradicts an earlier one, or what was supposed.
    """

    inside: tuple[str, ...]
    outside: tuple[str, ...]
    links: tuple[Link, ...]
    witness: Claim | None = None
    shows: tuple[tuple[str, ...], tuple[str, ...]] | None = None


@dataclass(frozen=True)
class WindowArgument:
    """A theory on a window, in which a claim follows from some premises."""

    window: Window
    theory: Theory
    premises: tuple[ListedClaim, ...]


class Proof:
    """That a claim holds in every model of some rules; or, if `claim` is None, that they have no model.

    Most proofs are never looked at, so a subclass may work out its argument only on request.
    """

    is_lemma = True

    def __init__(self, claim: Claim | None) -> None:
        self.claim = claim

    @property
    def argument(self) -> WindowArgument | Chain | None:
        """The last part of the proof. None if the claim is a rule, or only restates its premises."""
        return None

    @property
    def premises(self) -> Sequence["Proof"]:
        """The rules and lemmas that the argument cites."""
        return ()

    @cached_property
    def rules(self) -> tuple[Claim, ...]:
        """The rules of the database on which it all rests."""
        return tuple(dict.fromkeys(proof.rule for proof in self.parts(set()) if isinstance(proof, RuleProof)))

    def parts(self, seen: set["Proof"]) -> Iterator["Proof"]:
        """Yield each proof inside this one after its premises, and this one last, but none in `seen`."""
        pending: list[tuple[Proof, bool]] = [(self, False)]
        while pending:
            proof, is_ready = pending.pop()
            if is_ready:
                yield proof
            elif proof not in seen:
                seen.add(proof)
                pending.append((proof, True))
                pending += [(premise, False) for premise in reversed(proof.premises)]


class RuleProof(Proof):
    """A rule of the database, as its own proof."""

    is_lemma = False

    def __init__(self, rule: Claim) -> None:
        super().__init__(rule)
        self.rule = rule


class WindowProof(Proof):
    """A proof that the prover found on one window."""

    def __init__(self, claim: Claim | None, argument: WindowArgument, premises: Sequence[Proof]) -> None:
        super().__init__(claim)
        self._argument, self._premises = argument, premises

    @property
    def argument(self) -> WindowArgument:
        return self._argument

    @property
    def premises(self) -> Sequence[Proof]:
        return self._premises
