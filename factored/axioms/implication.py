"""What follows from some statements under a choice of axioms."""

import operator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from factored.axioms.derivation import Derivation, derive
from factored.axioms.rules import AxiomNames, ThreeSets, chosen_axioms
from factored.axioms.saturation import Saturation
from factored.axioms.statements import (
    Independence,
    StatementLike,
    Statements,
    VariableOrder,
    Variables,
    read_premises,
    sets_of,
)
from factored.axioms.structure import Structure
from factored.base.claim import Claim
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.html import Displayable, Parts
from factored.base.progress import Progress, silent
from factored.base.verdict import Verdict
from factored.lattice.ground import listed_elements

__all__ = ["Implication", "closure", "implies"]


@dataclass(frozen=True)
class Implication(Displayable):
    """Whether `conclusion` follows. True in an ``if`` when it does; an unknown verdict raises there.

    Attributes
    ----------
    derivation
        The proof, if it follows.
    counter_structure
        If it does not: the least structure that holds the premises and obeys the axioms.
    unmentioned
        The conclusion's variables that no premise names. They alone refute it, and may be misspelt.
    """

    conclusion: Claim
    verdict: Verdict
    derivation: Derivation | None = None
    counter_structure: Structure | None = None
    unmentioned: tuple[Any, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return what ``factored axioms implies --json`` prints, with a counter-structure's generators."""
        found: dict[str, Any] = {"conclusion": str(self.conclusion), "verdict": self.verdict.value}
        if self.derivation is not None:
            found["derivation"] = [
                {"statement": str(step.statement), "rule": step.rule, "uses": list(step.uses)}
                for step in self.derivation.steps
            ]
        if self.counter_structure is not None:
            found["counter_structure"] = list(map(str, self.counter_structure.generators()))
        return found

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def _parts(self) -> Parts:
        if self.derivation is not None:
            return f"{self.conclusion} follows", self.derivation
        if self.counter_structure is not None:
            evidence = "this structure holds the premises, obeys the axioms and lacks it"
            remark = "".join(f" (no premise names {name!r})" for name in self.unmentioned)
            return f"{self.conclusion} does not follow{remark}; {evidence}:", self.counter_structure
        return [f"whether {self.conclusion} follows is unknown: the time limit passed"]


def closure(
    statements: Statements,
    *,
    rules: AxiomNames = "semigraphoid",
    variables: Variables | None = None,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Structure:
    """Return the least set of statements that holds `statements` and obeys some axioms.

    Each pass costs n^3 operations on integers of 2^n bits, for up to 18 variables. Without one of
    the four semigraphoid axioms it costs up to 4^n of them, for up to 10.

    Parameters
    ----------
    statements
        Claims, texts such as ``"A, B _|_ C | D"``, or tuples (left, right, given). Of a database or its
        rules, those that no axiom starts from are set aside in the result's ``left_out``.
    rules
        The axioms: any of symmetry, decomposition, weak-union, contraction, composition and intersection, and
        of the systems semigraphoid, graphoid, compositional-semigraphoid and compositional-graphoid.
    variables
        By default, those that the statements name.
    time_limit
        Seconds.

    Returns
    -------
    Structure
        A set of claims, which are built only when it is gone through.

    Raises
    ------
    InputError
        If a statement cannot be read, or names a variable that is not among `variables`.
    LimitError
        Past 18 variables, or 10 without the semigraphoid axioms.
    UndecidedError
        If the time limit passes.

    References
    ----------
    Matúš, "Ascending and descending conditional independence relations" (1992), shows that the statements
    with one variable on each side determine a semigraphoid.

    Examples
    --------
    >>> print(closure(["A _|_ B", "A _|_ C | B"]))
    5 statements on 3 variables, up to symmetry
      A ⊥ B
      A ⊥ B | C
      A ⊥ B, C
      A ⊥ C
      A ⊥ C | B
    """
    deadline = Deadline(time_limit)
    premises = read_premises(statements, deadline)
    names = VariableOrder.used_by(premises.sets, variables)
    saturation = Saturation(names, chosen_axioms(rules))
    saturation.assume(_triples(names, statements, premises.sets), deadline)
    saturation.run(deadline, progress)
    return saturation.structure(premises.left_out)


def implies(
    statements: Statements,
    conclusion: StatementLike,
    *,
    rules: AxiomNames = "semigraphoid",
    variables: Variables | None = None,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Implication:
    """Decide whether the axioms lead from `statements` to `conclusion`, and give the evidence.

    The options, the cost and the limits are those of `closure`. Past the time limit the verdict is unknown.

    Returns
    -------
    Implication
        Proved with a derivation, refuted with a structure that lacks the conclusion, or unknown.

    Raises
    ------
    InputError
        If a statement cannot be read, or the conclusion is no orthogonality of disjoint sets.

    Examples
    --------
    >>> print(implies(["X _|_ Y", "X _|_ W | Y"], "X _|_ W"))
    X ⊥ W follows
    step  statement  by
    1     X ⊥ Y      premise
    2     X ⊥ W | Y  premise
    3     X ⊥ W, Y   contraction 1, 2
    4     X ⊥ W      decomposition 3
    >>> bool(implies(["X _|_ Y | Z, W", "X _|_ Z"], "X _|_ Y"))
    False
    """
    deadline, wanted, axioms = Deadline(time_limit), Independence.of(conclusion), chosen_axioms(rules)
    with suppress(OutOfTimeError):
        premises = read_premises(statements, deadline)
        names = VariableOrder.used_by([*premises.sets, sets_of(wanted)], variables)
        triples, goal = _triples(names, statements, premises.sets), names.triple(sets_of(wanted))
        saturation = Saturation(names, axioms, record=True)
        saturation.assume(triples, deadline)
        saturation.run(deadline, progress, until=goal)
        if saturation.holds(goal):
            derivation = derive(saturation, triples, goal, [axiom.name for axiom in axioms], deadline)
            return Implication(wanted, Verdict.PROVED, derivation)
        mentioned = reduce(operator.or_, map(sum, triples), 0)
        return Implication(
            wanted,
            Verdict.REFUTED,
            counter_structure=saturation.structure(premises.left_out),
            unmentioned=tuple(listed_elements(names.named(sum(goal) & ~mentioned))),
        )
    return Implication(wanted, Verdict.UNKNOWN)


def _triples(names: VariableOrder, source: Statements, premises: list[ThreeSets]) -> list[ThreeSets]:
    """Return the premises as masks, in an order that theirs does not change."""
    triples = set(map(names.triple, premises))
    if isinstance(source, Structure) and source.symmetric:
        triples |= {(y, x, z) for x, y, z in triples}
    return sorted(triples)
