"""Derivations in the six axioms: how they are read off a saturation, and how they are replayed."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from factored.axioms.bits import singles
from factored.axioms.rules import AXIOMS, CONTRACTION, DECOMPOSITION, SYMMETRY, WEAK_UNION, Axiom, ThreeSets
from factored.axioms.saturation import Saturation
from factored.axioms.statements import is_about_disjoint_sets, sets_of
from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.base.errors import EvidenceError
from factored.base.html import Cells, Displayable, Parts

__all__ = ["Derivation", "Step", "derive"]


_PREMISE = "premise"


@dataclass(frozen=True)
class Step:
    """A statement, with the axiom that gives it (or "premise") and the indices of the steps that it uses."""

    statement: Claim
    rule: str
    uses: tuple[int, ...] = ()


@dataclass(frozen=True)
class Derivation(Displayable):
    """Steps that lead from `premises` to the last statement, by the axioms in `rules`. It prints from 1."""

    premises: tuple[Claim, ...]
    rules: tuple[str, ...]
    steps: tuple[Step, ...]

    def verify(self) -> bool:
        """Check that every step is a premise, or one use of one of the axioms on earlier steps.

        Returns
        -------
        bool
            True.

        Raises
        ------
        EvidenceError
            Naming the first step that is neither.
        """
        if not self.steps:
            raise EvidenceError("the derivation has no step")
        premises = {sets_of(claim) for claim in self.premises if claim.relation is Relation.ORTHOGONAL}
        for index, step in enumerate(self.steps):
            if fault := self._fault(step, self.steps[:index], premises):
                raise EvidenceError(f"step {index + 1}, {step.statement}, {fault}")
        return True

    def _fault(self, step: Step, earlier: Sequence[Step], premises: Set[ThreeSets]) -> str | None:
        claim = step.statement
        if claim.relation is not Relation.ORTHOGONAL or not is_about_disjoint_sets(claim):
            return "is no orthogonality of disjoint sets"
        if step.rule == _PREMISE:
            return None if sets_of(claim) in premises else "is not among the premises"
        if step.rule not in self.rules or step.rule not in AXIOMS:
            return f"is by {step.rule!r}, which is not among the axioms"
        if not step.uses or not all(0 <= use < len(earlier) for use in step.uses):
            return "must use earlier steps, and only those"
        used = [sets_of(earlier[use].statement) for use in step.uses]
        if not _is_instance(AXIOMS[step.rule], used, sets_of(claim)):
            return f"does not follow by {step.rule} from the steps that it uses"
        return None

    def _parts(self) -> Parts:
        rows = [
            [number, step.statement, f"{step.rule} {', '.join(str(use + 1) for use in step.uses)}"]
            for number, step in enumerate(self.steps, 1)
        ]
        yield Cells(["step", "statement", "by"], rows)


def _is_instance(axiom: Axiom, premises: list[ThreeSets], conclusion: ThreeSets) -> bool:
    """Read X, Y, W and Z off the first premise and the conclusion, and see whether they give just these."""
    (x, first_right, first_given), (_, last_right, last_given) = premises[0], conclusion
    w: frozenset[Any]
    if axiom is SYMMETRY:
        y, w = first_right, frozenset()
    else:  # One of the two right sides is Y, and the other is Y with W.
        y, w = first_right & last_right, first_right ^ last_right
    return bool(y) and axiom.instance(x, y, w, first_given & last_given) == (premises, conclusion)


def derive(
    saturation: Saturation,
    premises: Sequence[ThreeSets],
    goal: ThreeSets,
    rules: Iterable[str],
    deadline: Deadline,
) -> Derivation:
    """Return a derivation of `goal`, which a recording saturation has reached from `premises`."""
    established = _Established(saturation, premises)
    established.work_back_from(goal, deadline)
    numbers = established.in_order_of_use(goal)
    statement = saturation.names.statement
    steps = [
        Step(statement(triple), established.rule(triple), tuple(numbers[u] for u in established.uses(triple)))
        for triple in numbers
    ]
    return Derivation(tuple(map(statement, premises)), tuple(rules), tuple(steps))


class _Use(NamedTuple):
    """An axiom on four sets of variables."""

    axiom: Axiom
    x: int
    y: int
    w: int
    z: int

    def instance(self) -> tuple[list[ThreeSets], ThreeSets]:
        return self.axiom.instance(self.x, self.y, self.w, self.z)


class _Established:
    """Statements, each with the use of an axiom that gives it. A premise has none.

    Under the semigraphoid axioms a saturation keeps only elementary statements, and logs only the axioms that
    merge two of them. So two kinds of step are filled in here: the contractions that build a wide statement
    from narrower ones, and the symmetries, decompositions and weak unions that weaken one.
    """

    def __init__(self, saturation: Saturation, premises: Sequence[ThreeSets]) -> None:
        self._saturation = saturation
        self._reasons: dict[ThreeSets, _Use | None] = dict.fromkeys(sorted(premises))

    def rule(self, triple: ThreeSets) -> str:
        reason = self._reasons[triple]
        return reason.axiom.name if reason else _PREMISE

    def uses(self, triple: ThreeSets) -> list[ThreeSets]:
        reason = self._reasons[triple]
        return reason.instance()[0] if reason else []

    def work_back_from(self, goal: ThreeSets, deadline: Deadline) -> None:
        """Establish `goal` and all that it needs. A long derivation would overflow Python's own stack."""
        pending = [goal]
        while pending:
            deadline.check()
            wanted = pending[-1]
            if wanted in self._reasons:
                pending.pop()
            elif stronger := self._stronger_than(wanted):
                self._weaken(stronger, wanted)
            else:
                use = self._last_use(wanted)
                missing = [premise for premise in use.instance()[0] if premise not in self._reasons]
                if missing:
                    pending.append(missing[0])
                else:
                    self._apply(use)

    def in_order_of_use(self, goal: ThreeSets) -> dict[ThreeSets, int]:
        """Number `goal` and the statements that it rests on, each after those that it uses."""
        numbers: dict[ThreeSets, int] = {}
        pending = [goal]
        while pending:
            if unnumbered := [used for used in self.uses(pending[-1]) if used not in numbers]:
                pending += reversed(unnumbered)
            else:
                numbers.setdefault(pending.pop(), len(numbers))
        return numbers

    def _apply(self, use: _Use) -> ThreeSets:
        _, conclusion = use.instance()
        self._reasons.setdefault(conclusion, use)
        return conclusion

    def _last_use(self, goal: ThreeSets) -> _Use:
        """Return a use of an axiom whose conclusion is `goal`, or can be weakened to it."""
        x, y, z = goal
        is_wide = (x | y).bit_count() > 2
        if self._saturation.elementary and is_wide:
            return min(_contractions_to(goal), key=self._effort)
        rows = [(x, y), (y, x)] if self._saturation.elementary else [(x, y)]
        firings = (firing for row in rows for firing in self._saturation.log[row])
        firing = next(firing for firing in firings if firing.added >> z & 1)
        return _Use(firing.axiom, firing.x, firing.y, firing.w, z ^ firing.extra)

    def _effort(self, contraction: _Use) -> tuple[bool, int]:
        """Rank a contraction. The saturation stopped early, so only some splits are within reach."""
        premises, _ = contraction.instance()
        is_out_of_reach = not all(map(self._saturation.holds, premises))
        still_to_derive = sum(self._stronger_than(premise) is None for premise in premises)
        return is_out_of_reach, still_to_derive

    def _stronger_than(self, goal: ThreeSets) -> ThreeSets | None:
        if not self._saturation.elementary:
            return None  # Then the log has the weakening steps too, of those axioms that are allowed.
        return next((known for known in self._reasons if _weakens_to(known, goal)), None)

    def _weaken(self, current: ThreeSets, goal: ThreeSets) -> None:
        """Trim the right side to one of the goal's, swap the sides, and so on until the goal is reached."""
        goal_left, goal_right, goal_given = goal
        while current != goal:
            x, y, z = current
            kept = goal_left if y & goal_left else goal_right
            dropped, to_be_given = y & ~kept & ~goal_given, y & goal_given
            if dropped:
                use = _Use(DECOMPOSITION, x, y ^ dropped, dropped, z)
            elif to_be_given:
                use = _Use(WEAK_UNION, x, kept, to_be_given, z)
            else:
                use = _Use(SYMMETRY, x, y, 0, z)
            current = self._apply(use)


def _contractions_to(goal: ThreeSets) -> Iterator[_Use]:
    """Yield the contractions that give `goal`, or its mirror image, by adding one variable to a side."""
    left, right, z = goal
    for x, side in (left, right), (right, left):
        for single in singles(side):
            if rest := side ^ single:
                yield _Use(CONTRACTION, x, single, rest, z)
                yield _Use(CONTRACTION, x, rest, single, z)


def _weakens_to(known: ThreeSets, goal: ThreeSets) -> bool:
    """Return whether symmetry, decomposition and weak union take one statement to another."""
    (left, right, given), (x, y, z) = known, goal
    keeps_the_given = _within(given, z)
    adds_only_from_the_sides = _within(z, left | right | given)
    sides_fit = (_within(x, left) and _within(y, right)) or (_within(x, right) and _within(y, left))
    return keeps_the_given and adds_only_from_the_sides and sides_fit


def _within(part: int, whole: int) -> bool:
    return not part & ~whole
