"""The atoms and steps of an argument on a window, as phrases in the database's own names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from factored.base.claim import Relation
from factored.base.statement import quoted
from factored.databases.events import Split, split_of
from factored.databases.listed_claim import ListedClaim
from factored.inference.evidence.arguments.deduction import Deduction
from factored.inference.evidence.arguments.phrases import beyond, conjunction, listing, places, within
from factored.inference.evidence.naming import Namer
from factored.inference.prover.proof import WindowArgument
from factored.inference.prover.theory import TheoryStep
from factored.lattice.bitsets import union

__all__ = ["Wording"]

_SELF_EVIDENT = {"cover", "spread", "witness", "separation", "rule", "lemma"}
_INCLUSIONS = {"diagonal", "edge", "corner"}


class Wording:
    """Puts literals and deductions into words. The factor at hand is called b.

    The sides of the claim and of the premises are named as they are written there.
    """

    def __init__(self, argument: WindowArgument, claim: ListedClaim | None) -> None:
        self._theory, self._window = argument.theory, argument.window
        mentioned = [*filter(None, [claim]), *argument.premises]
        worded = [each for each in mentioned if each.claim.relation is not Relation.OCCURS]
        favourites = tuple(p for each in worded for p in each.left.positions + each.right.positions)
        self._names = Namer(self._window, favourites)
        self._outcomes = {
            self.outcome_of(each): each.text.removesuffix(" occurs")
            for each in mentioned
            if each not in worded
        }
        self._written: dict[Split, str] = {}
        self._sides: dict[int, dict[Split, str]] = {}
        self._used_names: dict[Split, dict[str, None]] = defaultdict(dict)
        for each in worded:
            self._read_sides(each)

    def _read_sides(self, listed: ListedClaim) -> None:
        written = _joint(listed.claim.left), _joint(listed.claim.right)
        for clause, overlaps in zip(self._theory.clauses_of(listed), listed.clauses, strict=True):
            for literal, overlap in zip(clause, overlaps, strict=True):
                splits = (split_of(side.blocks, overlap.event) for side in (listed.left, listed.right))
                sides = dict(zip(splits, written, strict=True))
                self._sides.setdefault(abs(literal), sides)
                self._written = sides | self._written

    def outcome_of(self, rule: ListedClaim) -> int:
        """Return the event of the one outcome that a rule says occurs."""
        (position,) = rule.left.positions
        return 1 << position - len(self._window.names)

    def is_event(self, literal: int) -> bool:
        """Return whether a literal says that an event occurs, or that it does not."""
        return isinstance(self._theory.meanings[abs(literal)], int)

    def is_local(self, literal: int) -> bool:
        """Return whether a literal says that b is in a history, or that it is not."""
        return abs(literal) in self._theory.local

    def fact(self, literal: int) -> str:
        """Return what a literal says."""
        holds = literal > 0
        if self.is_event(literal):
            return self.occurrences([literal])
        if self.is_local(literal):
            return f"b {'∈' if holds else '∉'} {self._history(self._split(literal))}"
        pattern, sides = self._theory.meanings[abs(literal)], self._sides.get(abs(literal), {})
        first, second = self._split(pattern[0]), self._split(pattern[-1])
        if pattern[0] < 0:
            inner, outer = (self._history(split, sides.get(split)) for split in (second, first))
            return beyond(inner, outer) if holds else within(inner, outer)
        if first == second:
            return f"{self._history(first, sides.get(first))} is {'not empty' if holds else 'empty'}"
        if union(first) != union(second):
            return f"{self._history(first)} {'meets' if holds else 'does not meet'} {self._history(second)}"
        left, right = (self._variable(split, sides.get(split)) for split in sides or (first, second))
        return f"{left} {'not ⊥' if holds else '⊥'} {right}{self._names.given(first)}"

    def facts(self, literals: Sequence[int]) -> list[str]:
        """Return what some literals say: of orthogonality and order, then of events, then of b."""
        events, local = list(filter(self.is_event, literals)), list(filter(self.is_local, literals))
        said = [self.fact(literal) for literal in literals if literal not in events + local]
        if events:
            said.append(self.occurrences(events))
        if local:
            said.append(f"b is {self.places(local)}")
        return said

    def occurrences(self, literals: Sequence[int]) -> str:
        """Return that some events occur and others do not."""
        said = []
        for sign, one, several in ((1, "occurs", "occur"), (-1, "does not occur", "do not occur")):
            if events := sorted({self._event(literal) for literal in literals if literal * sign > 0}):
                said.append(f"{listing(events)} {several if events[1:] else one}")
        return " and ".join(said)

    def places(self, literals: Sequence[int]) -> str:
        """Return the histories that b is in, and those that it is not in."""
        return places(self._histories(literals, 1), self._histories(literals, -1))

    def inclusion(self, clause: Sequence[int]) -> str:
        """Return what a clause says of every factor: that the meet of some histories lies within others."""
        inner, outer = " ∩ ".join(self._histories(clause, -1)), " ∪ ".join(self._histories(clause, 1))
        return within(inner, outer) if outer else f"{inner} is empty"

    def forget_names(self) -> None:
        """Let `notes` pass over what has been said so far."""
        self._used_names.clear()

    def notes(self) -> Iterator[str]:
        """Yield a sentence for the names that have stood for one and the same partition."""
        events: dict[str, list[int]] = defaultdict(list)
        for split, names in self._used_names.items():
            if len(names) > 1:
                events[listing(sorted(names))].append(union(split))
        for names_listed, where in events.items():
            condition = f" where {listing(sorted(map(self._names.event, where)), 'and where')}"
            is_always = self._window.everything in where
            yield f"Note that {names_listed} determine each other{'' if is_always else condition}."

    def reason(self, deductions: Sequence[Deduction]) -> str:
        """Return why some deductions by one law hold, to follow them in a sentence."""
        concluded, step = deductions[0]
        premises = list(dict.fromkeys(premise for each in deductions for premise in each.premises))
        local = list(filter(self.is_local, premises))
        conditions = [premise for premise in premises if premise not in local]
        if step.law == "closure":
            return self._closure(step, concluded, conditions)
        if step.law in _INCLUSIONS:
            return self._by_inclusion(step, concluded, conditions)
        if step.law == "complement":
            return self._complement(step, concluded, conditions)
        if step.law == "lemma" and self.is_local(concluded):
            return f", since {self.inclusion(step.clause)}{self._as(conditions)}"
        if step.law == "witness" and self.is_local(concluded):
            return f", since {self.fact(conditions[0])}"
        if step.law == "invariance" and self.is_local(concluded):
            equality = self._equality(step, concluded, local)
            return f", since {equality} by the invariance law, as {conjunction(self.facts(conditions))}"
        facts = self.facts(premises)
        if step.law == "support" and sum(map(self.is_event, step.clause)) == 2:
            facts.append("the two events exclude each other")
        if step.law == "rule":
            facts.insert(0, step.arguments[0].text)
        law = "" if step.law in _SELF_EVIDENT else f", by the {step.law} law"
        return f"{law}, since {conjunction(facts)}" if facts else law

    def is_conditional_inclusion(self, step: TheoryStep) -> bool:
        """Return whether a step says that one history lies within others, under some conditions."""
        histories = len(list(filter(self.is_local, step.clause)))
        has_conditions = histories < len(step.clause)
        return step.law in {*_INCLUSIONS, "closure"} and histories > 1 and has_conditions

    def _by_inclusion(self, step: TheoryStep, concluded: int, conditions: Sequence[int]) -> str:
        otherwise = "" if self.is_local(concluded) else "otherwise "
        return f", since {otherwise}{self.inclusion(step.clause)} by the {step.law} law{self._as(conditions)}"

    def _as(self, conditions: Sequence[int]) -> str:
        return f", as {conjunction(self.facts(conditions))}" if conditions else ""

    def _closure(self, step: TheoryStep, concluded: int, conditions: Sequence[int]) -> str:
        """Return an instance of the closure law as a dependence of variables, or else of histories."""
        (target,) = (self._split(x) for x in step.clause if x < 0 and self.is_local(x))
        parts = [self._split(x) for x in step.clause if x > 0 and self.is_local(x)]
        if not parts and self.is_event(concluded) and concluded > 0 and not conditions:
            return f", since {self._history(target)} is not empty"
        if any(union(part) != union(target) for part in parts):
            return self._by_inclusion(step, concluded, conditions)
        kind = f"a function of {listing(map(self._variable, parts))}" if parts else "constant"
        where = self._names.given(target).replace(" | ", " where ", 1)
        otherwise, verb = ("", "is") if self.is_local(concluded) else ("otherwise ", "would be")
        return f", since {otherwise}{self._variable(target)} {verb} {kind}{where}{self._as(conditions)}"

    def _complement(self, step: TheoryStep, concluded: int, conditions: Sequence[int]) -> str:
        own, *others = map(self._history, step.arguments)
        all_or_none = f"{listing(others, 'or')} holds all of {own} or none of it by the complement law"
        facts = conjunction(self.facts(conditions))
        is_condition_what_fails = concluded > 0
        if is_condition_what_fails:
            return f", since otherwise {all_or_none}, whereas {facts}"
        return f", since {all_or_none}, and {facts}"

    def _equality(self, step: TheoryStep, concluded: int, local: Sequence[int]) -> str:
        """Return an instance of the invariance law, through the variable that it speaks of."""
        whole = step.arguments[0]
        parts = [split for split in map(self._split, (concluded, *local)) if split != whole]
        if not parts:
            return f"{self._history(whole)} is empty"
        middle = f"h({self._variable(whole)}{self._names.given(parts[0])})"
        return " = ".join(dict.fromkeys([self._history(whole), middle, self._history(parts[0])]))

    def _split(self, literal: int) -> Split:
        split: Split = self._theory.meanings[abs(literal)]
        return split

    def _variable(self, split: Split, written: str | None = None) -> str:
        name = written or self._written.get(split) or self._names.variable(split)
        self._used_names[split][name] = None
        return name

    def _history(self, split: Split, written: str | None = None) -> str:
        name = self._variable(split, written)
        return f"h({name[1:-1] if name.startswith('(') else name}{self._names.given(split)})"

    def _histories(self, literals: Sequence[int], sign: int) -> list[str]:
        return [self._history(self._split(x)) for x in literals if x * sign > 0 and self.is_local(x)]

    def _event(self, literal: int) -> str:
        text = self._names.event(event := self._theory.meanings[abs(literal)])
        if " " not in text:
            return text
        return self._outcomes.get(event, text if _is_one_bracket(text) else f"({text})")


def _joint(names: Sequence[str]) -> str:
    written = ", ".join(map(quoted, names))
    return f"({written})" if names[1:] else written


def _is_one_bracket(text: str) -> bool:
    return text.startswith("(") and ")" not in text[:-1]
