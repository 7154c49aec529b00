"""An argument on one window, as passages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.databases.listed_claim import ListedClaim
from factored.inference.evidence.arguments.common_runs import share_common_runs
from factored.inference.evidence.arguments.deduction import Deduction
from factored.inference.evidence.arguments.outline import NO_MODEL, Lead, Line, Outline, Passage
from factored.inference.evidence.arguments.phrases import conjunction, statements
from factored.inference.evidence.arguments.window_lemmas import Entry, Lemma, LemmaFinder
from factored.inference.evidence.arguments.wording import Wording
from factored.inference.prover.proof import WindowArgument
from factored.inference.prover.theory import TheoryStep
from factored.sat.solver import FALSE, TRUE

__all__ = ["BY_DEFINITION", "WindowWriter"]

BY_DEFINITION = ", since a side is constant, or both sides are the same partition"
_NOT_ALONE = "and so does another outcome"

_Own: TypeAlias = Mapping[int, Deduction | None]
"""The literals that the passage at hand deduces, and with None those that it supposes."""


class WindowWriter:
    """Writes the passages by which one window's theory gives a claim, or with None a contradiction."""

    def __init__(
        self, argument: WindowArgument, claim: Claim | None, outline: Outline, deadline: Deadline
    ) -> None:
        self._argument, self._claim, self._outline, self._deadline = argument, claim, outline, deadline
        listed = argument.window.listed(claim) if claim else None
        clauses = argument.theory.clauses_of(listed) if listed else [[]]
        self._goals = [None if TRUE in clause else [x for x in clause if x != FALSE] for clause in clauses]
        self._words = Wording(argument, listed)
        self._outright: dict[int, Deduction] = {}  # The established facts that are needed,
        self._sources: dict[int, Passage] = {}  # and where each is shown.
        self._lemmas: dict[Lemma, Passage] = {}
        self._repeated: set[TheoryStep] = (
            set()
        )  # Instances of laws that are stated once, as several lemmas use them.
        self._goal_titles: dict[int, str] = {}

    def write(self) -> list[Passage]:
        """Return the passages that together show the claim: one for each of its clauses."""
        finder = LemmaFinder(
            self._argument, [goal for goal in self._goals if goal is not None], self._deadline
        )
        last = finder.prove(self._shown_elsewhere(finder.atoms))
        needed = (entry for entry in finder.needed_for(last) if isinstance(entry, Lemma))
        share_common_runs(needed, self._words.is_local, self._deadline)
        self._words.forget_names()
        start, titles = len(self._outline.passages), self._titles()
        lemmas = iter(last)
        goals = [(title, None if goal is None else next(lemmas)) for title, goal in titles]
        self._goal_titles = {goal[0]: title for title, goal in titles if goal and not goal[1:]}
        self._write_needed(finder.needed_for(last), {lemma: title for title, lemma in goals if lemma})
        shown = [
            self._lemmas[lemma] if lemma else self._outline.one_liner(title, BY_DEFINITION)
            for title, lemma in goals
        ]
        for passage in self._outline.passages[start:]:
            passage.notes = list(self._words.notes())
        return shown

    def _titles(self) -> list[tuple[str, list[int] | None]]:
        """Return each goal with its statement."""
        if self._claim is None:
            return [(NO_MODEL, [])]
        wholes = [wordings[0] for wordings in statements(self._claim)]
        if len(wholes) == len(self._goals):
            return list(zip(wholes, self._goals, strict=True))
        # An orthogonality has a clause for each event that it is given, and none where a side is constant.
        return [(self._words.fact(goal[0]), goal) for goal in self._goals if goal] or [(wholes[0], None)]

    def _shown_elsewhere(self, atoms: Iterable[int]) -> Iterator[TheoryStep]:
        """Yield a step of the law ``given`` for each literal that the outline shows already."""
        for atom in sorted(atoms):
            self._deadline.check()
            for literal in () if self._words.is_local(atom) else (atom, -atom):
                if passage := self._outline.find(self._words.fact(literal)):
                    yield TheoryStep((literal,), "given", (passage,))

    def _write_needed(self, entries: Sequence[Entry], titles: Mapping[Lemma, str]) -> None:
        deductions = [entry for entry in entries if isinstance(entry, Deduction)]
        self._outright = {deduction.literal: deduction for deduction in deductions}
        uses = Counter(
            deduction.step
            for lemma in entries
            if isinstance(lemma, Lemma)
            for deduction in self._with_clash(lemma)
            if self._is_outright_inclusion(deduction, lemma)
        )
        self._repeated = {step for step, count in uses.items() if count > 1}
        groups = {group[0]: group for group in self._grouped(entries)}
        for entry in entries:
            self._deadline.check()
            if isinstance(entry, Lemma):
                self._lemmas[entry] = self._lemma(entry, titles.get(entry))
            elif entry in groups:
                self._state_outright(groups[entry])

    def _is_outright_inclusion(self, deduction: Deduction, lemma: Lemma) -> bool:
        conditions = [-literal for literal in deduction.step.clause if not self._words.is_local(literal)]
        return self._words.is_conditional_inclusion(deduction.step) and lemma.facts.issuperset(conditions)

    def _goes_without_saying(self, deduction: Deduction) -> bool:
        """Return whether it only cites a statement, or says that an event occurs if a part of it does."""
        literal, step = deduction
        if step.law in {"rule", "given", "lemma"}:
            return len(step.clause) == 1
        if step.law == "spread" and (rule := self._occurrence_rule(deduction.premises[0])):
            return bool(self._argument.theory.meanings[abs(literal)] == self._words.outcome_of(rule))
        return step.law == "cover" and len(step.clause) == 2

    def _occurrence_rule(self, literal: int) -> ListedClaim | None:
        """Return the rule that an outcome occurs, if that is what states a literal."""
        step = self._outright[literal].step if literal in self._outright else None
        rule: ListedClaim | None = step.arguments[0] if step and step.law == "rule" else None
        return rule if rule and rule.claim.relation is Relation.OCCURS else None

    def _grouped(self, entries: Sequence[Entry]) -> list[list[Deduction]]:
        """Return the deductions worth a line, those of events that occur for one reason together."""
        groups: list[list[Deduction]] = []
        by_reason: dict[object, int] = {}
        line_of: dict[int, int] = {}
        for deduction in (entry for entry in entries if isinstance(entry, Deduction)):
            literal, step = deduction
            latest_premise = max((line_of.get(premise, -1) for premise in deduction.premises), default=-1)
            if self._goes_without_saying(deduction):
                # A lemma that is cited may stand after all lines so far.
                line_of[literal] = len(groups) - 1 if step.law == "lemma" else latest_premise
                continue
            reason: object = deduction
            if literal > 0 and self._words.is_event(literal) and step.law in {"support", "spread", "closure"}:
                reason = step.law, step.arguments or tuple(deduction.premises)
            can_join_earlier_line = by_reason.get(reason, -1) > latest_premise
            if not can_join_earlier_line:
                by_reason[reason] = len(groups)
                groups.append([])
            groups[by_reason[reason]].append(deduction)
            line_of[literal] = by_reason[reason]
        return groups

    def _state_outright(self, group: Sequence[Deduction]) -> None:
        _, fact, reason, cites, _ = self._line(Lead.THEN, group, {})
        fact = self._goal_titles.get(group[0].literal, fact)
        passage = self._outline.one_liner(fact, reason, cites)
        for literal, _ in group:
            self._sources[literal] = passage
            self._outline.remember(self._words.fact(literal), passage)

    def _source(self, literal: int, own: _Own) -> Passage | None:
        """Return the rule or lemma that gives a literal, or None if the passage at hand does."""
        asked = literal
        while deduction := own.get(literal, self._outright.get(literal)):
            if not self._goes_without_saying(deduction):
                return None if literal in own else self._sources[literal]
            if not deduction.premises:
                passage = self._cited(deduction.step)
                if passage and self._occurrence_rule(asked):
                    passage.notes.append(_NOT_ALONE)
                return passage
            (literal,) = deduction.premises
        return None

    def _cited(self, step: TheoryStep) -> Passage | None:
        """Return the rule or lemma that a step is, if it is no law."""
        if step.law == "rule":
            (premise,) = step.arguments
            passages = self._outline.parts(premise.claim)
            assert passages is not None
            is_first = set(step.clause).issubset(self._argument.theory.clauses_of(premise)[0])
            return passages[0 if is_first else -1]
        if step.law == "lemma":
            return self._lemmas[step.arguments[0]]
        return step.arguments[0] if step.law == "given" and step.arguments else None

    def _sources_of(self, literals: Iterable[int], own: _Own) -> list[Passage]:
        return [source for literal in literals if (source := self._source(literal, own))]

    def _line(self, lead: Lead, group: Sequence[Deduction], own: _Own) -> Line:
        words, (literal, step) = self._words, group[0]
        fact = words.occurrences([each.literal for each in group]) if group[1:] else words.fact(literal)
        cites = self._sources_of((premise for each in group for premise in each.premises), own)
        conditions = [premise for premise in group[0].premises if not words.is_local(premise)]
        if step in self._repeated and words.is_local(literal) and own.keys().isdisjoint(conditions):
            inclusion, why = words.inclusion(step.clause), conjunction(words.facts(conditions))
            lemma = self._outline.one_liner(inclusion, f", by the {step.law} law, since {why}", cites)
            return Line(lead, fact, f", since {inclusion}", [lemma])
        if step.law == "spread" and (rule := self._occurrence_rule(group[0].premises[0])):
            return Line(lead, fact, f", since {rule} {_NOT_ALONE}", cites)
        is_quoted = step.law == "given" or (step.law == "rule" and len(step.clause) == 1)
        reason = "" if is_quoted else words.reason(group)
        return Line(lead, fact, reason, [*cites, *filter(None, [self._cited(step)])])

    def _lemma(self, lemma: Lemma, title: str | None) -> Passage:
        """Return the passage for a lemma. One that shows a goal has that as its title."""
        deductions, clash = lemma.trail
        if not deductions and clash is None:
            (passage,) = self._sources_of(lemma.conclusion, {})
            return passage
        if title == NO_MODEL and clash and clash.law == "lemma" and not clash.clause:
            return self._lemmas[clash.arguments[0]]
        statement = conclusion = title or self._conclusion(lemma)
        if lemma.hypotheses:
            statement = f"if {conjunction(self._words.facts(lemma.hypotheses))}, then {conclusion}"
        if known := self._outline.find(statement):
            return known
        lines = list(self._lines(lemma))
        if clash is None and lemma.conclusion == (deductions[-1].literal,):
            lines[-1] = lines[-1]._replace(fact=conclusion)
        return self._outline.show(statement, lambda: Passage(statement, lines, conclusion))

    def _conclusion(self, lemma: Lemma) -> str:
        if not lemma.conclusion:
            return NO_MODEL
        is_about_factors = self._words.is_local(lemma.conclusion[0])
        return (
            self._words.inclusion(lemma.conclusion)
            if is_about_factors
            else self._words.fact(*lemma.conclusion)
        )

    def _lines(self, lemma: Lemma) -> Iterator[Line]:
        deductions, clash = lemma.trail
        own: dict[int, Deduction | None] = dict.fromkeys(lemma.supposed)
        own |= {deduction.literal: deduction for deduction in deductions}
        yield from self._opening(lemma)
        groups = self._grouped(deductions)
        if clash is None and self._goes_without_saying(deductions[-1]):
            groups.append([deductions[-1]])
        yield from (self._line(Lead.THEN, group, own) for group in groups)
        if clash is None:
            return
        if clash.clause:
            last = self._with_clash(lemma)[-1]
            yield self._line(Lead.BUT, [last], own)._replace(against=self._source(-last.literal, own))
            return
        cites = list(filter(None, [self._cited(clash)]))
        if clash.law == "rule":
            yield Line(
                Lead.BUT, f"{clash.arguments[0]} cannot hold", ", since one of its sides is constant", cites
            )
        else:
            yield Line(Lead.BUT, NO_MODEL, "", cites)

    def _opening(self, lemma: Lemma) -> Iterator[Line]:
        words = self._words
        local = [literal for literal in lemma.supposed if words.is_local(literal)]
        assumed = words.facts([literal for literal in lemma.supposed if literal not in local])
        is_factor_denied = bool(local and lemma.trail.clash and not lemma.witness)
        if is_factor_denied:
            assumed.append(f"a factor b is {words.places(local)}")
        if assumed:
            yield Line(Lead.SUPPOSE, conjunction(assumed))
        if local and lemma.witness:
            cites = self._sources_of([lemma.witness], {})
            says_no_more = words.fact(lemma.witness).endswith(" is not empty")
            why = "" if says_no_more else f", since {words.fact(lemma.witness)}"
            yield Line(Lead.THERE_IS, words.places(local), why, cites)
        elif local and not is_factor_denied:
            yield Line(Lead.TAKE, words.places(local))

    def _with_clash(self, lemma: Lemma) -> list[Deduction]:
        """Return the deductions, and last the contradiction as a deduction of something known to be false."""
        words, (deductions, clash) = self._words, lemma.trail
        if clash is None or not clash.clause:
            return list(deductions)
        if clash.law == "given" and len(clash.clause) == 2:
            return [*deductions, Deduction(clash.clause[0], clash)]
        times = {deduction.literal: time for time, deduction in enumerate(deductions)}

        def rank(literal: int) -> tuple[bool, bool, bool, int]:
            is_side_condition = words.is_event(literal) and clash.law not in {"cover", "support", "spread"}
            if clash.law == "lemma":
                is_side_condition = literal not in clash.arguments[0].conclusion
            is_said_next = literal in lemma.conclusion and not words.is_local(literal)
            return is_said_next, is_side_condition, -literal in lemma.facts, times.get(-literal, -1)

        return [*deductions, Deduction(min(clash.clause, key=rank), clash)]
