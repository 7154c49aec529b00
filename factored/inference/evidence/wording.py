"""The atoms and steps of a proof, as phrases in the database's own names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from factored.base.claim import Claim, Relation
from factored.base.statement import quoted
from factored.databases.events import Split, split_of, union
from factored.databases.listed_claim import ListedClaim, Operand
from factored.inference.evidence.naming import Namer
from factored.inference.prover.proof import WindowArgument
from factored.inference.prover.theory import Step

__all__ = ["Wording", "cited", "listing"]

_SELF_EVIDENT = {"cover", "spread", "witness", "separation"}
_INCLUSIONS = {"diagonal", "edge", "corner"}


def listing(items: Iterable[str], word: str = "and") -> str:
    """Return one or more items as in "a, b and c", each once."""
    *first, last = dict.fromkeys(items)
    return f"{', '.join(first)} {word} {last}" if first else last


def cited(label: str) -> str:
    """Return the rule or the lemma with a label, as in "rule (2)"."""
    return f"{'rule' if label.isdigit() else 'lemma'} ({label})"


class Wording:
    """Puts one proof into words. The arbitrary factor is called b.

    Attributes
    ----------
    sources
        For the literals that a rule states outright, the number of the rule.
    """

    def __init__(
        self, argument: WindowArgument, claim: ListedClaim | None, labels: Mapping[Claim, str]
    ) -> None:
        window, self._theory, self._labels = argument.window, argument.theory, labels
        self._window = window
        mentioned = [*([claim] if claim else []), *argument.premises]
        favourites = tuple(p for c in mentioned for p in c.left.positions + c.right.positions)
        self._names = Namer(window, favourites)
        self.sources: dict[int, str] = {}
        self._aliases: dict[tuple[str, ...], dict[int, None]] = {}
        self._stated_by: dict[int, tuple[ListedClaim, int]] = {}
        for statement in mentioned:
            for clause, overlaps in zip(self._theory.clauses_of(statement), statement.clauses, strict=True):
                if statement.relation in {Relation.ORTHOGONAL, Relation.NOT_ORTHOGONAL}:
                    for literal, overlap in zip(clause, overlaps, strict=True):
                        self._stated_by.setdefault(abs(literal), (statement, overlap.event))
                if len(clause) == 1 and statement in argument.premises:
                    self.sources.setdefault(clause[0], self.number(statement))

    def number(self, premise: ListedClaim) -> str:
        """Return the label under which a rule or a lemma is listed."""
        return self._labels[premise.claim]

    def is_event(self, literal: int) -> bool:
        """Return whether a literal says that an event occurs, or that it does not."""
        return isinstance(self._theory.meanings[abs(literal)], int)

    def is_local(self, literal: int) -> bool:
        """Return whether a literal says that b is in a history, or that it is not."""
        return abs(literal) in self._theory.local

    def fact(self, literal: int) -> str:
        """Return what a literal says."""
        meanings, holds = self._theory.meanings, literal > 0
        if self.is_event(literal):
            return self.occurrences([literal])
        if self.is_local(literal):
            return f"b {'∈' if holds else '∉'} {self._history(literal)}"
        first, second = meanings[abs(literal)][0], meanings[abs(literal)][-1]
        stated = self._stated_by.get(abs(literal))
        sides = [self._side(side, stated[1]) for side in (stated[0].left, stated[0].right)] if stated else []
        if first == second:
            return f"{self._history(first)} is {'not ' * holds}empty"
        if first < 0:
            return f"{self._history(second)} {'⊈' if holds else '⊆'} {self._history(first)}"
        rows, columns = meanings[first], meanings[second]
        if union(rows) != union(columns):
            return f"{self._history(first)} {'meets' if holds else 'does not meet'} {self._history(second)}"
        left, right = sides or map(self._names.variable, (rows, columns))
        return f"{left} {'not ⊥' if holds else '⊥'} {right}{self._names.given(rows)}"

    def occurrences(self, literals: Sequence[int]) -> str:
        """Return that some events occur and others do not."""
        return " and ".join(self._occurrences(literals))

    def _occurrences(self, literals: Sequence[int]) -> Iterator[str]:
        for sign, one, several in ((1, "occurs", "occur"), (-1, "does not occur", "do not occur")):
            if events := sorted({self._event(x) for x in literals if x * sign > 0}):
                yield f"{listing(events)} {several if events[1:] else one}"

    def notes(self) -> Iterator[str]:
        """Yield a sentence for each side of a rule, cited so far, whose history goes by another name."""
        for pair, events in self._aliases.items():
            where = f" where {listing(sorted(map(self._names.event, events)), 'and where')}"
            always = self._window.everything in events
            yield f"Note that {listing(pair)} determine each other{'' if always else where}."

    def places(self, literals: Sequence[int]) -> str:
        """Return the histories that b is in, and those that it is not in."""
        inside = [self._history(literal) for literal in literals if literal > 0]
        outside = [self._history(literal) for literal in literals if literal < 0]
        parts = [f"in {listing(inside)}"] if inside else []
        return " and ".join(parts + ([f"not in {listing(outside, 'or')}"] if outside else []))

    def cited(self, literal: int) -> str:
        """Return a fact, with the number of the rule that states it."""
        return self.fact(literal) + (f" ({self.sources[literal]})" if literal in self.sources else "")

    def origin(self, literal: int) -> str:
        """Return the rule that states a fact which is not spelled out, to end a sentence; or nothing."""
        self.fact(literal)  # The reader will look the rule up, and needs the notes on its names.
        return f", by {cited(self.sources[literal])}" if literal in self.sources else ""

    def reason(self, step: Step, concluded: int) -> str:
        """Return why a step gives one of its literals, to follow that literal in a sentence."""
        if step.law == "closure":
            return self._closure(step, concluded)
        premises = [-literal for literal in step.clause if literal != concluded]
        local, events = list(filter(self.is_local, premises)), list(filter(self.is_event, premises))
        facts = [self.cited(premise) for premise in premises if premise not in local + events]
        if step.law == "witness" and self.is_local(concluded):
            return f", since {facts[0]}"
        if step.law == "invariance" and self.is_local(concluded) and local and facts:
            return f", since {facts[0]} gives {self._equality(step, concluded, local[0])}"
        facts += self._occurrences(events)
        if step.law in _INCLUSIONS:
            conditions = f", as {listing(facts)}" if facts else ""
            otherwise = "otherwise " * (not self.is_local(concluded))
            return f", since {otherwise}{self._inclusion(step)}{conditions}"
        if step.law == "complement":
            own, *others = map(self._names.history, step.arguments)
            all_or_none = f"{listing(others, 'or')} holds all of {own} or none of it"
            if concluded > 0:  # The law's condition is what fails.
                return f", since otherwise {all_or_none} by the complement law, whereas {listing(facts)}"
            return f", since {all_or_none} by the complement law, and {listing(facts)}"
        if step.law == "support" and sum(map(self.is_event, step.clause)) == 2:
            facts.append("no outcome is in both" if len(events) == 2 else "no outcome is in both events")
        facts += [f"b is {self.places(local)}"] if local else []
        law = cited(self.number(step.arguments[0])) if step.law == "rule" else f"the {step.law} law"
        return ("" if step.law in _SELF_EVIDENT else f", by {law}") + (
            f", since {listing(facts)}" if facts else ""
        )

    def support(self, deductions: Sequence[tuple[int, Step]]) -> str:
        """Return that some cells of one orthogonal table occur, and why."""
        (tied,) = (x for x in deductions[0][1].clause if not self.is_event(x))
        sides = [-x for _, step in deductions for x in step.clause if x < 0]
        cells = self.occurrences([cell for cell, _ in deductions])
        return f"{cells}, by the support law, since {self.cited(-tied)} and {self.occurrences(sides)}"

    def _equality(self, step: Step, *literals: int) -> str:
        """Return an instance of the invariance law, through the variable that it speaks of."""
        whole = step.arguments[0]
        (part,) = (split for x in literals if (split := self._theory.meanings[abs(x)]) != whole)
        middle = f"h({self._names.variable(whole)}{self._names.given(part)})"
        return " = ".join(dict.fromkeys([self._names.history(whole), middle, self._names.history(part)]))

    def _inclusion(self, step: Step) -> str:
        """Return what a law says of histories: that one lies within some others."""
        (target,) = (self._history(x) for x in step.clause if x < 0 and self.is_local(x))
        parts = [self._history(x) for x in step.clause if x > 0 and self.is_local(x)]
        return f"{target} {'⊆ ' + ' ∪ '.join(parts) if parts else 'is empty'} by the {step.law} law"

    def _closure(self, step: Step, concluded: int) -> str:
        """Return an instance of the closure law as a dependence of variables, or else of histories."""
        meanings, names = self._theory.meanings, self._names
        (target,) = (meanings[-x] for x in step.clause if x < 0 and self.is_local(x))
        parts: list[Split] = [meanings[x] for x in step.clause if x > 0 and self.is_local(x)]
        events = [-x for x in step.clause if x != concluded and self.is_event(x)]
        if not parts and self.is_event(concluded):
            return f", since {names.history(target)} is not empty"
        if not parts:
            text = f"{names.history(target)} is empty"
        elif all(union(part) == union(target) for part in parts):
            where = names.given(target).replace(" | ", " where ", 1)
            text = f"{names.variable(target)} is a function of {listing(map(names.variable, parts))}{where}"
        else:
            text = self._inclusion(step)
        text += f", as {self.occurrences(events)}" if events else ""
        return f", since {'otherwise ' * self.is_event(concluded)}{text}"

    def _side(self, side: Operand, event: int) -> str:
        """Return one side of a rule as it was written, and note if its history goes by another name."""
        split, names = split_of(side.blocks, event), self._window.names
        usual = self._names.variable(split)
        if max(side.positions) >= len(names):
            return usual
        written = ", ".join(quoted(names[position]) for position in side.positions)
        written = f"({written})" if side.positions[1:] else written
        if written != usual:
            self._aliases.setdefault((written, usual), {})[event] = None
        return written

    def _history(self, literal: int) -> str:
        return self._names.history(self._theory.meanings[abs(literal)])

    def _event(self, literal: int) -> str:
        text = self._names.event(self._theory.meanings[abs(literal)])
        return f"({text})" if " " in text else text
