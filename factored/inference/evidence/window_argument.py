"""An argument on one window, in words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from factored.base.claim import Claim
from factored.base.deadline import Deadline
from factored.inference.evidence.derivation import Derivation, TooLongError, derive
from factored.inference.evidence.trimming import Argument, Trimmer
from factored.inference.evidence.wording import Wording, cited, listing
from factored.inference.prover.proof import WindowArgument
from factored.inference.prover.theory import Step
from factored.sat.solver import FALSE, TRUE

__all__ = ["MAX_LINES", "WindowExplainer"]

MAX_LINES = 400
"""The longest argument that is written out. Past it, only the laws used are listed."""


class WindowExplainer:
    """Writes out one argument on a window."""

    def __init__(
        self, argument: WindowArgument, claim: Claim | None, labels: Mapping[Claim, str], deadline: Deadline
    ) -> None:
        self._rules, self._theory, self._deadline = argument.premises, argument.theory, deadline
        deadline.check()
        listed = argument.window.listed(claim) if claim else None
        self._trimmer = Trimmer(argument.theory, deadline)
        self._words = Wording(argument, listed, labels)
        self._goals = self._theory.clauses_of(listed) if listed else [[]]
        self._told: set[Step] = set()
        self._supports = [step for step in self._theory.global_steps if step.law == "support"]

    def write(self) -> list[str]:
        """Return the lines of the argument."""
        goals = [[x for x in clause if x != FALSE] for clause in self._goals if TRUE not in clause]
        if not goals:
            return ["It holds by definition: a side is constant, or both sides are the same partition."]
        arguments = [self._trimmer.conclusion(goal, self._rules) for goal in goals]
        lines = []
        try:
            for number, (goal, argument) in enumerate(zip(goals, arguments, strict=True), 1):
                if goal:
                    part = f"Part {number}: " if len(goals) > 1 else "To show: "
                    lines.append(f"{part}{listing(map(self._words.fact, goal), 'or')}. Suppose not.")
                for line in _indented(self._argue(argument)) if goal else self._argue(argument):
                    lines.append(line)
                    if len(lines) > MAX_LINES:
                        raise TooLongError
        except TooLongError:
            return [self._summary(arguments)]
        if lines[0].startswith("Then "):
            lines[0] = lines[0].replace("Then", "First,", 1)
        return [*self._words.notes(), *lines]

    def _summary(self, arguments: Sequence[Argument]) -> str:
        steps = {step for argument in arguments for step in argument.steps}
        discharges = [step for step in steps if step.law == "discharge"]
        steps.update(*(self._trimmer.discharge(step).steps for step in discharges))
        laws = Counter(step.law for step in steps if step.law not in {"rule", "discharge"})
        uses = listing(f"{law} ({count})" for law, count in sorted(laws.items()))
        return f"The argument is too long to read; its certificate has it all. It uses the laws {uses}."

    def _argue(self, argument: Argument) -> Iterator[str]:
        derivation = derive(argument.steps, argument.assumptions, self._deadline)
        # An argument about one factor cannot use the support law, and goes through cases to do without it.
        atoms = {abs(literal) for step in argument.steps for literal in step.clause}
        shortcuts = [step for step in self._supports if atoms.issuperset(map(abs, step.clause))]
        if derivation.cases and shortcuts:
            with suppress(TooLongError):
                other = derive([*argument.steps, *shortcuts], argument.assumptions, self._deadline)
                derivation = min(derivation, other, key=len)
        return self._chain(derivation, "")

    def _chain(self, derivation: Derivation, case: str) -> Iterator[str]:
        words = self._words
        step_of = dict(derivation.deductions)
        for literals, step in self._gathered(derivation.deductions):
            if step.law == "discharge":
                yield from self._lemma(step, literals[0])
            elif step.law == "support" and literals[1:]:
                yield f"Then {words.support([(cell, step_of[cell]) for cell in literals])}."
            elif step.law == "spread" and words.is_event(literals[0]):
                yield f"Then {words.occurrences(literals)}{words.reason(step, literals[0])}."
            else:
                ending = f"; so {words.occurrences(literals[1:])}." if literals[1:] else "."
                yield f"Then {words.fact(literals[0])}{words.reason(step, literals[0])}{ending}"
        if derivation.contradiction is not None:
            yield from self._ending(derivation.contradiction, [x for x, _ in derivation.deductions])
        for number, (literal, inner) in enumerate(derivation.cases, 1):
            yield f"Case {case}{number}: {words.fact(literal)}."
            yield from _indented(self._chain(inner, f"{case}{number}."))

    def _gathered(self, deductions: Sequence[tuple[int, Step]]) -> list[tuple[list[int], Step]]:
        """Return the deductions worth a line, each with the events that occur for the same reason."""
        words = self._words
        lines: list[tuple[list[int], Step]] = []
        line_about: dict[int, list[int]] = {}
        for literal, step in deductions:
            self._deadline.check()
            if step.law == "rule" and len(step.clause) == 1:
                words.sources.setdefault(literal, words.number(step.arguments[0]))
            elif step.law == "cover" and len(step.clause) == 2:
                continue  # That an event occurs if a part of it does goes without saying.
            elif lines and self._are_cells_of_one_table((lines[-1][0][0], lines[-1][1]), (literal, step)):
                lines[-1][0].append(literal)
            elif literal > 0 and words.is_event(literal) and len(step.clause) == 2:
                premise = literal - sum(step.clause)
                if premise in line_about:
                    line_about[premise].append(literal)
                else:
                    lines.append(([literal], step))
                    line_about[premise] = lines[-1][0]
            else:
                lines.append(([literal], step))
                if words.is_local(literal):
                    line_about[literal] = lines[-1][0]
        return lines

    def _are_cells_of_one_table(self, *deductions: tuple[int, Step]) -> bool:
        return len({step.arguments for _, step in deductions}) == 1 and all(
            step.law == "support" and literal > 0 and self._words.is_event(literal)
            for literal, step in deductions
        )

    def _ending(self, step: Step, deduced: list[int]) -> Iterator[str]:
        words = self._words
        if step.law == "discharge":
            yield from self._lemma(step, None)
        elif not step.clause:
            rule = _opening(words.number(step.arguments[0]))
            yield f"{rule} cannot hold, since one of its sides is constant."
        elif step.law == "rule":
            facts = listing(words.cited(-literal) for literal in step.clause)
            yield f"{_opening(words.number(step.arguments[0]))} fails, since {facts}. Contradiction."
        else:
            # Clash with what was known first, and not with an occurrence, which is a side condition.
            literal = min(
                step.clause,
                key=lambda x: (
                    words.is_event(x) and step.law not in {"cover", "support", "spread"},
                    deduced.index(-x) if -x in deduced and -x not in words.sources else -1,
                    words.is_local(x),
                ),
            )
            clash = f"This breaks {cited(words.sources[-literal])}" if -literal in words.sources else None
            yield f"But then {words.fact(literal)}{words.reason(step, literal)}. {clash or 'Contradiction'}."

    def _lemma(self, step: Step, concluded: int | None) -> Iterator[str]:
        words, demand = self._words, step.arguments[0]
        if step in self._told:
            result = words.fact(concluded) if concluded else "that is a contradiction"
            yield f"By the earlier argument about a factor {self._factor(demand)}, {result}."
            return
        self._told.add(step)
        opening = f"Take a factor b {self._factor(demand)}{words.origin(demand)}."
        lines = [opening, *self._argue(self._trimmer.discharge(step))]
        if concluded is None:
            yield from lines
        else:
            yield f"Claim: {words.fact(concluded)}. Suppose not."
            yield from _indented(lines)

    def _factor(self, demand: int) -> str:
        return self._words.places(self._theory.meanings[demand])


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def _opening(label: str) -> str:
    return cited(label)[0].upper() + cited(label)[1:]
